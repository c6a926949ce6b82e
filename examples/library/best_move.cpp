// Searches a position with an evaluator of its own: best-move [FEN]
#include <iostream>

#include "engine/notation/fen.h"
#include "engine/notation/move_text.h"
#include "engine/play/thinker.h"

namespace {

// Likes every move alike, and having more pieces than the opponent.
class PieceCounter final : public shahmat::Evaluator {
 public:
  void submit(std::span<shahmat::Leaf* const> leaves) override {
    for (shahmat::Leaf* leaf : leaves) {
      const shahmat::Position& position = leaf->position();
      const int lead = std::popcount(position.pieces(position.mover())) -
                       std::popcount(position.pieces(~position.mover()));
      leaf->wdl = shahmat::Wdl::from_value(std::tanh(static_cast<float>(lead) / 4), 0);
      leaf->priors.fill(1 / static_cast<float>(leaf->moves.size()));
    }
  }
};

}  // namespace

int main(int argc, char** argv) {
  try {
    const shahmat::Game game(argc > 1 ? shahmat::parse_fen(argv[1])
                                      : shahmat::Position::standard());
    if (game.ending() != shahmat::Ending::None) {
      std::cout << name_of(game.ending()) << '\n';
      return 0;
    }
    shahmat::Thinker thinker([] { return std::make_unique<PieceCounter>(); }, {});
    const shahmat::Analysis analysis = thinker.think(game.history(), {.nodes = 10000});
    std::cout << to_san(game.position(), analysis.best().stats.move) << '\n';
    return 0;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 2;
  }
}
