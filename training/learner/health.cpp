#include "training/learner/health.h"

#include "base/text.h"

namespace shahmat {
namespace {

constexpr double kGamesInGroup = 200;
constexpr double kLeastDecisiveShare = 0.03;
constexpr double kMostCutOffShare = 0.5;
constexpr double kLeastValueSpread = 0.02;
constexpr int kMostFlatSteps = 200;

}  // namespace

void Health::observe_game(const GameRecord& game) {
  ++tally_.games;
  tally_.decisive += game.result == Result::Draw ? 0 : 1;
  tally_.plies += static_cast<double>(game.moves.size());
  tally_.positions += static_cast<double>(game.trained_positions());
  ++tally_.endings[static_cast<size_t>(game.ending)];
  for (const MoveRecord& move : game.moves) tally_.surprise += move.surprise;
  if (tally_.games < kGamesInGroup) return;

  game_figures_ = {{"games/decisive", tally_.decisive / tally_.games},
                   {"games/plies", tally_.plies / tally_.games},
                   {"games/surprise", tally_.surprise / tally_.positions}};
  for (size_t ending = 1; ending <= static_cast<size_t>(Ending::LengthLimit); ++ending) {
    game_figures_.emplace_back(concat("endings/", name_of(static_cast<Ending>(ending))),
                               tally_.endings[ending] / tally_.games);
  }
  all_draws_ = tally_.decisive < kLeastDecisiveShare * tally_.games;
  mostly_cut_off_ =
      tally_.endings[static_cast<size_t>(Ending::LengthLimit)] > kMostCutOffShare * tally_.games;
  tally_ = {};
}

void Health::observe_step(double value_spread) {
  flat_steps_ = value_spread < kLeastValueSpread ? std::min(flat_steps_ + 1, kMostFlatSteps) : 0;
}

std::vector<std::string> Health::warnings() const {
  std::vector<std::string> words;
  if (all_draws_) {
    words.emplace_back(
        "collapse: nearly all recent games are draws, so the value has little to learn from. "
        "Try more search.simulations or selfplay.random_plies");
  }
  if (mostly_cut_off_)
    words.emplace_back(
        "most recent games were cut off before their end. Try a larger selfplay.max_plies");
  if (flat_steps_ >= kMostFlatSteps) {
    words.emplace_back(
        "collapse: the network gives every position almost the same value, so the search cannot "
        "tell good moves from bad. Check the share of decisive games and learner.learning_rate");
  }
  return words;
}

}  // namespace shahmat
