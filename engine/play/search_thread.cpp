#include "engine/play/search_thread.h"

namespace shahmat {

SearchThread::SearchThread(std::unique_ptr<Evaluator> evaluator, size_t batch_size,
                           const SearchOptions& options, const Tablebase* tablebase)
    : hindsight_(options.adaptation ? std::make_unique<Hindsight>(options) : nullptr),
      batches_(batch_size > 1 ? evaluator->batches_in_flight() : 1),
      evaluator_(std::move(evaluator)) {
  for (Batch& batch : batches_)
    batch.excursions.resize(batch_size, {options, tablebase, hindsight_.get()});
}

void SearchThread::forget() {
  if (hindsight_) hindsight_->forget();
}

bool SearchThread::step(SharedTree& tree, bool more) {
  Batch& batch = batches_[next_batch_];
  if (++next_batch_ == batches_.size()) next_batch_ = 0;
  if (!batch.leaves.empty()) evaluator_->collect();
  for (Excursion* excursion : batch.waiting) excursion->accept_evaluation();
  batch.leaves.clear();
  batch.waiting.clear();

  const auto advance = [&](Excursion& excursion) {
    Leaf* leaf = more ? excursion.advance(tree.tree()) : nullptr;
    if (leaf == nullptr) return false;
    batch.leaves.emplace_back() = leaf;
    batch.waiting.push_back(&excursion);
    return true;
  };
  idle_.clear();
  for (Excursion& excursion : batch.excursions) {
    if (!advance(excursion)) idle_.push_back(&excursion);
  }
  if (!idle_.empty()) tree.exchange(idle_, more);
  for (Excursion* excursion : idle_) advance(*excursion);

  if (batch.leaves.empty()) return false;
  evaluator_->submit(batch.leaves);
  return true;
}

void SearchThread::drain(SharedTree& tree) {
  for (size_t left = batches_.size(); left > 0; --left) step(tree, false);
}

}  // namespace shahmat
