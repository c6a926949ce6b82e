#include "records/pgn/pgn_games.h"

#include "engine/notation/pgn.h"

namespace shahmat {
namespace {

Ending ending_with(Result result, const PgnGame& entry) {
  const Ending by_the_rules = entry.game.ending();
  if (by_the_rules != Ending::None && entry.game.result() == result) return by_the_rules;
  const std::string how = lower_case(tag_value(entry.tags, "Termination"));
  for (const char* word : {"time", "forfeit", "abandon", "infraction"}) {
    if (how.find(word) != std::string::npos) return Ending::Forfeit;
  }
  return result == Result::Draw || how == "adjudication" ? Ending::Adjudication
                                                         : Ending::Resignation;
}

// What tells a game from another with the same moves. Tags that databases add, such as ECO, do not.
uint64_t occasion_of(const PgnGame& entry) {
  uint64_t hash = derive_seed(entry.game.start().halfmove_clock(),
                              entry.result ? 2 + value_for(White, *entry.result) : 0);
  for (const std::string_view name : {"Event", "Site", "Date", "Round", "White", "Black", "Time",
                                      "UTCDate", "UTCTime", "GameStartTime", "Link", "GameId"}) {
    const std::string_view value = tag_value(entry.tags, name);
    hash = hash_text("\n", hash_text(says_unknown(value) ? "" : value, hash));
  }
  return hash;
}

}  // namespace

GameRecord record_of(const PgnGame& entry) {
  const Game& game = entry.game;
  GameRecord record;
  // From its content, so that a game that comes twice is known for the same.
  record.id = {game.start().key(), occasion_of(entry)};
  record.start = game.start();
  record.from_zero = false;
  if (entry.result) {
    record.result = *entry.result;
    record.ending = ending_with(*entry.result, entry);
  }
  record.moves.reserve(game.moves().size());
  for (const Move move : game.moves()) {
    record.moves.push_back({.move = move, .train = true});
    record.id.stream = derive_seed(record.id.stream, move.bits());
  }
  return record;
}

std::string pgn_of(const GameRecord& record) {
  Game game(record.start);
  for (const MoveRecord& entry : record.moves) game.play(entry.move);
  return to_pgn(game,
                {{"Event", "?"},
                 {"Site", "?"},
                 {"Date", "????.??.??"},
                 {"Round", "?"},
                 {"White", "?"},
                 {"Black", "?"},
                 {"GameId", to_text(record.id)}},
                record.known_result(), record.start.needs_chess960(),
                record.known_result() ? name_of(record.ending) : "");
}

}  // namespace shahmat
