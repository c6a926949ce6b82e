#pragma once

#include <string>

#include "records/game/game_record.h"

namespace shahmat {

// One line of JSON, with its line end: see docs/data.md. Throws InputError as replay() does.
std::string json_line_of(const GameRecord& record);

}  // namespace shahmat
