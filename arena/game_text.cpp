#include "arena/game_text.h"

#include <ctime>
#include <iomanip>

#include "engine/notation/pgn.h"

namespace shahmat {
namespace {

std::string comment_for(const PlayedGame::Turn& turn) {
  std::string time = with_decimals(turn.seconds, 3) + 's';
  const std::optional<Score>& score = turn.chosen.score;
  if (!score) return time;
  const int number = score->mate != 0 ? score->mate : score->centipawns;
  // A mate is given in plies, this move included.
  const std::string size = score->mate != 0 ? concat('M', number > 0 ? 2 * number - 1 : -2 * number)
                                            : with_decimals(std::abs(number) / 100.0, 2);
  return concat(number < 0 ? '-' : '+', size, '/', turn.chosen.depth, ' ', time);
}

const char* termination_of(const PlayedGame& played) {
  if (played.flag_fell) return "time forfeit";
  const Ending ending = played.outcome.ending;
  if (ending == Ending::Forfeit) return "rules infraction";
  return ending == Ending::Adjudication || ending == Ending::LengthLimit ? "adjudication"
                                                                         : "normal";
}

std::string today() {
  const std::time_t now = std::time(nullptr);
  std::tm date{};
  return concat(std::put_time(localtime_r(&now, &date), "%Y.%m.%d"));
}

}  // namespace

std::string match_game_text(const PlayedGame& played, int round,
                            std::span<const Entrant> entrants) {
  const GameOutcome& outcome = played.outcome;
  const Entrant& white = entrants[outcome.first_player == White ? 0 : 1];
  const Entrant& black = entrants[outcome.first_player == White ? 1 : 0];
  PgnTags tags{{"Event", "Shahmat match"}, {"Site", "?"},         {"Date", today()},
               {"Round", concat(round)},   {"White", white.name}, {"Black", black.name}};
  const auto control_of = [](const Entrant& entrant) {
    return entrant.limit.clock ? entrant.limit.clock->text() : "-";
  };
  if (control_of(white) == control_of(black)) {
    tags.emplace_back("TimeControl", control_of(white));
  } else {
    tags.emplace_back("WhiteTimeControl", control_of(white));
    tags.emplace_back("BlackTimeControl", control_of(black));
  }
  tags.emplace_back("Termination", termination_of(played));

  std::vector<std::string> comments(played.game.moves().size() - played.turns.size(), "book");
  for (const PlayedGame::Turn& turn : played.turns) comments.push_back(comment_for(turn));
  return to_pgn(played.game, tags, outcome.result, played.chess960,
                outcome.reason.empty() ? name_of(outcome.ending) : outcome.reason, comments);
}

}  // namespace shahmat
