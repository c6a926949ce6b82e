#include "arena/score.h"

#include <cmath>
#include <numeric>

namespace shahmat {
namespace {

double elo_for_score(double share) {
  if (share <= 0 || share >= 1) return share <= 0 ? -HUGE_VAL : HUGE_VAL;
  return 400 * std::log10(share / (1 - share));
}

// An imagined pair, spread evenly over the outcomes, keeps it above 0 when the real ones all agree.
double score_margin(const Pentanomial& pairs) {
  const double imagined = std::ranges::count(pairs, 0) >= 4 ? 1 : 0;
  const double count = std::accumulate(pairs.begin(), pairs.end(), imagined);
  double mean = 0;
  double square = 0;
  for (int half_points = 0; half_points < 5; ++half_points) {
    const double share = (pairs[half_points] + imagined / 5) / count;
    mean += share * half_points / 4;
    square += share * half_points * half_points / 16;
  }
  return kNormal95 * std::sqrt((square - mean * mean) / count);
}

}  // namespace

void MatchScore::add(std::span<const GameOutcome> pair) {
  int half_points = 0;
  for (const GameOutcome& game : pair) {
    const int value = value_for(game.first_player, game.result);
    wins += value > 0 ? 1 : 0;
    draws += value == 0 ? 1 : 0;
    losses += value < 0 ? 1 : 0;
    half_points += value + 1;
  }
  ++(pair.size() == 2 ? pairs[half_points] : singles[half_points]);
}

MatchScore& MatchScore::operator+=(const MatchScore& other) {
  wins += other.wins;
  draws += other.draws;
  losses += other.losses;
  std::ranges::transform(pairs, other.pairs, pairs.begin(), std::plus());
  std::ranges::transform(singles, other.singles, singles.begin(), std::plus());
  return *this;
}

MatchScore MatchScore::flipped() const {
  MatchScore theirs{losses, draws, wins, pairs, singles};
  std::ranges::reverse(theirs.pairs);
  std::ranges::reverse(theirs.singles);
  return theirs;
}

EloEstimate MatchScore::open_elo() const {
  if (games() == 0) return {0, -HUGE_VAL, HUGE_VAL};
  // A player of this score wins every game in one match of 40, so no result can rule out more.
  const double sweeping = std::pow(0.025, 1.0 / games());
  const double margin = score_margin(pairs);
  const double low = wins == games() ? sweeping : std::min(score() - margin, sweeping);
  const double high = losses == games() ? 1 - sweeping : std::max(score() + margin, 1 - sweeping);
  return {elo_for_score(score()), elo_for_score(low), elo_for_score(high)};
}

}  // namespace shahmat
