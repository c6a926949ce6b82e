#include "engine/board/attacks.h"

#include <span>

#include "engine/board/magic_factors.h"

namespace shahmat::detail {
namespace {

struct Step {
  int file, rank;
};
constexpr std::array<Step, 4> kDiagonal{{{1, 1}, {1, -1}, {-1, 1}, {-1, -1}}};
constexpr std::array<Step, 4> kStraight{{{1, 0}, {-1, 0}, {0, 1}, {0, -1}}};
constexpr std::array<Step, 8> kJumps{
    {{1, 2}, {2, 1}, {2, -1}, {1, -2}, {-1, -2}, {-2, -1}, {-2, 1}, {-1, 2}}};

Bitboard walk(Square from, std::span<const Step> steps, Bitboard occupied) {
  Bitboard reached = 0;
  for (const Step step : steps) {
    int file = file_of(from) + step.file;
    int rank = rank_of(from) + step.rank;
    for (; file >= 0 && file < 8 && rank >= 0 && rank < 8; file += step.file, rank += step.rank) {
      reached |= bit(square_at(file, rank));
      if (contains(occupied, square_at(file, rank))) break;
    }
  }
  return reached;
}

// Fills one square's table, which starts at `next`, and moves `next` past it.
Magic make_magic(Square square, uint64_t factor, Bitboard*& next) {
  const Bitboard edges = rank_mask(0) | rank_mask(7) | kFileA | kFileH;
  const Bitboard blockers = walk(square, kDiagonal, 0) & ~edges;
  const Magic magic{blockers, factor, next, static_cast<unsigned>(64 - count(blockers))};
  Bitboard subset = 0;
  do {
    next[magic.index(subset)] = walk(square, kDiagonal, subset);
    subset = (subset - blockers) & blockers;
  } while (subset != 0);
  next += size_t{1} << count(blockers);
  return magic;
}

}  // namespace

AttackTables::AttackTables() noexcept {
  constexpr Bitboard kFull = ~Bitboard{0};
  for (int place = 0; place < 8; ++place) {
    for (Bitboard inner = 0; inner < 64; ++inner) {
      first_rank[place][inner] = walk(square_at(place, 0), kStraight, inner << 1) & rank_mask(0);
      Bitboard on_file = 0;
      for (const int rank : Squares{inner << 1}) on_file |= bit(square_at(0, rank));
      first_file[place][index_of_file(on_file)] =
          walk(square_at(0, place), kStraight, on_file) & kFileA;
    }
  }
  Bitboard* next = bishop_sets.data();
  for (Square a = 0; a < 64; ++a) {
    bishop[a] = make_magic(a, kBishopFactors[a], next);
    knight[a] = walk(a, kJumps, kFull);
    king[a] = walk(a, kDiagonal, kFull) | walk(a, kStraight, kFull);
    diagonals[a] = walk(a, kDiagonal, 0);
    straights[a] = walk(a, kStraight, 0);
    for (const auto& steps : {kDiagonal, kStraight}) {
      for (const Square b : Squares{walk(a, steps, 0)}) {
        between[a][b] = walk(a, steps, bit(b)) & walk(b, steps, bit(a));
        line[a][b] = (walk(a, steps, 0) & walk(b, steps, 0)) | bit(a) | bit(b);
      }
    }
  }
}

// Built before other files' globals, which may set up positions.
[[gnu::init_priority(200)]] const AttackTables kAttacks;

}  // namespace shahmat::detail
