#pragma once

#include "base/text.h"
#include "engine/search/evaluator.h"
#include "nn/cuda/device_path.h"
#include "training/window/replay_window.h"

// What the parts share.
namespace shahmat::gpu_check {

void print_note(const std::string& note);
// Prints them too, and keeps the first that tells of a path given up.
struct Notes {
  Notify notify();

  std::string failure;
};

// The first that a run would try.
DevicePath fastest_path(const Architecture& shape, Device device);
std::string short_name(const Architecture& shape);

// LibTorch's model, in fp32 on the CPU.
EvaluatorFactory reference_evaluators(const Network& network);

// Short self-play games. Throws if one breaks the rules.
ReplayWindow window_of_games(const EvaluatorFactory& evaluators, uint64_t games);

}  // namespace shahmat::gpu_check
