#pragma once

#include "engine/notation/pgn_reader.h"
#include "records/game/game_record.h"

// Between our game records and PGN.
namespace shahmat {

// Each move played becomes its position's policy target. The tags are not kept.
GameRecord record_of(const PgnGame& entry);

std::string pgn_of(const GameRecord& record);

}  // namespace shahmat
