#pragma once

#include "engine/search/evaluator.h"
#include "nn/network.h"
#include "training/window/replay_window.h"

// What the parts share.
namespace shahmat::gpu_check {

void print_note(const std::string& note);
std::string short_name(const Architecture& shape);

// LibTorch's model, in fp32 on the CPU.
EvaluatorFactory reference_evaluators(const Network& network);

// Short self-play games. Throws if one breaks the rules.
ReplayWindow window_of_games(const EvaluatorFactory& evaluators, uint64_t games);

}  // namespace shahmat::gpu_check
