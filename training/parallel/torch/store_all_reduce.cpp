#include <ATen/ATen.h>

#include <future>

#include "base/error.h"
#include "training/parallel/torch/all_reduces.h"

namespace shahmat {
namespace {

// The store copies a value while every other request waits.
constexpr int64_t kMostFloatsInAValue = 1 << 19;

class StoreAllReduce final : public AllReduce {
 public:
  StoreAllReduce(Store store, const Placement& place)
      : store_(std::move(store)), rank_(place.rank), size_(place.size) {}

  int rank() const override { return rank_; }

  void begin_sum(const at::Tensor& tensor) override {
    sums_ = std::async(std::launch::async, [this, tensor, earlier = std::move(sums_)]() mutable {
      if (earlier.valid()) earlier.get();
      const std::span all(tensor.data_ptr<float>(), tensor.numel());
      for (int64_t first = 0; first < tensor.numel(); first += kMostFloatsInAValue)
        sum(all.subspan(first, std::min(kMostFloatsInAValue, tensor.numel() - first)));
    });
  }

  void finish() override {
    if (sums_.valid()) sums_.get();
  }

 private:
  static std::string key(uint64_t round, int rank) { return concat("sum/", round, '/', rank); }

  void sum(std::span<float> numbers) {
    const auto* bytes = reinterpret_cast<const uint8_t*>(numbers.data());
    const std::vector<uint8_t> own(bytes, bytes + numbers.size_bytes());
    store_.set(key(++round_, rank_), own);
    std::ranges::fill(numbers, 0);
    for (int rank = 0; rank < size_; ++rank) {
      const std::vector<uint8_t> value = rank == rank_ ? own : store_.get(key(round_, rank));
      if (value.size() != own.size()) throw Error("rank ", rank, " is out of step");
      const auto* terms = reinterpret_cast<const float*>(value.data());
      for (size_t i = 0; i < numbers.size(); ++i) numbers[i] += terms[i];
    }
    // Everyone has reached this round, and so has read the last.
    store_.remove(key(round_ - 1, rank_));
  }

  Store store_;
  int rank_, size_;
  uint64_t round_ = 0;
  std::future<void> sums_;  // the newest; each waits for the one before
};

}  // namespace

std::unique_ptr<AllReduce> store_all_reduce(Store store, const Placement& place) {
  return std::make_unique<StoreAllReduce>(std::move(store), place);
}

}  // namespace shahmat
