#include "training/rating/reference_players.h"

#include "base/random.h"
#include "nn/builtin/builtin_network.h"
#include "nn/network.h"

namespace shahmat {
namespace {

// Spelled out, so that tuning the engine's defaults does not move the scale.
constexpr SearchOptions kReferenceSearch{.exploration = 0.8F,
                                         .first_play_reduction = 0.07F,
                                         .value_scale = 0.97F,
                                         .minimax_share = 0.6F};

class ReferencePlayer final : public Player {
 public:
  ReferencePlayer(const Reference& reference, const EvaluatorFactory& evaluators)
      : random_share_(reference.random_percent / 100.0),
        searching_(
            make_search_player(evaluators, {reference.nodes}, {.search = kReferenceSearch})) {}

  bool needs_own_thread() const override { return false; }
  std::unique_ptr<Evaluator> make_evaluator() const override {
    return searching_->make_evaluator();
  }

  void new_game(bool chess960) override { searching_->new_game(chess960); }

  LeafRequest think(const Game& game, const Clocks& clocks) override {
    if (mover_ == nullptr) mover_ = &choose_mover(game);
    return mover_->think(game, clocks);
  }

  PlayerMove choose_move(const Game& game, const Clocks& clocks) override {
    return std::exchange(mover_, nullptr)->choose_move(game, clocks);
  }

 private:
  // Its chances follow from the game so far, so a match repeats on any number of threads.
  Player& choose_mover(const Game& game) {
    uint64_t seed = 0;
    for (const Move move : game.moves()) seed = derive_seed(seed, move.bits());
    Random random(seed);
    if (!random.chance(random_share_)) return *searching_;
    return *(guessing_ = make_random_player(random()));
  }

  double random_share_;
  std::unique_ptr<Player> searching_, guessing_;
  Player* mover_ = nullptr;  // one of those, during a turn
};

}  // namespace

std::unique_ptr<Player> make_reference_player(const Reference& reference) {
  static const EvaluatorFactory kEvaluators =
      cpu_evaluators(small_builtin_network(), Precision::Auto);
  return std::make_unique<ReferencePlayer>(reference, kEvaluators);
}

}  // namespace shahmat
