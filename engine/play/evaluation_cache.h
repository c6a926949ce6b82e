#pragma once

#include "engine/search/evaluation_cache.h"

namespace shahmat {

// Asks `evaluator` only for what the cache does not know. The cache must outlive it.
std::unique_ptr<Evaluator> with_cache(std::unique_ptr<Evaluator> evaluator, EvaluationCache& cache);

}  // namespace shahmat
