#pragma once

#include <stop_token>

#include "base/files.h"
#include "base/report/observer.h"
#include "engine/search/evaluator.h"

namespace shahmat {

struct AnnotationReport {
  uint64_t games = 0, skipped = 0;
  uint64_t unfinished = 0;               // written as they were, after the stop
  std::array<uint64_t, 4> judgements{};  // by Judgement
};

// Writes each game of a PGN file again, with all that it had, and with the review of its main line:
// evaluations, marks and better lines. Without `out` it goes to standard output.
AnnotationReport annotate(const fs::path& path, const std::optional<std::string>& out,
                          const EvaluatorFactory& evaluators, int threads,
                          const std::stop_token& stop = {}, const Observer& observer = {});

}  // namespace shahmat
