#pragma once

#include <memory>
#include <optional>

#include "engine/search/gumbel_root.h"
#include "engine/search/puct_root.h"
#include "engine/tablebase/tablebase.h"
#include "selfplay/resignation.h"

namespace shahmat {

enum class RootKind : uint8_t { Gumbel, Puct };
enum class CacheUse : uint8_t { WhenItPays, Always, Never };

struct SelfplayOptions {
  RootKind root = RootKind::Gumbel;
  int simulations = 32;
  SearchOptions search{};
  GumbelOptions gumbel{};
  PuctRootOptions puct{};
  int random_plies = 8;  // at most; they are not trained on
  float chess960_share = 0;
  int max_plies = 300;
  std::optional<Position> start{};  // the game must not be over there
  // Knowledge from outside. A game that has used either is not from zero.
  std::shared_ptr<const std::vector<Position>> start_positions{};  // likewise; not empty
  float start_share = 1;
  std::shared_ptr<const Tablebase> tablebase{};
  float tablebase_share = 0.9F;  // of games, that it ends; in the others it only gives values
  CacheUse cache = CacheUse::WhenItPays;  // changes nothing but the speed
};

// One self-play game, advanced a leaf at a time. Its moves follow from its seed and the network,
// however it takes turns with other games.
class SelfplayGame {
 public:
  explicit SelfplayGame(const SelfplayOptions& options);

  // These three return the leaf to evaluate next; resume() returns null when the game is over.
  Leaf* begin(GameId id, float resign_threshold, uint64_t seed);
  // The record must be legal, and its game not over.
  Leaf* take_over(GameRecord unfinished, float resign_threshold, uint64_t seed);
  Leaf* resume();

  // A game is spoiled, and over, once a network has given it an output that is not finite.
  bool spoiled() const { return spoiled_; }
  GameRecord& record() { return record_; }
  const GameRecord& record() const { return record_; }
  const Search& search() const { return search_; }
  // In all the games that it has held; the search under way counts in part.
  double moves_searched() const;

 private:
  Leaf* start_search();
  void play_searched_move();
  void probe_tables();
  bool conclude();

  const SelfplayOptions& options_;
  Search search_;
  std::unique_ptr<RootPolicy> root_policy_;
  Game game_;
  GameRecord record_;
  Random random_{0};
  uint64_t searches_ = 0;
  std::optional<int> exact_;  // the tables' value of the position, for its mover
  Leaf* pending_root_ = nullptr;
  float resign_threshold_ = Resignation::kNever;
  bool spoiled_ = false;
};

}  // namespace shahmat
