#pragma once

#include <algorithm>
#include <torch/csrc/distributed/c10d/Store.hpp>

#include "training/parallel/store.h"

// This header names LibTorch's types. Include it only where LibTorch is called.
namespace shahmat {

// Ours, as NCCL's group wants it.
class TorchStore final : public c10d::Store {
 public:
  using Keys = std::vector<std::string>;

  explicit TorchStore(shahmat::Store own)
      : c10d::Store(shahmat::Store::kTimeToWait), own_(std::move(own)) {}

  c10::intrusive_ptr<c10d::Store> clone() override { return c10::make_intrusive<TorchStore>(own_); }

  void set(const std::string& key, const std::vector<uint8_t>& value) override {
    own_.set(key, value);
  }
  std::vector<uint8_t> get(const std::string& key) override {
    return own_.get(key, bounded(timeout_));
  }
  int64_t add(const std::string& key, int64_t value) override { return own_.add(key, value); }
  bool deleteKey(const std::string& key) override { return own_.remove(key); }
  int64_t getNumKeys() override { return own_.size(); }

  bool check(const Keys& keys) override {
    return std::ranges::all_of(keys, [&](const std::string& key) { return own_.has(key); });
  }
  void wait(const Keys& keys) override { wait(keys, timeout_); }
  void wait(const Keys& keys, const std::chrono::milliseconds& timeout) override {
    for (const std::string& key : keys) own_.wait(key, bounded(timeout));
  }

 private:
  static std::chrono::milliseconds bounded(std::chrono::milliseconds timeout) {
    return timeout == kNoTimeout ? shahmat::Store::kTimeToWait : timeout;
  }

  shahmat::Store own_;
};

}  // namespace shahmat
