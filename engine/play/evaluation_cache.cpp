#include "engine/play/evaluation_cache.h"

#include <list>
#include <vector>

namespace shahmat {
namespace {

class CachingEvaluator final : public Evaluator {
 public:
  CachingEvaluator(std::unique_ptr<Evaluator> evaluator, EvaluationCache& cache)
      : cache_(cache), evaluator_(std::move(evaluator)) {}

  size_t batch_size() const override { return evaluator_->batch_size(); }
  size_t batches_in_flight() const override { return evaluator_->batches_in_flight(); }
  size_t history_length() const override { return evaluator_->history_length(); }
  int clock_step() const override { return evaluator_->clock_step(); }

  void submit(std::span<Leaf* const> leaves) override {
    if (spare_.empty()) spare_.emplace_back();
    in_flight_.splice(in_flight_.end(), spare_, spare_.begin());
    Unknown& unknown = in_flight_.back();
    for (Leaf* leaf : leaves) {
      const EvaluationCache::Key key = cache_.key_of(*leaf);
      if (cache_.find(*leaf, key)) continue;
      unknown.leaves.push_back(leaf);
      unknown.keys.push_back(key);
    }
    if (!unknown.leaves.empty()) evaluator_->submit(unknown.leaves);
  }

  void collect() override {
    auto& [leaves, keys] = in_flight_.front();
    if (!leaves.empty()) evaluator_->collect();
    for (size_t i = 0; i < leaves.size(); ++i) cache_.store(*leaves[i], keys[i]);
    leaves.clear();
    keys.clear();
    spare_.splice(spare_.end(), in_flight_, in_flight_.begin());
  }

 private:
  struct Unknown {
    std::vector<Leaf*> leaves;
    std::vector<EvaluationCache::Key> keys;
  };

  EvaluationCache& cache_;
  // Batches pass between the two, so that a leaf costs no allocation.
  std::list<Unknown> in_flight_, spare_;
  std::unique_ptr<Evaluator> evaluator_;
};

}  // namespace

std::unique_ptr<Evaluator> with_cache(std::unique_ptr<Evaluator> evaluator,
                                      EvaluationCache& cache) {
  return std::make_unique<CachingEvaluator>(std::move(evaluator), cache);
}

}  // namespace shahmat
