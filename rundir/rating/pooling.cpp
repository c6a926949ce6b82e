#include "rundir/rating/pooling.h"

#include <algorithm>
#include <cmath>

namespace shahmat {
namespace {

// The two-sided 95% point. The series is within 1% from four degrees of freedom on.
double student_95(size_t freedom) {
  constexpr std::array kFew{12.706, 4.303, 3.182};
  if (freedom <= kFew.size()) return kFew[freedom - 1];
  const auto n = static_cast<double>(freedom);
  return kNormal95 + 2.372 / n + 2.822 / (n * n) + 2.556 / (n * n * n);
}

double sum_of_squared_margins(std::span<const FittedRating> seeds) {
  double sum = 0;
  for (const FittedRating& seed : seeds) sum += std::pow(seed.margin(), 2);
  return sum;
}

}  // namespace

FittedRating pooled(std::span<const FittedRating> seeds) {
  const auto count = static_cast<double>(seeds.size());
  FittedRating mean;
  for (const FittedRating& seed : seeds) {
    mean.elo += seed.elo / count;
    mean.games += seed.games;
  }
  double margin = std::sqrt(sum_of_squared_margins(seeds)) / count;
  if (seeds.size() > 1) {
    double squares = 0;
    for (const FittedRating& seed : seeds) squares += std::pow(seed.elo - mean.elo, 2);
    margin =
        std::max(margin, student_95(seeds.size() - 1) * std::sqrt(squares / (count - 1) / count));
  }
  if (std::ranges::all_of(seeds, [](const auto& seed) { return seed.low.has_value(); }))
    mean.low = mean.elo - margin;
  if (std::ranges::all_of(seeds, [](const auto& seed) { return seed.high.has_value(); }))
    mean.high = mean.elo + margin;
  return mean;
}

double narrowing(std::span<const FittedRating> seeds, size_t which, int games) {
  const double before = sum_of_squared_margins(seeds);
  const double saved = std::pow(seeds[which].margin(), 2) * games / (seeds[which].games + games);
  return (std::sqrt(before) - std::sqrt(std::max(0.0, before - saved))) /
         static_cast<double>(seeds.size());
}

}  // namespace shahmat
