#include "arena/sprt.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace shahmat {
namespace {

using PerOutcome = std::array<double, 5>;

// Stands for an outcome not yet seen, to which a hypothesis may have to give some weight.
constexpr double kUnseenCount = 1e-3;
// A pair's share of the points, less a half.
constexpr PerOutcome kLeads{-0.5, -0.25, 0, 0.25, 0.5};
constexpr PerOutcome kSquaredLeads{0.25, 0.0625, 0, 0.0625, 0.25};

double dot(const PerOutcome& a, const PerOutcome& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

// The log likelihood that a pair loses, if the distribution must give `excess` a mean of 0 or more.
// By Lagrange the likeliest is seen / (1 - multiplier * excess). Newton's method finds the
// multiplier, and halving keeps it in range.
double cost_of_reaching_zero(const PerOutcome& seen, const PerOutcome& excess) {
  if (dot(seen, excess) >= 0) return 0;
  if (std::ranges::max(excess) <= 0) return HUGE_VAL;
  double low = 0;
  double high = 1 / std::ranges::max(excess);
  double multiplier = 0;
  for (int round = 0; round < 60; ++round) {
    double mean = 0;
    double slope = 0;
    for (size_t i = 0; i < seen.size(); ++i) {
      const double term = excess[i] / (1 - multiplier * excess[i]);
      mean += seen[i] * term;
      slope += seen[i] * term * term;
    }
    if (mean * mean < 1e-15 * slope) break;
    (mean < 0 ? low : high) = multiplier;
    multiplier -= mean / slope;
    if (multiplier <= low || multiplier >= high) multiplier = (low + high) / 2;
  }
  double cost = 0;
  for (size_t i = 0; i < seen.size(); ++i) cost += seen[i] * std::log1p(-multiplier * excess[i]);
  return cost;
}

double logistic_cost(const PerOutcome& seen, double elo) {
  const double lead = score_for_elo(elo) - 0.5;
  const double towards = dot(seen, kLeads) < lead ? 1 : -1;
  PerOutcome excess = kLeads;
  for (double& entry : excess) entry = towards * (entry - lead);
  return cost_of_reaching_zero(seen, excess);
}

// The least of a function that may have several dips: over a grid, then ever closer to its best.
double least_between(double low, double high, double guess, const auto& function) {
  constexpr int kGridSteps = 16, kHalvings = 12;
  double best = guess;
  double least = function(guess);
  const auto consider = [&](double place) {
    if (const double value = function(place); value < least) {
      least = value;
      best = place;
    }
  };
  double step = (high - low) / kGridSteps;
  for (int i = 0; i <= kGridSteps; ++i) consider(low + i * step);
  for (int i = 0; i < kHalvings; ++i) {
    step /= 2;
    for (const double place : {best - step, best + step}) consider(place);
  }
  return least;
}

// The hypothesis fixes the mean lead over its deviation, and so over its root mean square too. That
// root is the least of (mean square / scale + scale) / 2, which is linear for each scale. So to
// raise the ratio it is enough to meet the easiest scale, and to lower it the hardest must be met.
double normalized_cost(PerOutcome seen, double elo) {
  if (elo < 0) std::ranges::reverse(seen);
  const double per_deviation = std::abs(elo) * std::numbers::sqrt2 * std::numbers::ln10 / 800;
  const double per_root = per_deviation / std::hypot(1, per_deviation);
  const double seen_root = std::sqrt(dot(seen, kSquaredLeads));
  const double towards = dot(seen, kLeads) < per_root * seen_root ? 1 : -1;
  const auto signed_cost = [&](double log_scale) {
    const double scale = std::exp(log_scale);
    PerOutcome excess{};
    for (size_t i = 0; i < excess.size(); ++i)
      excess[i] = towards * (kLeads[i] - per_root * (kSquaredLeads[i] / scale + scale) / 2);
    return towards * cost_of_reaching_zero(seen, excess);
  };
  // No distribution of pairs has the ratio with a smaller root.
  const double least_root = std::max(per_root, 1e-6) / 4;
  return towards *
         least_between(std::log(least_root), std::log(0.5), std::log(seen_root), signed_cost);
}

}  // namespace

double Sprt::lower_bound() const { return std::log(beta / (1 - alpha)); }
double Sprt::upper_bound() const { return std::log((1 - beta) / alpha); }

double Sprt::log_likelihood_ratio(const Pentanomial& pairs) const {
  if (pairs == Pentanomial{}) return 0;
  PerOutcome seen{};
  for (size_t i = 0; i < seen.size(); ++i) seen[i] = std::max<double>(pairs[i], kUnseenCount);
  const double count = std::accumulate(seen.begin(), seen.end(), 0.0);
  for (double& entry : seen) entry /= count;
  const auto cost = [&](double elo) {
    return model == Model::Logistic ? logistic_cost(seen, elo) : normalized_cost(seen, elo);
  };
  return count * (cost(elo0) - cost(elo1));
}

Sprt::Verdict Sprt::verdict(const Pentanomial& pairs) const {
  const double ratio = log_likelihood_ratio(pairs);
  if (ratio >= upper_bound()) return Verdict::H1;
  return ratio <= lower_bound() ? Verdict::H0 : Verdict::Undecided;
}

}  // namespace shahmat
