#pragma once

#include "arena/contest/contest.h"
#include "arena/study/suite_file.h"
#include "base/report/json.h"
#include "base/report/observer.h"

namespace shahmat {

struct Answer {
  std::optional<PlayerMove> chosen{};  // none if the stop came first, or after a fault
  std::string fault{};                 // of an outside engine
};

// Asks `options.players[0]` about each problem afresh. Of the rest it reads the limit, the patience
// and the hardware. Throws InputError for a player that cannot be had.
std::vector<Answer> answer_suite(std::span<const Problem> problems, const ContestOptions& options,
                                 const std::stop_token& stop = {}, const Observer& observer = {});

bool solves(const Answer& answer, const Problem& problem);
// What `suite --json` prints. It counts only the problems that were put.
Json suite_report(std::span<const Problem> problems, std::span<const Answer> answers);

}  // namespace shahmat
