#include "engine/play/thinker.h"

#include <thread>

#include "base/stopwatch.h"
#include "base/threads.h"
#include "engine/board/movegen.h"
#include "engine/play/mate_finder.h"

namespace shahmat {
namespace {

constexpr size_t kCacheShare = 4;  // a quarter
// Each walker holds a page of the tree.
constexpr size_t kPagesPerWalker = 8;

constexpr double kLookSeconds = 0.0002;
constexpr double kFirstReportSeconds = 0.1, kReportSeconds = 0.5;

// About as many as the mate finder gets through in the time of one node.
constexpr uint64_t kPositionsPerNode = 64;
constexpr uint64_t kFirstMateNodes = 4096;

}  // namespace

// One call of think().
class Thinker::Thought {
 public:
  Thought(Thinker& thinker, History history, const SearchLimits& limits,
          const SearchSignals& signals, const SearchWatcher& watcher)
      : thinker_(thinker),
        tree_(*thinker.tree_),
        history_(history),
        limits_(limits),
        signals_(signals),
        watcher_(watcher),
        most_seconds_(limits.seconds),
        untimed_(signals.untimed) {
    if (!limits.clock) return;
    time_manager_.emplace(*limits.clock, limits.overhead);
    most_seconds_ = std::min(most_seconds_, time_manager_->most_seconds());
  }
  Thought(const Thought&) = delete;
  Thought& operator=(const Thought&) = delete;

  Analysis run() {
    const auto evaluate = [&](Leaf& leaf) { thinker_.threads_[0].evaluate(leaf); };
    if (!tree_.begin(history_, limits_.only, evaluate)) {
      for (SearchThread& thread : thinker_.threads_) thread.forget();
    }
    if (const auto& tablebase = thinker_.options_.tablebase)
      known_.tablebase_moves = tablebase->root_moves(history_);
    const Analysis start = analysis(0);
    nodes_ = limits_.nodes;
    if (limits_.depth) {
      const uint64_t wanted = std::max<uint64_t>(visits_for(*limits_.depth), start.root_visits);
      nodes_ = std::min(nodes_, wanted - start.root_visits + start.nodes);
    }
    MoveList moves;
    for (const Line& line : start.lines) moves.push_back(line.stats.move);
    MateFinder finder(history_, moves);

    look_for_known_mate(finder);
    if (limits_.mate) {
      look_for_mate(finder, 2 * *limits_.mate - 1);
    } else if (known_.mate.empty() || watcher_.variations > 1) {
      search(nodes_);
    }
    shorten_mate(finder);
    make_promise();
    return analysis(watcher_.variations);
  }

 private:
  // Our own time, which begins when pondering ends.
  double seconds_spent() {
    if (untimed_) {
      untimed_ = signals_.untimed;
      own_time_.restart();
    }
    return untimed_ ? -1 : own_time_.seconds();
  }

  // Work that has begun takes `margin` to finish.
  bool must_end(double margin = 0) {
    if (signals_.stop) return true;
    const double spent = seconds_spent();
    return spent >= 0 && spent + margin >= most_seconds_;
  }

  // One that an earlier search promised, or a mate in one, whatever the network thinks of it.
  void look_for_known_mate(MateFinder& finder) {
    const Promise& promise = thinker_.promise_;
    const bool promised = promise.plies > 0 && history_.size() == promise.ply + 2 &&
                          history_[promise.ply].key() == promise.key;
    if (promised || nodes_ > 1)
      known_.mate = finder.find(promised ? promise.plies - 2 : 1, UINT64_MAX, interrupted_);
  }

  // The tree and the finder take turns, each twice as long as the last.
  void look_for_mate(MateFinder& finder, int plies) {
    for (uint64_t nodes = kFirstMateNodes; !is_mate_within(plies); nodes *= 2) {
      search(std::min(nodes, nodes_));
      if (is_mate_within(plies)) return;
      if (auto mate = finder.find(plies, std::min(nodes, nodes_) * kPositionsPerNode, interrupted_);
          !mate.empty()) {
        known_.mate = std::move(mate);
      }
      if (finder.has_ruled_out(plies) || nodes >= nodes_ || has_had_enough()) return;
    }
  }

  bool is_mate_within(int plies) {
    const MoveStats best = analysis(0).best().stats;
    return best.proof == Proof::Win && best.mate_plies <= plies;
  }

  // With what is left of the nodes, or of the usual time.
  void shorten_mate(MateFinder& finder) {
    const Analysis now = analysis(watcher_.variations);
    if (now.best().score.mate <= 1 || !known_.mate.empty()) return;
    if (watcher_.on_progress) watcher_.on_progress(now);
    if (time_manager_) most_seconds_ = std::min(most_seconds_, time_manager_->usual_seconds());
    uint64_t nodes = std::min(nodes_ - std::min(nodes_, now.nodes), UINT64_MAX / kPositionsPerNode);
    if (limits_.mate) nodes = std::min(nodes, std::max(now.nodes, kFirstMateNodes));
    known_.mate =
        finder.find(now.best().stats.mate_plies - 2, nodes * kPositionsPerNode, interrupted_);
  }

  void make_promise() {
    thinker_.promise_ = {};
    if (known_.mate.size() < 3) return;
    Position after = history_.back();
    after.play(known_.mate[0]);
    thinker_.promise_ = {history_.size(), after.key(), static_cast<int>(known_.mate.size())};
  }

