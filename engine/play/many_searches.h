#pragma once

#include <stop_token>

#include "engine/play/thinker.h"

namespace shahmat {

struct ManySearches {
  SearchLimits limits{};  // of each
  size_t variations = 1;
  int threads = 1;
};

// Enough for a search of so many nodes, with what earlier moves left in its tree.
size_t thinker_bytes_for(uint64_t nodes);

// Searches each position afresh; each must have a legal move. With a limit of nodes alone they go
// side by side and share their batches, and no result depends on the threads. On a clock they go in
// turn, each with all the threads. After a stop the results are worthless.
std::vector<Analysis> search_each(std::span<const History> positions,
                                  const EvaluatorFactory& evaluators, const ManySearches& options,
                                  const std::stop_token& stop = {});

}  // namespace shahmat
