#include "engine/play/many_searches.h"

#include <algorithm>
#include <deque>

#include "base/threads.h"

namespace shahmat {
namespace {

// Of all the trees at once.
constexpr size_t kMostBytes = size_t{2} << 30;
// With fewer positions, a device is better used by batches from one tree.
constexpr size_t kFewestToShareADevice = 16;

struct Worklist {
  std::span<const History> positions;
  const ManySearches& options;
  std::vector<Analysis> results;
  std::atomic<size_t> next = 0;
  SearchSignals signals{};
};

// Takes one position after another.
class Searcher final : public SearchJob {
 public:
  Searcher(Worklist& work, const Evaluator& model, size_t bytes)
      : work_(work), thinker_(model, {.bytes = bytes}) {}

  LeafRequest resume() override {
    for (;;) {
      if (result_ == nullptr) {
        const size_t number = work_.next++;
        if (number >= work_.positions.size() || work_.signals.stop) return {};
        result_ = &work_.results[number];
        thinker_.forget();
        thinker_.start(work_.positions[number], work_.options.limits, work_.signals,
                       {work_.options.variations});
      }
      if (const LeafRequest request = thinker_.resume(); !request.leaves.empty()) return request;
      *std::exchange(result_, nullptr) = thinker_.finish();
    }
  }

 private:
  Worklist& work_;
  Thinker thinker_;
  Analysis* result_ = nullptr;  // of the search under way
};

void search_in_turn(Worklist& work, const EvaluatorFactory& evaluators, ThinkerOptions options) {
  Thinker thinker(evaluators, std::move(options));
  for (size_t i = 0; i < work.positions.size() && !work.signals.stop; ++i) {
    thinker.forget();
    work.results[i] = thinker.think(work.positions[i], work.options.limits, work.signals,
                                    {work.options.variations});
  }
}

void search_side_by_side(Worklist& work, const EvaluatorFactory& evaluators, size_t bytes) {
  const size_t most = std::clamp<size_t>(kMostBytes / bytes, 1, work.positions.size());
  const size_t threads = std::min<size_t>(work.options.threads, most);
  run_in_parallel(static_cast<int>(threads), work.signals.stop, [&](int /*thread*/) {
    std::deque<Searcher> searchers;
    Scheduler scheduler;  // goes first, since it points to them
    scheduler.use(evaluators());
    const Evaluator& evaluator = scheduler.evaluator();
    const size_t wanted =
        evaluator.is_asynchronous() ? evaluator.batch_size() * scheduler.groups_wanted() : 1;
    for (size_t i = 0; i < std::min(wanted, most / threads); ++i)
      scheduler.add(searchers.emplace_back(work, evaluator, bytes), i % scheduler.groups_wanted());
    while (!scheduler.is_idle()) scheduler.turn();
  });
}

}  // namespace

size_t thinker_bytes_for(uint64_t nodes) {
  constexpr size_t kBytesPerNode = 1024;
  return kBytesPerNode * std::clamp<uint64_t>(nodes, 1 << 10, 1 << 20);
}

std::vector<Analysis> search_each(std::span<const History> positions,
                                  const EvaluatorFactory& evaluators, const ManySearches& options,
                                  const std::stop_token& stop) {
  Worklist work{positions, options, std::vector<Analysis>(positions.size())};
  if (positions.empty()) return {};
  const std::stop_callback on_stop(stop, [&] { work.signals.stop = true; });
  const uint64_t nodes = options.limits.nodes;
  const size_t bytes = nodes == UINT64_MAX ? ThinkerOptions().bytes : thinker_bytes_for(nodes);
  if (std::isfinite(options.limits.seconds)) {
    search_in_turn(work, evaluators, {bytes, options.threads});
  } else if (positions.size() < kFewestToShareADevice && evaluators()->is_asynchronous()) {
    search_in_turn(work, evaluators, {bytes});
  } else {
    search_side_by_side(work, evaluators, bytes);
  }
  return std::move(work.results);
}

}  // namespace shahmat
