#pragma once

#include <condition_variable>
#include <map>
#include <mutex>
#include <thread>

#include "training/parallel/store_message.h"

namespace shahmat {

// Rank 0's keys and values, served over the connections that it is given, and no others. LibTorch's
// TCPStore lets anyone who can reach its port list and change them.
class StoreServer {
 public:
  explicit StoreServer(std::vector<Descriptor> connections);

 private:
  void serve(const Descriptor& connection, const std::stop_token& stop);
  StoreMessage answer(StoreMessage request, const std::stop_token& stop);

  std::vector<Descriptor> connections_;
  std::mutex mutex_;
  std::map<std::string, std::vector<uint8_t>> values_;
  // Each waiter is woken by its own key alone, or a step would wake every rank for every rank.
  std::multimap<std::string, std::condition_variable_any*> waiters_;
  std::vector<std::jthread> threads_;
};

}  // namespace shahmat
