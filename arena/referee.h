#pragma once

#include "arena/player.h"
#include "base/stopwatch.h"

namespace shahmat {

// When a game ends before the rules end it. Scores count only if both players give them.
struct Adjudication {
  // Both have agreed, for so many moves each, that one side is at least so far ahead.
  struct Win {
    int centipawns, moves;
  };
  // Both have been within so much of level, for so many moves each, from this move number on.
  struct Draw {
    int centipawns, moves, from_move;
  };

  std::optional<Win> win{};
  std::optional<Draw> draw{};
  std::optional<int> most_moves{};  // after the opening
  std::shared_ptr<const Tablebase> tablebase{};
};

struct GameRules {
  bool chess960 = false;
  Adjudication adjudication{};
  double margin_seconds = 0;  // by which a clock may be overstepped
};

// What the statistics need of a game.
struct GameOutcome {
  Color first_player = White;  // the colour of the match's first player
  Result result = Result::Draw;
  Ending ending = Ending::None;
  std::string reason{};      // of a forfeit or an adjudication
  uint64_t fingerprint = 0;  // equal for games with the same start, moves and colours
};

struct PlayedGame {
  struct Turn {
    PlayerMove chosen;
    double seconds;
  };

  Game game;
  bool chess960 = false;
  bool flag_fell = false;
  std::vector<Turn> turns{};  // the moves after the opening
  GameOutcome outcome{};
};

// Runs one game, a move at a time.
class Referee {
 public:
  Referee(const Game& opening, Player& first, Player& second, Color first_player, GameRules rules);

  bool is_over() const { return played_.outcome.ending != Ending::None; }
  // Until a move is made, or the mover asks for leaves: of evaluator 0 if it is the first player.
  LeafRequest play_turn();
  const PlayedGame& played() const { return played_; }

 private:
  void take_move(Color mover, const PlayerMove& chosen, double seconds);
  void adjudicate();
  bool last_scores(int moves, const std::function<bool(int)>& hold) const;
  void end(Result result, Ending ending, std::string reason = {});

  GameRules rules_;
  std::array<Player*, 2> players_;  // by colour
  Clocks clocks_;
  std::optional<Stopwatch> thinking_;  // while a turn is under way
  PlayedGame played_;
};

}  // namespace shahmat
