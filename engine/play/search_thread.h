#pragma once

#include "engine/play/shared_tree.h"

namespace shahmat {

// One thread's part in a search: its evaluator, and the excursions that fill its batches.
class SearchThread {
 public:
  // Each of the evaluator's batches in flight gets `batch_size` excursions.
  SearchThread(std::unique_ptr<Evaluator> evaluator, size_t batch_size,
               const SearchOptions& options, const Tablebase* tablebase);

  // With nothing in flight.
  void evaluate(Leaf& leaf) { evaluator_->evaluate(leaf); }
  void forget();
  // Takes back the oldest batch, and sends the next. Returns false if there was none to send.
  bool step(SharedTree& tree) { return step(tree, true); }
  // Waits for what is in flight, and hands back every claim.
  void drain(SharedTree& tree);
  size_t batches_in_flight() const { return batches_.size(); }

 private:
  struct Batch {
    std::vector<Excursion> excursions;
    std::vector<Leaf*> leaves;
    std::vector<Excursion*> waiting;  // for each of the leaves
  };

  bool step(SharedTree& tree, bool more);

  std::unique_ptr<Hindsight> hindsight_;  // of the adaptive search
  std::vector<Batch> batches_;
  size_t next_batch_ = 0;
  std::vector<Excursion*> idle_;
  std::unique_ptr<Evaluator> evaluator_;  // goes first, since it may point to the leaves
};

}  // namespace shahmat
