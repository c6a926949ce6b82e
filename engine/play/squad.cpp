#include "engine/play/squad.h"

namespace shahmat {

LeafRequest Squad::resume() {
  const bool more = goes_on_();
  for (Excursion* excursion : waiting_) excursion->accept_evaluation();
  // Nearly every step of a search on the CPU: its one excursion goes on, and has the same leaf.
  if (more && excursions_.size() == 1 && !waiting_.empty()) {
    if (excursions_[0].advance(tree_.tree()) != nullptr) return {leaves_, cache_};
  }
  leaves_.clear();
  waiting_.clear();

  const auto advance = [&](Excursion& excursion) {
    Leaf* leaf = more ? excursion.advance(tree_.tree()) : nullptr;
    if (leaf == nullptr) return false;
    leaves_.emplace_back() = leaf;
    waiting_.push_back(&excursion);
    return true;
  };
  idle_.clear();
  // It never falls within a round, or a claim would not be handed back.
  if (more) at_work_ = std::max(at_work_, tree_.useful_part_of(excursions_.size()));
  for (Excursion& excursion : std::span(excursions_).first(at_work_)) {
    if (!advance(excursion)) idle_.push_back(&excursion);
  }
  if (!idle_.empty()) tree_.exchange(idle_, more);
  for (Excursion* excursion : idle_) advance(*excursion);
  if (!more) at_work_ = 0;
  return {leaves_, cache_};
}

}  // namespace shahmat
