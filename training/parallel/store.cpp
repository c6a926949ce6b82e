#include "training/parallel/store.h"

#include <mutex>

#include "base/error.h"

namespace shahmat {

using Request = StoreMessage::Kind;

struct Store::Line {
  Descriptor socket;
  std::mutex mutex{};
};

Store::Store(Descriptor connection) : line_(std::make_shared<Line>(std::move(connection))) {}

void Store::set(const std::string& key, const Bytes& value) const {
  ask({Request::Set, key, 0, value});
}

Store::Bytes Store::get(const std::string& key, std::chrono::milliseconds timeout) const {
  return ask_until({Request::Get, key, timeout.count()}).value;
}

void Store::wait(const std::string& key, std::chrono::milliseconds timeout) const {
  ask_until({Request::Wait, key, timeout.count()});
}

bool Store::has(const std::string& key) const { return ask({Request::Wait, key}).number > 0; }

int64_t Store::add(const std::string& key, int64_t number) const {
  return ask({Request::Add, key, number}).number;
}

bool Store::remove(const std::string& key) const { return ask({Request::Delete, key}).number > 0; }

int64_t Store::size() const { return ask({Request::Count}).number; }

StoreMessage Store::ask(const StoreMessage& request) const {
  const std::scoped_lock lock(line_->mutex);
  if (request.send_to(line_->socket)) {
    if (request.kind == Request::Set) return {};
    if (auto answer = StoreMessage::receive_from(line_->socket)) return std::move(*answer);
  }
  throw Error("the connection to rank 0 is lost. The same command resumes the run");
}

StoreMessage Store::ask_until(const StoreMessage& request) const {
  StoreMessage answer = ask(request);
  if (answer.number == 0) throw Error("no rank has sent ", request.key, " in time");
  return answer;
}

}  // namespace shahmat
