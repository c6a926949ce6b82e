#include "selfplay/worker/outside_knowledge.h"

#include "arena/book.h"
#include "base/error.h"

namespace shahmat {

SelfplayOptions with_outside_knowledge(const WorkerOptions& options, const Notify& notify) {
  SelfplayOptions games = options.games;
  if (!options.start_positions.empty()) {
    const auto read = [&] { return read_book(options.start_positions, notify); };
    std::vector<Position> starts;
    for (const Game& opening : naming("selfplay.start_positions", read)) {
      Position& start = starts.emplace_back(opening.position());
      start.set_repetitions(0);
    }
    notify(concat("games start from the ", starts.size(), " positions of ", options.start_positions,
                  ", and so are not from zero"));
    games.start_positions = std::make_shared<const std::vector<Position>>(std::move(starts));
  }
  if (!options.syzygy.empty()) {
    games.tablebase = naming("selfplay.syzygy",
                             [&] { return std::make_shared<const Tablebase>(options.syzygy); });
    notify(concat("games that reach the Syzygy tables, of up to ", games.tablebase->most_pieces(),
                  " pieces, are not from zero"));
  }
  return games;
}

}  // namespace shahmat
