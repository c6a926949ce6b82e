#include "arena/player.h"

#include "engine/board/movegen.h"
#include "engine/play/many_searches.h"

namespace shahmat {
namespace {

// The UCI engine's default, here against the hiccups of a busy machine.
constexpr double kOverheadSeconds = 0.01;

class RandomPlayer final : public Player {
 public:
  explicit RandomPlayer(uint64_t seed) : seed_(seed) {}

  bool needs_own_thread() const override { return false; }
  PlayerMove choose_move(const Game& game, const Clocks& /*clocks*/) override {
    const MoveList moves = legal_moves(game.position());
    Random random(derive_seed(seed_ ^ game.position().key(), game.moves().size()));
    return {moves[random.below(moves.size())]};
  }

 private:
  uint64_t seed_;
};

size_t bytes_for(const MoveLimit& limit) {
  return limit.nodes ? thinker_bytes_for(*limit.nodes) : ThinkerOptions().bytes;
}

class SearchPlayer final : public Player {
 public:
  SearchPlayer(const EvaluatorFactory& evaluators, const MoveLimit& limit,
               const ThinkerOptions& options)
      : Player(limit),
        evaluators_(evaluators),
        alone_(limit.is_timed() || options.threads > 1),
        thinker_(alone_ ? Thinker(evaluators, options) : Thinker(*evaluators(), options)) {}

  bool needs_own_thread() const override { return alone_; }
  std::unique_ptr<Evaluator> make_evaluator() const override {
    return alone_ ? nullptr : evaluators_();
  }

  void new_game(bool /*chess960*/) override { thinker_.forget(); }

  LeafRequest think(const Game& game, const Clocks& clocks) override {
    if (alone_) return {};
    if (!std::exchange(thinking_, true)) thinker_.start(game.history(), limits_for(game, clocks));
    return thinker_.resume();
  }

  PlayerMove choose_move(const Game& game, const Clocks& clocks) override {
    thinking_ = false;
    const Analysis analysis =
        alone_ ? thinker_.think(game.history(), limits_for(game, clocks)) : thinker_.finish();
    return {analysis.best().stats.move, analysis.best().score, analysis.depth};
  }

 private:
  SearchLimits limits_for(const Game& game, const Clocks& clocks) const {
    SearchLimits limits{.nodes = limit().nodes.value_or(UINT64_MAX),
                        .clock = clocks[game.position().mover()],
                        .overhead = kOverheadSeconds};
    if (const auto milliseconds = limit().milliseconds)
      limits.seconds = static_cast<double>(*milliseconds) / 1000;
    return limits;
  }

  EvaluatorFactory evaluators_;
  bool alone_, thinking_ = false;
  Thinker thinker_;
};

}  // namespace

std::unique_ptr<Player> make_random_player(uint64_t seed) {
  return std::make_unique<RandomPlayer>(seed);
}

std::unique_ptr<Player> make_search_player(const EvaluatorFactory& evaluators,
                                           const MoveLimit& limit,
                                           const SearchPlayerOptions& options) {
  return std::make_unique<SearchPlayer>(
      evaluators, limit,
      ThinkerOptions{options.bytes.value_or(bytes_for(limit)), options.threads, options.search});
}

}  // namespace shahmat
