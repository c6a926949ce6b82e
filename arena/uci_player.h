#pragma once

#include "arena/player.h"

namespace shahmat {

struct UciPlayerOptions {
  std::string command;  // a program, or a program and its arguments separated by spaces
  std::vector<std::pair<std::string, std::string>> options{};
  MoveLimit limit{};
  double patience_seconds = 60;  // beyond its limit, before it counts as hung
  double margin_seconds = 0;     // by which it may overstep its clock
};

// Starts the engine. Throws InputError if it does not speak UCI, or does not declare an option
// or allow its value. After a forfeit it is started anew for the next game.
std::unique_ptr<Player> make_uci_player(const UciPlayerOptions& options);

// What the engine calls itself. Throws as above.
std::string uci_engine_name(const std::string& command);

}  // namespace shahmat
