#pragma once

#include <atomic>
#include <limits>

#include "engine/play/analysis.h"
#include "engine/play/time_manager.h"
#include "engine/search/scheduler.h"

namespace shahmat {

class SharedTree;

struct ThinkerOptions {
  size_t bytes = size_t{256} << 20;  // for the tree and the cache together
  int threads = 1;
  std::optional<SearchOptions> search{};  // by default as the evaluator advises
  std::shared_ptr<const Tablebase> tablebase{};
};

// A search ends at the first of these that it reaches, or when the result is proven.
struct SearchLimits {
  uint64_t nodes = UINT64_MAX;  // new ones: evaluations and known results
  double seconds = std::numeric_limits<double>::infinity();
  std::optional<Clock> clock{};
  double overhead = 0;  // with a clock
  std::optional<int> depth{};
  std::optional<int> mate{};  // in moves
  std::vector<Move> only{};   // legal moves to choose among; all if empty
};

// Set from other threads.
struct SearchSignals {
  std::atomic<bool> stop = false;
  // Pondering or analysing: time does not count until this is cleared.
  std::atomic<bool> untimed = false;
};
inline const SearchSignals kNoSignals;

struct SearchWatcher {
  size_t variations = 1;                               // above 1, they share the search equally
  std::function<void(const Analysis&)> on_progress{};  // a few times a second
  std::function<void()> on_memory_full{};              // once a search
};

// Chooses moves for play and analysis. It keeps its tree from one move to the next.
class Thinker {
 public:
  Thinker(const EvaluatorFactory& evaluators, ThinkerOptions options);
  // For start() and resume() alone, with evaluators like `model`. Of an asynchronous one it asks a
  // leaf at a time, and leaves it to other games to fill the batches.
  Thinker(const Evaluator& model, ThinkerOptions options);
  ~Thinker();

  // The next search starts afresh.
  void forget();

  // There must be a legal move; a draw that could be claimed is searched all the same. After an
  // exception the Thinker is of no more use.
  Analysis think(History history, const SearchLimits& limits, const SearchSignals& signals = {},
                 const SearchWatcher& watcher = {});

  // The same search on one thread, for a caller that does the evaluating: after start(), resume()
  // until it asks for no leaves, and then finish(). The history and the signals must last so long.
  void start(History history, const SearchLimits& limits, const SearchSignals& signals = kNoSignals,
             const SearchWatcher& watcher = {});
  LeafRequest resume();
  Analysis finish();

 private:
  class Thought;
  struct Thread;

  // A mate that the tree does not hold, and that the next search must not lose.
  struct Promise {
    size_t ply = 0;
    uint64_t key = 0;  // of the position after its first move
    int plies = 0;
  };

  void equip(const Evaluator& model, size_t batch_size);
  void search_on_threads();

  ThinkerOptions options_;
  SearchOptions search_;
  std::unique_ptr<EvaluationCache> cache_;
  std::unique_ptr<SharedTree> tree_;
  std::unique_ptr<Thought> thought_;
  std::vector<Thread> threads_;  // go first, since their evaluators may point to any leaf
  std::atomic<bool> round_over_ = true;
  Promise promise_;
  size_t shared_root_ = 0;  // the length of the last history, if several lines shared its root
};

}  // namespace shahmat
