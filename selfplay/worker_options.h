#pragma once

#include "selfplay/selfplay_game.h"

namespace shahmat {

struct WorkerOptions {
  SelfplayOptions games{};
  ResignationOptions resignation{};
  std::string start_positions{}, syzygy{};  // the paths from which a Worker fills in `games`
  size_t batch = 1024;                      // of a device
  double pause_minutes = 0;
};

}  // namespace shahmat
