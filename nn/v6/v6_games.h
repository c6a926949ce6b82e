#pragma once

#include <string>

#include "base/files.h"
#include "records/game/game_record.h"

// Between our games and Lc0's V6 training records, unpacked.
namespace shahmat {

// A record for each move that has a policy.
std::string encode_v6(const GameRecord& game);

// Whether these first bytes are those of Lc0's training data, of any version.
bool looks_like_lc0_records(std::string_view start);

// A game ends where the next record does not follow from the move played. One with a record that is
// damaged or of another kind is left out; after the others, InputError names the first such record.
void decode_v6(const ByteSource& source, const GameSink& sink);

}  // namespace shahmat
