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
// A network may give a mating sacrifice no visits, so a long analysis makes sure of short mates.
constexpr uint64_t kLongAnalysisVisits = 65536;
constexpr int kShortMatePlies = 5;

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
    begin();
    if (const auto& tablebase = thinker_.options_.tablebase)
      known_.tablebase_moves = tablebase->root_moves(history_);
    const Analysis start = analysis(0);
    nodes_ = limits_.nodes;
    if (limits_.depth && lines_ == 1) {
      const uint64_t wanted = std::max<uint64_t>(visits_for(*limits_.depth), start.root_visits);
      nodes_ = std::min(nodes_, wanted - start.root_visits + start.nodes);
    }
    MoveList moves;
    for (const Line& line : start.lines) moves.push_back(line.stats.move);
    MateFinder finder(history_, moves);

    look_for_known_mates(finder);
    if (limits_.mate) {
      look_for_mate(finder, 2 * *limits_.mate - 1);
    } else if (lines_ > 1) {
      search_lines(finder);
    } else if (known_.mates.empty()) {
      search(nodes_);
    }
    shorten_mates(finder);
    make_promise();
    return analysis(lines_);
  }

 private:
  void begin() {
    Leaf root;
    root.history = history_;
    root.moves = legal_moves(history_.back());
    // The cache rounds priors.
    thinker_.uncached_->evaluate(root);
    network_.moves = root.moves;
    if (root.is_finite())
      std::copy_n(root.priors.begin(), root.moves.size(), network_.priors.begin());

    const auto is_allowed = [&](Move move) {
      return limits_.only.empty() || std::ranges::count(limits_.only, move) > 0;
    };
    const size_t allowed = std::ranges::count_if(root.moves, is_allowed);
    lines_ = std::clamp<size_t>(watcher_.variations, 1, allowed);
    // Visits that were shared out equally would mislead the choice of one move.
    const size_t shared_root =
        std::exchange(thinker_.shared_root_, lines_ > 1 ? history_.size() : 0);
    if (lines_ == 1 && shared_root == history_.size()) tree_.forget();

    const auto evaluate = [&](Leaf& leaf) {
      if (allowed == root.moves.size()) {
        std::copy_n(root.priors.begin(), allowed, leaf.priors.begin());
        leaf.wdl = root.wdl;
      } else {
        thinker_.threads_[0].evaluate(leaf);
      }
    };
    if (!tree_.begin(history_, limits_.only, evaluate)) {
      for (SearchThread& thread : thinker_.threads_) thread.forget();
    }
    tell_tree_of_lines();
  }

  void tell_tree_of_lines() {
    LineSelection selection{lines_, &network_};
    for (const std::vector<Move>& mate : known_.mates) selection.mating.push_back(mate[0]);
    tree_.search_lines(std::move(selection));
  }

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

  // Up to one for each line, the shortest first.
  void find_mates(MateFinder& finder, int most_plies, uint64_t positions) {
    const auto interrupted = [this] {
      report();
      return must_end();
    };
    while (known_.mates.size() < lines_) {
      std::vector<Move> mate = finder.find(most_plies, positions, interrupted);
      if (mate.empty()) break;
      known_.mates.push_back(std::move(mate));
    }
    tell_tree_of_lines();
  }

  // One that an earlier search promised, or a mate in one, whatever the network thinks of it.
  void look_for_known_mates(MateFinder& finder) {
    const Promise& promise = thinker_.promise_;
    const bool promised = promise.plies > 0 && history_.size() == promise.ply + 2 &&
                          history_[promise.ply].key() == promise.key;
    if (promised || nodes_ > 1) find_mates(finder, promised ? promise.plies - 2 : 1, UINT64_MAX);
  }

  // The tree and the finder take turns, each twice as long as the last.
  void look_for_mate(MateFinder& finder, int plies) {
    for (uint64_t nodes = kFirstMateNodes; !is_mate_within(plies); nodes *= 2) {
      search(std::min(nodes, nodes_));
      if (is_mate_within(plies)) return;
      find_mates(finder, plies, std::min(nodes, nodes_) * kPositionsPerNode);
      if (finder.has_ruled_out(plies) || nodes >= nodes_ || has_had_enough()) return;
    }
  }

  bool is_mate_within(int plies) {
    const MoveStats best = analysis(0).best().stats;
    return best.proof == Proof::Win && best.mate_plies <= plies;
  }

  // In rounds. One line's mate leaves the others to be searched, so the finder cannot wait for the
  // end: it gets a line's share of each round.
  void search_lines(MateFinder& finder) {
    for (Analysis now = analysis(lines_); !now.proven && now.nodes < nodes_ && !has_had_enough();) {
      const uint64_t round =
          std::min({std::max(now.nodes, kFirstMateNodes), nodes_ - now.nodes, nodes_wanted(now)});
      if (round == 0) return;
      if (now.root_visits >= kLongAnalysisVisits) find_mates(finder, kShortMatePlies, UINT64_MAX);
      search(now.nodes + round);
      find_mates(finder, plies_to_better(analysis(lines_)), round * kPositionsPerNode / lines_);
      now = analysis(lines_);
    }
  }

  // Until every line has the depth that is asked for, if the lines stay the same.
  uint64_t nodes_wanted(const Analysis& now) const {
    if (!limits_.depth) return UINT64_MAX;
    const uint64_t each = visits_for(*limits_.depth);
    uint64_t wanted = 0;
    for (const Line& line : std::span(now.lines).first(lines_)) {
      if (line.stats.proof == Proof::None)
        wanted += each - std::min<uint64_t>(each, line.stats.visits);
    }
    // The last line may get few of them, and tiny rounds are slow.
    return wanted == 0 ? 0 : std::max(wanted, now.nodes / 32);
  }

  // The longest mate that could better a line, as far as the tree gives reason to look.
  int plies_to_better(const Analysis& now) const {
    int longest = 0;
    for (const Line& line : std::span(now.lines).first(lines_)) {
      if (line.score.mate <= 0) return longest;
      longest = line.stats.mate_plies;
    }
    return longest - 2;
  }

  // With what is left of the nodes, or of the usual time.
  void shorten_mates(MateFinder& finder) {
    const Analysis now = analysis(lines_);
    const int plies = plies_to_better(now);
    if (plies < 1 || known_.mates.size() == lines_) return;
    if (watcher_.on_progress) watcher_.on_progress(now);
    if (time_manager_) most_seconds_ = std::min(most_seconds_, time_manager_->usual_seconds());
    uint64_t nodes = std::min(nodes_ - std::min(nodes_, now.nodes), UINT64_MAX / kPositionsPerNode);
    if (limits_.mate) nodes = std::min(nodes, std::max(now.nodes, kFirstMateNodes));
    if (limits_.depth && lines_ > 1) nodes = std::min(nodes, visits_for(*limits_.depth));
    find_mates(finder, plies, nodes * kPositionsPerNode);
  }

  void make_promise() {
    thinker_.promise_ = {};
    if (known_.mates.empty() || known_.mates[0].size() < 3) return;
    const std::vector<Move>& mate = known_.mates[0];
    Position after = history_.back();
    after.play(mate[0]);
    thinker_.promise_ = {history_.size(), after.key(), static_cast<int>(mate.size())};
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
    const TimeManager& manager = *time_manager_;
    // The tables have decided the result, and the search has only a tie to break.
    const double spent = seconds_spent() * (known_.tablebase_moves.empty() ? 1 : 4);
    // Lines with equal visits say nothing of how close the choice is.
    if (lines_ > 1) return spent >= manager.usual_seconds();
    return tree_.read([&](const Tree& tree, const SharedTree::Totals& totals) {
      const double rate = static_cast<double>(totals.nodes) / all_time_.seconds();
      return totals.nodes > 1 && manager.is_enough(spent, rate, moves_of(tree, tree.root()));
    });
  }

  void recycle() {
    tree_.recycle([this] { return must_end(); });
    if (tree_.has_pruned() && watcher_.on_memory_full && !std::exchange(said_full_, true))
      watcher_.on_memory_full();
  }

  void report() {
    if (!watcher_.on_progress || all_time_.seconds() < next_report_) return;
    next_report_ = all_time_.seconds() + std::min(all_time_.seconds(), kReportSeconds);
    watcher_.on_progress(analysis(lines_));
  }

  Analysis analysis(size_t variations) {
    Analysis found = read_tree(variations);
    for (Line& line : found.lines) {
      line.network_prior = network_.of(line.stats.move);
      if (lines_ == 1) line.depth = found.depth;
    }
    found.depth = found.best().depth;
    if (lines_ == 1) {
      found.proven = found.proven || found.best().stats.proof == Proof::Win;
    } else {
      // The root's own mean holds the lesser lines as much as the best.
      found.root_value = found.best().score.wdl;
    }
    return found;
  }

  Analysis read_tree(size_t variations) {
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
                      .tablebase_hits = totals.tablebase_hits + known_.tablebase_moves.size(),
                      .proven = tree_.is_settled()};
    });
  }

  Thinker& thinker_;
  SharedTree& tree_;
  History history_;
  const SearchLimits& limits_;
  const SearchSignals& signals_;
  const SearchWatcher& watcher_;

  std::optional<TimeManager> time_manager_;
  double most_seconds_;
  uint64_t nodes_ = 0;
  Stopwatch all_time_, own_time_;
  bool untimed_;

  size_t lines_ = 1;
  NetworkPriors network_;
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
    if (thread == 0) uncached_ = evaluator.get();
    // A network that reads only the present position is about as fast as a cache.
    if (deep) {
      if (!cache_) {
        cache_ = std::make_unique<EvaluationCache>(
            options_.bytes / kCacheShare, evaluator->clock_step(), evaluator->history_length());
      }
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
