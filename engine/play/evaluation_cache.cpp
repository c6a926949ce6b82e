#include "engine/play/evaluation_cache.h"

#include <deque>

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
  double seconds_waited() const override { return evaluator_->seconds_waited(); }

  void submit(std::span<Leaf* const> leaves) override {
    std::vector<Leaf*>& unknown = in_flight_.emplace_back();
    for (Leaf* leaf : leaves) {
      if (!cache_.find(*leaf)) unknown.push_back(leaf);
    }
    if (!unknown.empty()) evaluator_->submit(unknown);
  }

  void collect() override {
    if (!in_flight_.front().empty()) evaluator_->collect();
    for (const Leaf* leaf : in_flight_.front()) cache_.store(*leaf);
    in_flight_.pop_front();
  }

 private:
  EvaluationCache& cache_;
  std::deque<std::vector<Leaf*>> in_flight_;
  std::unique_ptr<Evaluator> evaluator_;
};

}  // namespace

std::unique_ptr<Evaluator> with_cache(std::unique_ptr<Evaluator> evaluator,
                                      EvaluationCache& cache) {
  return std::make_unique<CachingEvaluator>(std::move(evaluator), cache);
}

}  // namespace shahmat
