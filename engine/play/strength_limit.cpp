#include "engine/play/strength_limit.h"

#include <cmath>

#include "engine/board/movegen.h"

namespace shahmat {
namespace {

struct Level {
  int elo;
  double nodes, temperature, oversight;
};

constexpr auto kLevels = std::to_array<Level>({
    {StrengthLimit::kLeastElo, 1, 0.42, 1},
    {650, 4, 0.2, 0.9},
    {900, 8, 0.2, 0.62},
    {1150, 12, 0.2, 0.33},
    {1400, 19, 0.2, 0.14},
    {1650, 40, 0.2, 0.05},
    {1900, 110, 0.18, 0.022},
    {2150, 280, 0.16, 0.011},
    {2400, 820, 0.14, 0.005},
    {2650, 2700, 0.12, 0.002},
    {StrengthLimit::kMostElo, 10000, 0.1, 0},
});

// Attention is where the last move ended: a piece there is seen twice as surely as one far away.
double nearness_to_the_action(History history, Square square) {
  if (history.size() < 2) return 0;
  const Color enemy = ~history.back().mover();
  const Bitboard arrived =
      history.back().pieces(enemy) & ~history[history.size() - 2].pieces(enemy);
  if (arrived == 0) return 0;
  const int steps = std::max(std::abs(file_of(square) - file_of(lowest(arrived))),
                             std::abs(rank_of(square) - rank_of(lowest(arrived))));
  return std::max(0.0, 0.5 - steps / 8.0);
}

Position without(const Position& position, Bitboard hidden) {
  Position seen;
  for (const Square square : Squares{position.occupied() & ~hidden})
    seen.put(position.color_at(square), position.type_at(square), square);
  PositionState state = position.state();
  state.castling_rooks &= ~hidden;
  state.en_passant = kNoSquare;
  seen.set_state(state);
  return seen;
}

// Pawns are left in sight, since they shape the position, and so is whatever gives check.
Bitboard overlooked_pieces(History history, double oversight, Random& random) {
  const Position& position = history.back();
  const Color mover = position.mover();
  const Bitboard checkers = position.attackers(~mover, position.king(mover), position.occupied());
  Bitboard hidden = 0;
  for (const Square square : Squares{position.pieces(~mover) & ~position.pieces(Pawn) &
                                     ~position.pieces(King) & ~checkers}) {
    const Bitboard left = position.occupied() & ~hidden & ~bit(square);
    const bool shields_its_king = position.attackers(mover, position.king(~mover), left) != 0;
    if (!shields_its_king &&
        random.chance(oversight * (1 - nearness_to_the_action(history, square))))
      hidden |= bit(square);
  }
  return hidden;
}

// A missed capture, a missed threat, or a move into an unseen attack. Any other change of mind
// would only come of thinking itself ahead, and look aimless.
bool bears_on_choice(const Position& position, Bitboard hidden, Move seeing, Move blind) {
  const auto is_attacked = [&](Square square, Move move) {
    const Bitboard occupied = position.occupied() & ~bit(move.from());
    return (position.attackers(~position.mover(), square, occupied) & hidden) != 0;
  };
  return contains(hidden, seeing.to()) || is_attacked(seeing.from(), seeing) ||
         is_attacked(blind.to(), blind);
}

Move drawn_move(const std::vector<Line>& lines, double temperature, Random& random) {
  if (lines[0].stats.proof == Proof::Win) return lines[0].stats.move;
  // Adding Gumbel noise and taking the largest draws in proportion to the weights.
  size_t chosen = 0;
  double largest = -HUGE_VAL;
  for (size_t i = 0; i < lines.size() && lines[i].stats.proof != Proof::Loss; ++i) {
    const double weight = static_cast<double>(lines[i].stats.visits) + lines[i].stats.prior;
    const double drawn = std::log(weight + 1e-12) / temperature + random.gumbel();
    if (drawn > largest) chosen = i;
    largest = std::max(largest, drawn);
  }
  return lines[chosen].stats.move;
}

void put_first(std::vector<Line>& lines, Move move) {
  const auto chosen =
      std::ranges::find(lines, move, [](const Line& line) { return line.stats.move; });
  if (chosen != lines.begin()) lines[0].moves.clear();
  std::rotate(lines.begin(), chosen, chosen + 1);
  if (lines[0].moves.empty()) lines[0].moves = {move};
}

}  // namespace

StrengthLimit StrengthLimit::for_elo(int elo) {
  elo = std::clamp(elo, kLeastElo, kMostElo);
  size_t above = 1;
  while (kLevels[above].elo < elo) ++above;
  const Level& low = kLevels[above - 1];
  const Level& high = kLevels[above];
  const double share = static_cast<double>(elo - low.elo) / (high.elo - low.elo);
  const auto between = [&](double from, double to) { return from * std::pow(to / from, share); };
  return {static_cast<uint64_t>(std::llround(between(low.nodes, high.nodes))),
          between(low.temperature, high.temperature),
          std::lerp(low.oversight, high.oversight, share)};
}

StrengthLimit::Choice StrengthLimit::think(Thinker& thinker, History history, SearchLimits limits,
                                           Random& random, const SearchSignals& signals,
                                           SearchWatcher watcher) const {
  limits.nodes = std::min(limits.nodes, nodes);
  watcher.variations = 1;  // more would spread the visits
  thinker.forget();        // or pondering and analysis would make it stronger
  Analysis analysis = thinker.think(history, limits, signals, watcher);
  const Score best = analysis.best().score;
  Move move = drawn_move(analysis.lines, temperature, random);

  const Bitboard hidden = overlooked_pieces(history, oversight, random);
  if (hidden != 0 && analysis.best().stats.proof != Proof::Win) {
    const Position seen = without(history.back(), hidden);
    limits.seconds -= analysis.seconds;
    if (limits.clock) limits.clock->remaining -= analysis.seconds;
    limits.only.clear();
    for (const Move each : legal_moves(seen)) {
      const auto is_it = [&](const Line& line) { return line.stats.move == each; };
      // It would not aim at a square as empty that holds a piece.
      if (!contains(hidden, each.to()) && std::ranges::any_of(analysis.lines, is_it))
        limits.only.push_back(each);
    }
    if (!limits.only.empty()) {
      thinker.forget();
      const Move blind =
          drawn_move(thinker.think({&seen, 1}, limits, signals).lines, temperature, random);
      if (bears_on_choice(history.back(), hidden, move, blind)) move = blind;
    }
  }
  put_first(analysis.lines, move);
  return {std::move(analysis), best};
}

}  // namespace shahmat
