#include "engine/board/game.h"

#include <algorithm>

#include "engine/board/movegen.h"

namespace shahmat {

std::string_view name_of(Ending ending) {
  constexpr std::array<std::string_view, kEndings> kNames{"unfinished",  "checkmate",
                                                          "stalemate",   "repetition",
                                                          "fifty_moves", "insufficient_material",
                                                          "resignation", "length_limit",
                                                          "forfeit",     "adjudication"};
  return kNames[static_cast<size_t>(ending)];
}

int count_repetitions(History history) {
  const Position& last = history.back();
  const size_t reach = std::min<size_t>(last.halfmove_clock(), history.size() - 1);
  for (size_t back = 4; back <= reach; back += 2) {
    const Position& earlier = history[history.size() - 1 - back];
    if (earlier.key() == last.key()) return std::min(earlier.repetitions() + 1, 255);
  }
  return 0;
}

Ending ending_of(const Position& position, bool has_moves) {
  if (!has_moves) return position.in_check() ? Ending::Checkmate : Ending::Stalemate;
  if (position.has_insufficient_material()) return Ending::InsufficientMaterial;
  if (position.halfmove_clock() >= 100) return Ending::FiftyMoves;
  return position.repetitions() >= 2 ? Ending::Repetition : Ending::None;
}

void Game::restart(const Position& start) {
  positions_.assign(1, Position(start));
  moves_.clear();
}

void Game::play(Move move) {
  extend(positions_, move);
  moves_.push_back(move);
}

Ending Game::ending() const { return ending_of(position(), count_legal_moves(position()) > 0); }

Result Game::result() const {
  return ending() == Ending::Checkmate ? loss_for(position().mover()) : Result::Draw;
}

void play_random_moves(Game& game, int plies, Random& random) {
  for (; plies > 0 && game.ending() == Ending::None; --plies) {
    const MoveList moves = legal_moves(game.position());
    Game longer = game;
    longer.play(moves[random.below(moves.size())]);
    if (longer.ending() != Ending::None) return;
    game = std::move(longer);
  }
}

}  // namespace shahmat
