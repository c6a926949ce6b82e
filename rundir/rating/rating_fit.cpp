#include "rundir/rating/rating_fit.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <numeric>
#include <set>
#include <utility>
#include <vector>

namespace shahmat {
namespace {

constexpr double kEloPerLogit = 400 / std::numbers::ln10;
constexpr double kImaginedGames = 0.5;
constexpr double kImaginedPairs = 3;

using Vector = std::vector<double>;
using Matrix = std::vector<Vector>;
using EncountersByPlayer = std::map<std::string, std::vector<const Encounter*>>;

// Gauss-Jordan; the matrix is positive definite, so it needs no pivoting.
Matrix inverted(Matrix matrix) {
  for (size_t k = 0; k < matrix.size(); ++k) {
    const double pivot = std::exchange(matrix[k][k], 1);
    for (double& entry : matrix[k]) entry /= pivot;
    for (size_t row = 0; row < matrix.size(); ++row) {
      if (row == k) continue;
      const double factor = std::exchange(matrix[row][k], 0);
      for (size_t column = 0; column < matrix.size(); ++column)
        matrix[row][column] -= factor * matrix[k][column];
    }
  }
  return matrix;
}

// Players whom games connect. Most of a run's networks meet only fixed ratings, and so are a group
// of one, which keeps the matrices small.
class Group {
 public:
  Group(const std::string& member, const EncountersByPlayer& played) : names_{member} {
    std::map<std::string, size_t> numbers{{member, 0}};
    const auto number_of = [&](const std::string& name) {
      const auto [entry, is_new] = numbers.try_emplace(name, names_.size());
      if (is_new) names_.push_back(name);
      return entry->second;
    };
    for (size_t i = 0; i < names_.size(); ++i) {
      games_.push_back(0);
      for (const Encounter* encounter : played.at(names_[i])) {
        games_[i] += encounter->games();
        const size_t first = number_of(encounter->first);
        const size_t second = encounter->second_elo ? kFixed : number_of(encounter->second);
        if (first == i) evidence_.push_back({encounter, first, second});
      }
    }
  }

  const std::vector<std::string>& names() const { return names_; }

  void fit(bool around_zero, int number, std::map<std::string, FittedRating>& ratings) {
    const auto fixed = std::ranges::find(evidence_, kFixed, &Evidence::second);
    is_floating_ = fixed == evidence_.end();
    if (is_floating_ && !around_zero) return;
    logits_.assign(names_.size(), is_floating_ ? 0 : second_logit(*fixed));
    for (int round = 0; round < 200; ++round) {
      if (improve() <= 1e-7) break;
    }

    const std::set<size_t> beaten = bounded_players(true);
    const std::set<size_t> scorers = bounded_players(false);
    for (size_t i = 0; i < names_.size(); ++i) {
      // A sweep has no spread to go by.
      const double variance =
          beaten.contains(i) && scorers.contains(i) ? observed_variance(i) : modelled_variance(i);
      const double margin = kEloPerLogit * kNormal95 * std::sqrt(variance);
      FittedRating& rating = ratings[names_[i]];
      rating = {.elo = kEloPerLogit * logits_[i], .games = games_[i], .group = number};
      if (scorers.contains(i)) rating.low = rating.elo - margin;
      if (beaten.contains(i)) rating.high = rating.elo + margin;
    }
  }

 private:
  static constexpr size_t kFixed = SIZE_MAX;

  struct Evidence {
    const Encounter* encounter;
    size_t first, second;

    double points() const {
      const Pentanomial& pairs = encounter->pairs;
      return (pairs[1] + 2.0 * pairs[2] + 3.0 * pairs[3] + 4.0 * pairs[4] + encounter->singles[1] +
              2.0 * encounter->singles[2]) /
             2;
    }
  };

  double second_logit(const Evidence& seen) const {
    return seen.second == kFixed ? seen.encounter->second_elo.value_or(0) / kEloPerLogit
                                 : logits_[seen.second];
  }
  double expected(const Evidence& seen) const {
    return 1 / (1 + std::exp(second_logit(seen) - logits_[seen.first]));
  }
  // Of all the games of whichever player has fewer.
  double share(const Evidence& seen) const {
    const int games = games_[seen.first];
    return static_cast<double>(seen.encounter->games()) /
           (seen.second == kFixed ? games : std::min(games, games_[seen.second]));
  }

