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

// A player, with its network as it was at the start.
struct Contestant {
  // Throws InputError.
  Contestant(std::string text, const MoveLimit& usual, const Notify& notify);

  std::string name;  // as it was typed
  PlayerSpec spec;
  Network network;  // of no family if it has none
};

// It changes if the network or the program behind the name does.
std::string identity_of(const Contestant& contestant, const ContestOptions& contest);
// Of these players, as far as the hardware gains by it.
int games_at_once_for(std::span<const Contestant* const> players, const ContestOptions& contest);
// Throws InputError for a player that cannot be had.
PlayerFactory open_player(const Contestant& contestant, const ContestOptions& contest,
                          int games_at_once, uint64_t seed, const Notify& notify);

}  // namespace shahmat
