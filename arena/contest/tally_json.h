#pragma once

#include "arena/contest/tally.h"
#include "base/report/json.h"

namespace shahmat {

const char* name_of(Sprt::Verdict verdict);
const char* name_of(Sprt::Model model);

// What `match --json` prints. An infinite Elo is written as null.
Json match_json(const MatchTally& tally, const std::array<std::string, 2>& players);

}  // namespace shahmat
