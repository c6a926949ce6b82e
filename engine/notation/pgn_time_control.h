#pragma once

#include <optional>
#include <string_view>

namespace shahmat {

// Reads a TimeControl tag as the standard has it ("40/7200:3600", "180+2"), or with units
// ("15 min. + 10 s. per move"). Infinite for a game with no clock; nothing if not understood.
std::optional<double> seconds_for_forty_moves_in(std::string_view control);

}  // namespace shahmat
