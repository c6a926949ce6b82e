#include "training/parallel/store_server.h"

#include <sys/socket.h>

#include "base/text.h"

namespace shahmat {

StoreServer::StoreServer(std::vector<Descriptor> connections)
    : connections_(std::move(connections)) {
  threads_.reserve(connections_.size());
  for (const Descriptor& connection : connections_)
    threads_.emplace_back([&](const std::stop_token& stop) { serve(connection, stop); });
}

void StoreServer::serve(const Descriptor& connection, const std::stop_token& stop) {
  const std::stop_callback hang_up(stop, [&] { ::shutdown(connection.get(), SHUT_RDWR); });
  while (auto request = StoreMessage::receive_from(connection)) {
    const bool is_awaited = request->kind != StoreMessage::Kind::Set;
    const StoreMessage reply = answer(std::move(*request), stop);
    if (is_awaited && !reply.send_to(connection)) return;
  }
}

StoreMessage StoreServer::answer(StoreMessage request, const std::stop_token& stop) {
  using enum StoreMessage::Kind;
  const std::string& key = request.key;
  std::unique_lock lock(mutex_);
  StoreMessage reply;
  if (request.kind == Get || request.kind == Wait) {
    std::condition_variable_any is_set;
    const auto waiter = waiters_.emplace(key, &is_set);
    const bool found = is_set.wait_for(lock, stop, std::chrono::milliseconds(request.number),
                                       [&] { return values_.contains(key); });
    waiters_.erase(waiter);
    reply.number = found ? 1 : 0;
    if (found && request.kind == Get) reply.value = values_[key];
  } else if (request.kind == Delete) {
    reply.number = static_cast<int64_t>(values_.erase(key));
  } else if (request.kind == Count) {
    reply.number = std::ssize(values_);
  } else {
    std::vector<uint8_t>& value = values_[key];
    if (request.kind == Add) {
      // In decimal, as LibTorch's stores keep a counter.
      const std::string before(value.begin(), value.end());
      reply.number = parse_number<int64_t>(before).value_or(0) + request.number;
      const std::string after = std::to_string(reply.number);
      request.value.assign(after.begin(), after.end());
    }
    value = std::move(request.value);
    for (auto [waiter, end] = waiters_.equal_range(key); waiter != end; ++waiter)
      waiter->second->notify_one();
  }
  return reply;
}

}  // namespace shahmat
