#include "benchmarks/gpu/samples.h"

#include <iostream>

#include "nn/models/torch_evaluator.h"
#include "selfplay/selfplayer.h"

namespace shahmat::gpu_check {

void print_note(const std::string& note) { std::cerr << note << '\n'; }

Notify Notes::notify() {
  return [this](const std::string& note) {
    print_note(note);
    if (failure.empty() && note.find(" failed its check") != std::string::npos) failure = note;
  };
}

DevicePath fastest_path(const Architecture& shape, Device device) {
  return paths_for(shape, device, paths_from(Precision::Auto))[0];
}

std::string short_name(const Architecture& shape) {
  return shape.settings.contains("blocks") ? concat("resnet ", shape["blocks"], "x", shape["width"])
                                           : describe(shape);
}

EvaluatorFactory reference_evaluators(const Network& network) {
  return torch_evaluators(network, {});
}

ReplayWindow window_of_games(const EvaluatorFactory& evaluators, uint64_t games) {
  std::vector<GameRecord> records;
  Resignation resignation({});
  Selfplayer player(
      {.simulations = 4, .random_plies = 60, .max_plies = 70}, resignation, 1,
      [&](GameRecord&& game) { records.push_back(std::move(game)); }, games);
  player.use_network({evaluators});
  while (player.play() > 0) {
  }
  ReplayWindow window({.held_out_share = 0});
  window.add("", records);
  return window;
}

}  // namespace shahmat::gpu_check
