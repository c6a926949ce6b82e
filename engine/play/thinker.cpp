#include "engine/play/thinker.h"

#include <deque>
#include <thread>

#include "base/stopwatch.h"
#include "base/threads.h"
#include "engine/board/movegen.h"
#include "engine/play/mate_finder.h"
#include "engine/play/squad.h"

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

struct Thinker::Thread {
  std::unique_ptr<Hindsight> hindsight;  // of the adaptive search
  std::deque<Squad> squads;
  Scheduler scheduler;
};

// One search. After its root has been evaluated, the tree is searched in rounds, between which the
// mate finder may have a turn.
class Thinker::Thought {
 public:
  Thought(Thinker& thinker, History history, const SearchLimits& limits,
          const SearchSignals& signals, SearchWatcher watcher)
      : thinker_(thinker),
        tree_(*thinker.tree_),
        history_(history),
        limits_(limits),
        signals_(signals),
        watcher_(std::move(watcher)),
        most_seconds_(limits.seconds),
        untimed_(signals.untimed) {
    root_.history = history;
    root_.moves = legal_moves(history.back());
    if (!limits.clock) return;
    time_manager_.emplace(*limits.clock, limits.overhead);
    most_seconds_ = std::min(most_seconds_, time_manager_->most_seconds());
  }
  Thought(const Thought&) = delete;
  Thought& operator=(const Thought&) = delete;

  // The evaluations that come before the rounds, none of them for the cache, which rounds priors.
  std::span<Leaf* const> open() {
    if (finder_) return {};
    if (asked_ == nullptr) return {&(asked_ = &root_), 1};
    if (asked_ == &root_ && !plant()) return {&(asked_ = planted_), 1};
    prepare();
    return {};
  }

  // Returns false if there are no more.
  bool begin_round() {
    while (const std::optional<uint64_t> nodes = next_round()) {
      tree_.allow_nodes(*nodes);
      tree_.exchange({}, false);
      if (tree_.is_finished() || must_end()) continue;
      steps_left_ = steps_ = 1;
      since_look_.restart();
      thinker_.round_over_ = false;
      return true;
    }
    return false;
  }

  // The first thread searches like the rest, and before each of its steps decides for them all.
  bool round_goes_on() { return !tree_.is_finished() && (steps_left_-- > 0 || look()); }

  Analysis conclude() {
    shorten_mates();
    make_promise();
    return analysis(lines_);
  }

 private:
  // Returns false if a new root has only some of the moves, and so needs an evaluation of its own.
  bool plant() {
    const auto is_allowed = [&](Move move) {
      return limits_.only.empty() || std::ranges::count(limits_.only, move) > 0;
    };
    const size_t allowed = std::ranges::count_if(root_.moves, is_allowed);
    lines_ = std::clamp<size_t>(watcher_.variations, 1, allowed);
    // Visits that were shared out equally would mislead the choice of one move.
    const size_t shared_root =
        std::exchange(thinker_.shared_root_, lines_ > 1 ? history_.size() : 0);
    if (lines_ == 1 && shared_root == history_.size()) tree_.forget();

    planted_ = tree_.begin(history_, limits_.only);
    if (planted_ == nullptr) return true;
    std::copy_n(root_.priors.begin(), allowed, planted_->priors.begin());
    planted_->wdl = root_.wdl;
    return allowed == root_.moves.size();
  }

  void prepare() {
    if (!root_.is_finite()) root_.priors.fill(0);
    if (planted_ != nullptr) {
      tree_.accept_root();
      for (Thread& thread : thinker_.threads_) {
        if (thread.hindsight) thread.hindsight->forget();
      }
    }
    tell_tree_of_lines();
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
    finder_ = std::make_unique<MateFinder>(history_, moves);
    look_for_known_mates();
  }

  // The total of nodes at which it ends.
  std::optional<uint64_t> next_round() {
    if (limits_.mate) return round_for_mate(2 * *limits_.mate - 1);
    if (lines_ > 1) return round_for_lines();
    if (std::exchange(round_, 1) > 0 || !known_.mates.empty()) return std::nullopt;
    return nodes_;
  }

