#pragma once

#include "engine/search/evaluator.h"

namespace shahmat {

// Arbitrary but repeatable outputs at almost no cost, for timing and testing the search alone.
class HashEvaluator final : public Evaluator {
 public:
  explicit HashEvaluator(size_t batch_size = 1) : batch_size_(batch_size) {}

  size_t batch_size() const override { return batch_size_; }
  void submit(std::span<Leaf* const> leaves) override {
    for (Leaf* leaf : leaves) {
      const uint64_t key = leaf->position().key();
      uint32_t total = 0;
      for (size_t i = 0; i < leaf->moves.size(); ++i) {
        const uint32_t root =
            ((static_cast<uint32_t>(key) + leaf->moves[i].bits()) * 0x9E3779B1U >> 28) + 1;
        leaf->priors[i] = static_cast<float>(root * root);
        total += root * root;
      }
      for (size_t i = 0; i < leaf->moves.size(); ++i) leaf->priors[i] /= static_cast<float>(total);
      leaf->wdl = Wdl::from_value(static_cast<float>(key >> 56) / 256 - 0.5F, 0.25F);
      leaf->moves_left = 0;
    }
  }

 private:
  size_t batch_size_;
};

inline EvaluatorFactory hash_evaluators(size_t batch_size = 1) {
  return [=] { return std::make_unique<HashEvaluator>(batch_size); };
}

}  // namespace shahmat
