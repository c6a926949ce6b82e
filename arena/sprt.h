#pragma once

#include <cstdint>

#include "rundir/rating/rating_fit.h"

namespace shahmat {

// A sequential test of "the first player is `elo1` stronger" against "it is `elo0` stronger". It
// is the generalised SPRT on pairs: each hypothesis is given the distribution of pairs that fits
// the results best (M. Van den Bergh, "Comments on normalized Elo", and his note on the
// generalised log likelihood ratio).
struct Sprt {
  enum class Model : uint8_t { Logistic, Normalized };
  enum class Verdict : uint8_t { Undecided, H0, H1 };

  double elo0 = 0, elo1 = 0;
  double alpha = 0.05;  // the chance of H1 when H0 is true
  double beta = 0.05;   // and of H0 when H1 is
  Model model = Model::Logistic;

  double lower_bound() const;
  double upper_bound() const;
  double log_likelihood_ratio(const Pentanomial& pairs) const;
  Verdict verdict(const Pentanomial& pairs) const;
};

}  // namespace shahmat
