#include "training/rating/rating_plan.h"

#include <algorithm>
#include <cmath>

namespace shahmat {
namespace {

constexpr double kNearElo = 300;
// What it is worth, in Elo of distance, to share the games among several opponents.
constexpr double kVarietyElo = 250;
constexpr int kShortRound = 8;
constexpr int kMostRounds = 24;

int rounded_up_to_pairs(int games) { return games + games % 2; }

// A network is most likely near the one that was rated before it.
double first_guess(std::span<const RatingResult> results) {
  for (size_t i = results.size(); i-- > 0;) {
    if (!results[i].is_earlier && results[i].second_elo) return results[i].second_elo.value_or(0);
  }
  return references()[references().size() / 4].elo;
}

}  // namespace

RatingPlan::RatingPlan(std::string player, uint64_t nodes, int games, int games_at_once)
    : player_(std::move(player)),
      nodes_(nodes),
      games_(games),
      shortest_round_(std::min(games, std::max(games_at_once, kShortRound))) {}

std::optional<RatingRound> RatingPlan::next(std::span<const RatingResult> results) {
  std::vector<Encounter> own;
  for (const RatingResult& result : results) {
    if (result.first == player_ && result.nodes == nodes_ && result.second_elo &&
        !result.is_earlier)
      own.push_back(result);
  }
  const auto fit = fit_ratings(own);
  const double elo = std::clamp(fit.empty() ? first_guess(results) : fit.at(player_).elo,
                                references().front().elo, references().back().elo);
  int near = 0;
  std::map<std::string, int> games_against;
  for (const Encounter& encounter : own) {
    if (std::abs(encounter.second_elo.value_or(0) - elo) > kNearElo) continue;
    near += encounter.games();
    games_against[encounter.second] += encounter.games();
  }
  if (near >= games_ || ++rounds_ > kMostRounds) return std::nullopt;

  const Reference& opponent = *std::ranges::min_element(references(), {}, [&](const auto& each) {
    const double distance = std::abs(each.elo - elo);
    if (distance > kNearElo) return kVarietyElo + distance;
    return distance + kVarietyElo * games_against[each.name()] / std::max(near, 1);
  });
  const int games = std::max(shortest_round_, std::min(near, games_ / 3));
  return RatingRound{opponent, rounded_up_to_pairs(std::min(games, games_ - near))};
}

RatingResult RatingPlan::result_of(const RatingRound& round, const Pentanomial& pairs) const {
  return {{player_, round.opponent.name(), pairs, round.opponent.elo}, nodes_};
}

}  // namespace shahmat
