#pragma once

#include "engine/play/thinker.h"

namespace shahmat {

enum class Judgement : uint8_t { None, Inaccuracy, Mistake, Blunder };
std::string_view name_of(Judgement judgement);

struct MoveReview {
  Line best, played;  // the same, if no better move was found
  Judgement judgement = Judgement::None;
};

// The mover's, from 0 to 1.
double expected_score(const Score& score);

// Judges game.moves()[ply] by the chances that it gives away, with the game's next two plies as
// hints. Only nodes limit its searches, and each starts afresh on one thread, so the answer is
// always the same. If `watcher` sets `signals.stop`, the answer means nothing.
MoveReview review_move(const EvaluatorFactory& evaluators, const Game& game, size_t ply,
                       const SearchSignals& signals = {}, const SearchWatcher& watcher = {});

}  // namespace shahmat
