#pragma once

#include "engine/play/shared_tree.h"
#include "engine/search/scheduler.h"

namespace shahmat {

// The excursions in a shared tree whose leaves make one batch.
class Squad final : public SearchJob {
 public:
  // It asks `goes_on` at each resume(), and on a no hands back every claim.
  Squad(SharedTree& tree, std::vector<Excursion> excursions, EvaluationCache* cache,
        std::function<bool()> goes_on)
      : tree_(tree),
        excursions_(std::move(excursions)),
        cache_(cache),
        goes_on_(std::move(goes_on)) {}

  LeafRequest resume() override;

 private:
  SharedTree& tree_;
  std::vector<Excursion> excursions_;
  EvaluationCache* cache_;
  std::function<bool()> goes_on_;
  std::vector<Leaf*> leaves_;
  std::vector<Excursion*> waiting_, idle_;  // the first for each of the leaves
  size_t at_work_ = 0;                      // the first excursions
};

}  // namespace shahmat
