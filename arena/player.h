#pragma once

#include "arena/time_control.h"
#include "base/error.h"
#include "engine/play/analysis.h"
#include "engine/search/scheduler.h"

namespace shahmat {

// The player has lost the game by its own fault: a crash, a hang, an illegal move.
class Forfeit : public Error {
 public:
  using Error::Error;
};

// What a player may spend on a move. The first of them to run out counts.
struct MoveLimit {
  std::optional<uint64_t> nodes{};
  std::optional<uint64_t> milliseconds{};
  std::optional<TimeControl> clock{};

  bool is_timed() const { return milliseconds || clock; }
  bool is_set() const { return nodes || is_timed(); }
};

// By colour; empty for a player with no time control.
using Clocks = std::array<std::optional<Clock>, 2>;

struct PlayerMove {
  Move move;
  std::optional<Score> score{};  // if the player gave one
  int depth = 0;
};

class Player {
 public:
  explicit Player(const MoveLimit& limit = {}) : limit_(limit) {}
  virtual ~Player() = default;

  const MoveLimit& limit() const { return limit_; }

  // Whether it keeps its thread until it has moved, or is timed as if it did.
  virtual bool needs_own_thread() const { return true; }
  // One that can answer think(), for this player or any other from the same factory.
  virtual std::unique_ptr<Evaluator> make_evaluator() const { return nullptr; }

  // These may throw Forfeit. Before each move, think() is called until it asks for no leaves.
  virtual void new_game(bool /*chess960*/) {}
  virtual LeafRequest think(const Game& /*game*/, const Clocks& /*clocks*/) { return {}; }
  virtual PlayerMove choose_move(const Game& game, const Clocks& clocks) = 0;

 private:
  MoveLimit limit_;
};

using PlayerFactory = std::function<std::unique_ptr<Player>()>;

// Its move depends on the seed and the game so far alone, so matches repeat on any thread count.
std::unique_ptr<Player> make_random_player(uint64_t seed);

struct SearchPlayerOptions {
  int threads = 1;
  std::optional<size_t> bytes{};  // by default, enough for its limit
  std::optional<SearchOptions> search{};
};

// It plays as the UCI engine does. On a clock or with several threads it has evaluators of its own.
std::unique_ptr<Player> make_search_player(const EvaluatorFactory& evaluators,
                                           const MoveLimit& limit,
                                           const SearchPlayerOptions& options = {});

}  // namespace shahmat
