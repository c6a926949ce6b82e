#pragma once

#include "arena/contest/tally.h"

namespace shahmat::cli {

std::string match_progress(const MatchTally& tally);
std::string match_text(const MatchTally& tally, const std::array<std::string, 2>& players);

}  // namespace shahmat::cli