  // A step of Newton's method. Returns its length.
  double improve() {
    Vector gradient(logits_.size());
    // Ones throughout hold the sum of the ratings where it is, and change no difference.
    Matrix information(logits_.size(), Vector(logits_.size(), is_floating_ ? 1 : 0));
    for (const Evidence& seen : evidence_) {
      const double imagined = kImaginedGames * share(seen);
      const double games = seen.encounter->games() + imagined;
      const double chance = expected(seen);
      const double surprise = seen.points() + imagined / 2 - games * chance;
      const double weight = std::max(games * chance * (1 - chance), 1e-9);
      gradient[seen.first] += surprise;
      information[seen.first][seen.first] += weight;
      if (seen.second == kFixed) continue;
      gradient[seen.second] -= surprise;
      information[seen.second][seen.second] += weight;
      information[seen.first][seen.second] -= weight;
      information[seen.second][seen.first] -= weight;
    }
    inverse_ = inverted(std::move(information));

    Vector steps;
    double largest = 0;
    for (const Vector& row : inverse_) {
      steps.push_back(std::inner_product(row.begin(), row.end(), gradient.begin(), 0.0));
      largest = std::max(largest, std::abs(steps.back()));
    }
    for (size_t i = 0; i < logits_.size(); ++i) logits_[i] += steps[i] / std::max(1.0, largest);
    return largest;
  }

  double modelled_variance(size_t player) const {
    return inverse_[player][player] - (is_floating_ ? std::pow(names_.size(), -2) : 0);
  }

  // How far the pairs fell from what the fit expects, carried through to a rating. The model's own
  // variance would be too large, knowing nothing of draws or of pairs; but a little of it is
  // added, for players with few games.
  double observed_variance(size_t player) const {
    double variance = 0;
    for (const Evidence& seen : evidence_) {
      const double chance = expected(seen);
      double squares = kImaginedPairs * share(seen) * 2 * chance * (1 - chance);
      for (int half_points = 0; half_points < 5; ++half_points)
        squares += seen.encounter->pairs[half_points] * std::pow(half_points / 2.0 - 2 * chance, 2);
      for (int half_points = 0; half_points < 3; ++half_points)
        squares += seen.encounter->singles[half_points] * std::pow(half_points / 2.0 - chance, 2);
      const Vector& row = inverse_[player];
      variance +=
          squares * std::pow(row[seen.first] - (seen.second == kFixed ? 0 : row[seen.second]), 2);
    }
    return variance;
  }

  // From above, those who have dropped points to a fixed rating, or to another such player. With
  // none fixed, those who have dropped any.
  std::set<size_t> bounded_players(bool from_above) const {
    std::set<size_t> bounded{kFixed};
    for (size_t known = 0; std::exchange(known, bounded.size()) != bounded.size();) {
      for (const Evidence& seen : evidence_) {
        const bool scored = seen.points() > 0;
        const bool dropped = seen.points() < seen.encounter->games();
        if ((is_floating_ || bounded.contains(seen.second)) && (from_above ? dropped : scored))
          bounded.insert(seen.first);
        if ((is_floating_ || bounded.contains(seen.first)) && (from_above ? scored : dropped))
          bounded.insert(seen.second);
      }
    }
    return bounded;
  }

  std::vector<std::string> names_;
  std::vector<int> games_;
  std::vector<Evidence> evidence_;
  bool is_floating_ = false;
  Vector logits_;
  Matrix inverse_;  // of the information
};

std::map<std::string, FittedRating> fit_groups(std::span<const Encounter> encounters,
                                               bool around_zero) {
  EncountersByPlayer played;
  for (const Encounter& encounter : encounters) {
    if (encounter.games() == 0 || encounter.first == encounter.second) continue;
    played[encounter.first].push_back(&encounter);
    if (!encounter.second_elo) played[encounter.second].push_back(&encounter);
  }
  std::map<std::string, FittedRating> ratings;
  for (int number = 0; !played.empty(); ++number) {
    Group group(played.begin()->first, played);
    group.fit(around_zero, number, ratings);
    for (const std::string& name : group.names()) played.erase(name);
  }
  return ratings;
}

}  // namespace

double score_for_elo(double elo) { return 1 / (1 + std::pow(10, -elo / 400)); }

int Encounter::games() const {
  return 2 * std::accumulate(pairs.begin(), pairs.end(), 0) +
         std::accumulate(singles.begin(), singles.end(), 0);
}

std::map<std::string, FittedRating> fit_ratings(std::span<const Encounter> encounters) {
  return fit_groups(encounters, false);
}

std::map<std::string, FittedRating> fit_ratings_around_zero(std::span<const Encounter> encounters) {
  return fit_groups(encounters, true);
}

}  // namespace shahmat