  void tell_tree_of_lines() {
    LineSelection selection{lines_, &root_};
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
  void find_mates(int most_plies, uint64_t positions) {
    const auto interrupted = [this] {
      report();
      return must_end();
    };
    while (known_.mates.size() < lines_) {
      std::vector<Move> mate = finder_->find(most_plies, positions, interrupted);
      if (mate.empty()) break;
      known_.mates.push_back(std::move(mate));
    }
    tell_tree_of_lines();
  }

  // One that an earlier search promised, or a mate in one, whatever the network thinks of it.
  void look_for_known_mates() {
    const Promise& promise = thinker_.promise_;
    const bool promised = promise.plies > 0 && history_.size() == promise.ply + 2 &&
                          history_[promise.ply].key() == promise.key;
    if (promised || nodes_ > 1) find_mates(promised ? promise.plies - 2 : 1, UINT64_MAX);
  }

  // The tree and the finder take turns, each twice as long as the last.
  std::optional<uint64_t> round_for_mate(int plies) {
    if (is_mate_within(plies)) return std::nullopt;
    if (round_ > 0) {
      find_mates(plies, std::min(round_, nodes_) * kPositionsPerNode);
      if (finder_->has_ruled_out(plies) || round_ >= nodes_ || has_had_enough() ||
          is_mate_within(plies))
        return std::nullopt;
    }
    round_ = std::max(2 * round_, kFirstMateNodes);
    return std::min(round_, nodes_);
  }

  bool is_mate_within(int plies) {
    const MoveStats best = analysis(0).best().stats;
    return best.proof == Proof::Win && best.mate_plies <= plies;
  }

  // One line's mate leaves the others to be searched, so the finder cannot wait for the end: it
  // gets a line's share of each round.
  std::optional<uint64_t> round_for_lines() {
    if (round_ > 0)
      find_mates(plies_to_better(analysis(lines_)), round_ * kPositionsPerNode / lines_);
    const Analysis now = analysis(lines_);
    if (now.proven || now.nodes >= nodes_ || has_had_enough()) return std::nullopt;
    round_ =
        std::min({std::max(now.nodes, kFirstMateNodes), nodes_ - now.nodes, nodes_wanted(now)});
    if (round_ == 0) return std::nullopt;
    if (now.root_visits >= kLongAnalysisVisits) find_mates(kShortMatePlies, UINT64_MAX);
    return now.nodes + round_;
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
  void shorten_mates() {
    const Analysis now = analysis(lines_);
    const int plies = plies_to_better(now);
    if (plies < 1 || known_.mates.size() == lines_) return;
    if (watcher_.on_progress) watcher_.on_progress(now);
    if (time_manager_) most_seconds_ = std::min(most_seconds_, time_manager_->usual_seconds());
    uint64_t nodes = std::min(nodes_ - std::min(nodes_, now.nodes), UINT64_MAX / kPositionsPerNode);
    if (limits_.mate) nodes = std::min(nodes, std::max(now.nodes, kFirstMateNodes));
    if (limits_.depth && lines_ > 1) nodes = std::min(nodes, visits_for(*limits_.depth));
    find_mates(plies, nodes * kPositionsPerNode);
  }

  void make_promise() {
    thinker_.promise_ = {};
    if (known_.mates.empty() || known_.mates[0].size() < 3) return;
    const std::vector<Move>& mate = known_.mates[0];
    const uint64_t key = history_.back().after(mate[0]).key();
    thinker_.promise_ = {history_.size(), key, static_cast<int>(mate.size())};
  }

  // At the clock, the memory and the watcher, after as many steps as fit kLookSeconds.
  [[gnu::noinline]] bool look() {
    const double step_seconds = since_look_.seconds() / steps_;
    steps_ = static_cast<int>(std::clamp(kLookSeconds / step_seconds, 1.0, 2.0 * steps_));
    steps_left_ = steps_ - 1;
    const auto steps_ahead = static_cast<double>(steps_ + thinker_.threads_[0].squads.size());
    if (must_end(steps_ahead * step_seconds) || has_had_enough()) return false;
    if (tree_.is_full()) recycle();
    report();
    since_look_.restart();
    return true;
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
      line.network_prior = network_prior(root_, line.stats.move);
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
  SearchLimits limits_;
  const SearchSignals& signals_;
  SearchWatcher watcher_;

  Leaf root_;
  Leaf *asked_ = nullptr, *planted_ = nullptr;  // the second if the tree is new
  std::unique_ptr<MateFinder> finder_;          // once the root is evaluated
  uint64_t round_ = 0;                          // the last one's length
  int steps_ = 1, steps_left_ = 1;              // between two looks

  std::optional<TimeManager> time_manager_;
  double most_seconds_;
  uint64_t nodes_ = 0;
  Stopwatch all_time_, own_time_, since_look_;
  bool untimed_;

  size_t lines_ = 1;
  ExactKnowledge known_;
  int depth_ = 1;
  double next_report_ = kFirstReportSeconds;
  bool said_full_ = false;
};

Thinker::Thinker(const EvaluatorFactory& evaluators, ThinkerOptions options)
    : options_(std::move(options)) {
  std::unique_ptr<Evaluator> first = evaluators();
  equip(*first, first->batch_size());
  for (Thread& thread : threads_) {
    thread.scheduler.use(first ? std::move(first) : evaluators());
    for (size_t i = 0; i < thread.squads.size(); ++i) thread.scheduler.add(thread.squads[i], i);
  }
}

Thinker::Thinker(const Evaluator& model, ThinkerOptions options) : options_(std::move(options)) {
  equip(model, model.is_asynchronous() ? 1 : model.batch_size());
}

Thinker::~Thinker() = default;

void Thinker::equip(const Evaluator& model, size_t batch_size) {
  search_ = options_.search.value_or(SearchOptions::advised(model.advice()));
  const size_t cache_bytes = model.advice().slow ? options_.bytes / kCacheShare : 0;
  if (cache_bytes > 0)
    cache_ =
        std::make_unique<EvaluationCache>(cache_bytes, model.clock_step(), model.history_length());
  const size_t tree_bytes = options_.bytes - cache_bytes;

  const size_t room = tree_bytes / (kPagesPerWalker * Tree::kPageBytes);
  batch_size =
      std::clamp<size_t>(room / (options_.threads * model.batches_in_flight()), 1, batch_size);
  const size_t squads = batch_size > 1 ? model.batches_in_flight() : 1;
  threads_ = std::vector<Thread>(std::clamp<size_t>(room, 1, options_.threads));
  if (cache_ && threads_.size() > 1) cache_->share();
  tree_ = std::make_unique<SharedTree>(tree_bytes, search_, threads_.size() * squads * batch_size);
  for (Thread& thread : threads_) {
    if (search_.adaptation) thread.hindsight = std::make_unique<Hindsight>(search_);
    const Excursion excursion(search_, options_.tablebase.get(), thread.hindsight.get());
    const auto goes_on = [this, leads = &thread == threads_.data()] {
      if (round_over_.load(std::memory_order_relaxed)) return false;
      if (!leads || thought_->round_goes_on()) return true;
      round_over_ = true;
      return false;
    };
    while (thread.squads.size() < squads)
      thread.squads.emplace_back(*tree_, std::vector(batch_size, excursion), cache_.get(), goes_on);
  }
}

void Thinker::forget() {
  tree_->forget();
  if (cache_) cache_->make_new();
  promise_ = {};
}

void Thinker::start(History history, const SearchLimits& limits, const SearchSignals& signals,
                    const SearchWatcher& watcher) {
  thought_ = std::make_unique<Thought>(*this, history, limits, signals, watcher);
}

LeafRequest Thinker::resume() {
  LeafRequest request{thought_->open()};
  while (request.leaves.empty() && (!round_over_ || thought_->begin_round()))
    request = threads_[0].squads[0].resume();
  return request;
}

Analysis Thinker::finish() { return std::exchange(thought_, nullptr)->conclude(); }

Analysis Thinker::think(History history, const SearchLimits& limits, const SearchSignals& signals,
                        const SearchWatcher& watcher) {
  start(history, limits, signals, watcher);
  for (auto root = thought_->open(); !root.empty(); root = thought_->open())
    threads_[0].scheduler.evaluator().evaluate(*root[0]);
  while (thought_->begin_round()) search_on_threads();
  return finish();
}

void Thinker::search_on_threads() {
  run_in_parallel(static_cast<int>(threads_.size()), round_over_, [&](int index) {
    Thread& thread = threads_[index];
    const bool has_company = threads_.size() > 1;
    while (!round_over_.load(std::memory_order_relaxed)) {
      thread.scheduler.turn();
      if (has_company && thread.scheduler.is_idle()) std::this_thread::yield();
    }
    // Each squad hands back its claims.
    for (size_t left = thread.squads.size(); left > 0; --left) thread.scheduler.turn();
  });
}

}  // namespace shahmat
