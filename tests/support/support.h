#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <functional>
#include <string>

#include "base/error.h"
#include "base/files.h"
#include "base/text.h"
#include "selfplay/selfplayer.h"

namespace shahmat {

// A directory that is removed with this object.
class Scratch {
 public:
  Scratch();
  ~Scratch();
  const fs::path& path() const { return path_; }
  fs::path operator/(const fs::path& name) const { return path_ / name; }

 private:
  fs::path path_;
};

fs::path source_path(const fs::path& name);
// Outside test data: $SHAHMAT_TEST_DATA, or ../shared/data.
fs::path data_path(const fs::path& name);
#define REQUIRE_DATA(name) \
  if (!fs::exists(data_path(name))) GTEST_SKIP() << data_path(name) << " is absent"

inline const Notify kIgnore = [](const std::string&) {};

// The message of the InputError that the action throws.
std::string refusal(const std::function<void()>& action);

Game game_of(std::string_view line);
// Standard or Chess960, by the seed; never over.
Game random_game(uint64_t seed, int plies);
Position colors_swapped(const Position& position);

// Sets the leaf's outputs by a function.
EvaluatorFactory evaluators_from(const std::function<void(Leaf&)>& evaluate, size_t batch_size = 1);
void evaluate_uniformly(Leaf& leaf);
void evaluate_by_material(Leaf& leaf);
Leaf evaluated(Evaluator& evaluator, const Game& game);

std::vector<GameRecord> play_games(uint64_t games,
                                   const SelfplayOptions& options = {.simulations = 8},
                                   uint64_t seed = 1);

}  // namespace shahmat
