#pragma once

#include "rundir/rating/rating_fit.h"

namespace shahmat {

// The mean of several seeds' ratings. Its interval is Student's across them, so that it covers the
// luck of training too, and never narrower than their own intervals make it.
FittedRating pooled(std::span<const FittedRating> seeds);

// By how much `games` more for one of those would narrow the part of it that is the games' luck.
double narrowing(std::span<const FittedRating> seeds, size_t which, int games);

}  // namespace shahmat