  void search(uint64_t nodes) {
    tree_.allow_nodes(nodes);
    tree_.exchange({}, false);
    if (tree_.is_finished() || must_end()) return;
    std::atomic<bool> ended = false;
    run_in_parallel(static_cast<int>(thinker_.threads_.size()), ended, [&](int index) {
      SearchThread& thread = thinker_.threads_[index];
      if (index == 0) {
        lead(thread, ended);
        ended = true;
      }
      while (!ended.load(std::memory_order_relaxed)) {
        if (!thread.step(tree_)) std::this_thread::yield();
      }
      thread.drain(tree_);
    });
  }

  // The first thread searches like the rest, and between its steps decides for them all.
  void lead(SearchThread& thread, const std::atomic<bool>& failed) {
    Stopwatch since_look;
    for (int steps = 1; !failed;) {
      bool busy = false;
      for (int step = 0; step < steps && !tree_.is_finished(); ++step)
        busy = thread.step(tree_) || busy;
      if (!busy && thinker_.threads_.size() > 1) std::this_thread::yield();

      const double step_seconds = since_look.seconds() / steps;
      steps = static_cast<int>(std::clamp(kLookSeconds / step_seconds, 1.0, 2.0 * steps));
      const auto steps_ahead = static_cast<double>(steps + thread.batches_in_flight());
      if (tree_.is_finished() || must_end(steps_ahead * step_seconds) || has_had_enough()) return;
      if (tree_.is_full()) recycle();
      report();
      since_look.restart();
    }
  }

  bool has_had_enough() {
    if (must_end()) return true;
    if (!time_manager_ || untimed_) return false;
    // The tables have decided the result, and the search has only a tie to break.
    const double spent = seconds_spent() * (known_.tablebase_moves.empty() ? 1 : 4);
    return tree_.read([&](const Tree& tree, const SharedTree::Totals& totals) {
      const double rate = static_cast<double>(totals.nodes) / all_time_.seconds();
      return totals.nodes > 1 && time_manager_->is_enough(spent, rate, moves_of(tree, tree.root()));
    });
  }

  void recycle() {
    tree_.recycle(interrupted_);
    if (tree_.has_pruned() && watcher_.on_memory_full && !std::exchange(said_full_, true))
      watcher_.on_memory_full();
  }

  void report() {
    if (!watcher_.on_progress || all_time_.seconds() < next_report_) return;
    next_report_ = all_time_.seconds() + std::min(all_time_.seconds(), kReportSeconds);
    watcher_.on_progress(analysis(watcher_.variations));
  }

  Analysis analysis(size_t variations) {
    return tree_.read([&](const Tree& tree, const SharedTree::Totals& totals) {
      const Node& root = tree.root();
      depth_ = std::max(depth_, depth_for(root.visits));
      return Analysis{.lines = rank_lines(tree, known_, variations, thinker_.search_),
                      .nodes = totals.nodes,
                      .root_visits = root.visits,
                      .root_value = Wdl::from_value(-root.value, root.draw),
                      .depth = depth_,
                      .deepest = static_cast<int>(totals.deepest),
                      .seconds = all_time_.seconds(),
                      .memory_share = variations == 0 ? 0
                                                      : static_cast<double>(tree.bytes_used()) /
                                                            static_cast<double>(tree.capacity()),
                      .tablebase_hits = totals.tablebase_hits + known_.tablebase_moves.size()};
    });
  }

  Thinker& thinker_;
  SharedTree& tree_;
  History history_;
  const SearchLimits& limits_;
  const SearchSignals& signals_;
  const SearchWatcher& watcher_;
  const std::function<bool()> interrupted_ = [this] { return must_end(); };

  std::optional<TimeManager> time_manager_;
  double most_seconds_;
  uint64_t nodes_ = 0;
  Stopwatch all_time_, own_time_;
  bool untimed_;

  ExactKnowledge known_;
  int depth_ = 1;
  double next_report_ = kFirstReportSeconds;
  bool said_full_ = false;
};

Thinker::Thinker(const EvaluatorFactory& evaluators, ThinkerOptions options)
    : options_(std::move(options)) {
  size_t tree_bytes = options_.bytes;
  size_t walkers = 0;
  threads_.reserve(options_.threads);
  for (int thread = 0; thread < options_.threads; ++thread) {
    std::unique_ptr<Evaluator> evaluator = evaluators();
    const bool deep = evaluator->history_length() > 1;
    search_ = options_.search.value_or(deep ? SearchOptions{} : SearchOptions::adaptive());
    // A network that reads only the present position is about as fast as a cache.
    if (deep) {
      if (!cache_) cache_ = std::make_unique<EvaluationCache>(options_.bytes / kCacheShare);
      tree_bytes = options_.bytes - options_.bytes / kCacheShare;
      evaluator = with_cache(std::move(evaluator), *cache_);
    }
    const size_t room = tree_bytes / (kPagesPerWalker * Tree::kPageBytes);
    if (thread > 0 && walkers >= room) break;
    const size_t share = room / (options_.threads * evaluator->batches_in_flight());
    const size_t batch_size = std::clamp<size_t>(share, 1, evaluator->batch_size());
    threads_.emplace_back(std::move(evaluator), batch_size, search_, options_.tablebase.get());
    walkers += batch_size * threads_.back().batches_in_flight();
  }
  tree_ = std::make_unique<SharedTree>(tree_bytes, search_, walkers);
}

Thinker::~Thinker() = default;

void Thinker::forget() {
  tree_->forget();
  if (cache_) cache_->clear();
  promise_ = {};
}

Analysis Thinker::think(History history, const SearchLimits& limits, const SearchSignals& signals,
                        const SearchWatcher& watcher) {
  return Thought(*this, history, limits, signals, watcher).run();
}

}  // namespace shahmat
