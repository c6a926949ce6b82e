#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "base/random.h"
#include "engine/board/position.h"

namespace shahmat {

// Stored in game records: never renumber.
enum class Ending : uint8_t {
  None = 0,
  Checkmate = 1,
  Stalemate = 2,
  Repetition = 3,
  FiftyMoves = 4,
  InsufficientMaterial = 5,
  Resignation = 6,
  LengthLimit = 7,
  Forfeit = 8,
  Adjudication = 9,
};
constexpr size_t kEndings = 10;
std::string_view name_of(Ending ending);

enum class Result : int8_t { BlackWins = -1, Draw = 0, WhiteWins = 1 };
constexpr Result loss_for(Color color) {
  return color == White ? Result::BlackWins : Result::WhiteWins;
}
// 1, 0 or -1.
constexpr int value_for(Color color, Result result) {
  return color == White ? static_cast<int>(result) : -static_cast<int>(result);
}

// Positions in playing order; the last is the one in question.
using History = std::span<const Position>;

// How many earlier positions equal the last one.
int count_repetitions(History history);

// Adds the position after the move, with its repetitions counted.
inline void extend(std::vector<Position>& line, Move move) {
  line.push_back(line.back());
  line.back().play(move);
  if (line.back().halfmove_clock() >= 4) line.back().set_repetitions(count_repetitions(line));
}

// What the rules say of a position whose repetitions are counted. Draws that a player may claim
// end the game, and mate outranks them.
Ending ending_of(const Position& position, bool has_moves);

class Game {
 public:
  explicit Game(const Position& start = Position::standard()) : positions_{start} {}

  // Starts anew and keeps the memory.
  void restart(const Position& start);
  // The move must be legal.
  void play(Move move);

  const Position& start() const { return positions_.front(); }
  const Position& position() const { return positions_.back(); }
  History history() const { return positions_; }
  std::span<const Move> moves() const { return moves_; }
  Ending ending() const;
  // The result of a game that the rules have ended.
  Result result() const;

 private:
  std::vector<Position> positions_;
  std::vector<Move> moves_;
};

// Plays up to `plies` random moves, stopping before one that would end the game.
void play_random_moves(Game& game, int plies, Random& random);

}  // namespace shahmat
