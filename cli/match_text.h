#pragma once

#include "arena/contest/tally.h"
#include "base/report/json.h"

namespace shahmat::cli {

using Players = std::array<std::string, 2>;

std::string match_progress(const MatchTally& tally);
std::string match_text(const MatchTally& tally, const Players& players);
Json match_json(const MatchTally& tally, const Players& players);

}  // namespace shahmat::cli
