#include "training/parallel/store.h"

#include <mutex>

#include "base/error.h"
#include "training/parallel/store_message.h"

namespace shahmat {
namespace {

// A lost rank is the watchdog's business, and waiting for games may take days.
constexpr std::chrono::hours kTimeToWait(24 * 365);

struct StoreLine {
  Descriptor socket;
  std::mutex mutex{};
};

class StoreClient final : public c10d::Store {
 public:
  using enum StoreMessage::Kind;
  using Keys = std::vector<std::string>;

  explicit StoreClient(std::shared_ptr<StoreLine> line)
      : c10d::Store(kTimeToWait), line_(std::move(line)) {}

  c10::intrusive_ptr<c10d::Store> clone() override {
    return c10::make_intrusive<StoreClient>(line_);
  }

  void set(const std::string& key, const std::vector<uint8_t>& value) override {
    ask({Set, key, 0, value});
  }
  std::vector<uint8_t> get(const std::string& key) override {
    return ask_until({Get, key}, timeout_).value;
  }
  int64_t add(const std::string& key, int64_t value) override {
    return ask({Add, key, value}).number;
  }
  bool deleteKey(const std::string& key) override { return ask({Delete, key}).number > 0; }
  int64_t getNumKeys() override { return ask({Count}).number; }

  bool check(const Keys& keys) override {
    return std::ranges::all_of(keys,
                               [&](const std::string& key) { return ask({Wait, key}).number > 0; });
  }
  void wait(const Keys& keys) override { wait(keys, timeout_); }
  void wait(const Keys& keys, const std::chrono::milliseconds& timeout) override {
    for (const std::string& key : keys) ask_until({Wait, key}, timeout);
  }

 private:
  StoreMessage ask(const StoreMessage& request) {
    const std::scoped_lock lock(line_->mutex);
    if (request.send_to(line_->socket)) {
      if (request.kind == Set) return {};
      if (auto answer = StoreMessage::receive_from(line_->socket)) return std::move(*answer);
    }
    throw Error("the connection to rank 0 is lost. The same command resumes the run");
  }

  StoreMessage ask_until(StoreMessage request, std::chrono::milliseconds timeout) {
    request.number = (timeout == kNoTimeout ? kTimeToWait : timeout).count();
    StoreMessage answer = ask(request);
    if (answer.number == 0) throw Error("no rank has sent ", request.key, " in time");
    return answer;
  }

  std::shared_ptr<StoreLine> line_;
};

}  // namespace

Store store_over(Descriptor connection) {
  return c10::make_intrusive<StoreClient>(std::make_shared<StoreLine>(std::move(connection)));
}

}  // namespace shahmat
