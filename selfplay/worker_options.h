#pragma once

#include "selfplay/selfplay_game.h"

namespace shahmat {

struct WorkerOptions {
  SelfplayOptions games{};
  ResignationOptions resignation{};
  size_t batch = 1024;  // of a device
  double pause_minutes = 0;
};

}  // namespace shahmat
