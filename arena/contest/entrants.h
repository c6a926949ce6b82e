#pragma once

#include "arena/player.h"
#include "nn/network.h"

namespace shahmat {

// A player as users name it: NAME[,KEY=VALUE]...
struct PlayerSpec {
  std::string name;
  MoveLimit limit{};
  std::vector<std::pair<std::string, std::string>> options{};

  // The `usual` limit applies if the text gives none. Throws InputError.
  static PlayerSpec parse(std::string text, const MoveLimit& usual);

  bool is_outside_engine() const { return name.starts_with("uci:"); }
  bool is_network() const { return !is_outside_engine() && name != "random"; }
  // The threads that it searches with, as far as its options say.
  int threads() const;
};

struct ContestOptions;

struct PlayerSource {
  PlayerFactory make;
  std::string identity;  // changes if the network or the program behind the name does
};

// Both throw InputError for a player that cannot be had. The network is of no family if it has
// none.
Network network_of(const PlayerSpec& spec, const Notify& notify);
PlayerSource open_player(const PlayerSpec& spec, const Network& network,
                         const ContestOptions& contest, int games_at_once, uint64_t seed,
                         const Notify& notify);

}  // namespace shahmat
