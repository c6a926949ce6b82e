#pragma once

#include <algorithm>
#include <array>
#include <bit>

#include "nn/families/sparse/inputs/lookups.h"
#include "nn/families/sparse/inputs/sparse_features.h"

// Who attacks what in a position: the groundwork of both the inputs and the classes of moves.
namespace shahmat::sparse {

// The squares behind any of the set, as White sees them.
constexpr Bitboard behind(Bitboard set) {
  set >>= 8;
  set |= set >> 8;
  set |= set >> 16;
  return set | set >> 32;
}

// As numbers, for the arithmetic of rows and classes.
SHAHMAT_DEVICE int has(Bitboard set, Square square) { return contains(set, square) ? 1 : 0; }
SHAHMAT_DEVICE int any(Bitboard set) { return set != 0 ? 1 : 0; }

// Where the next input row goes, and if anyone asks, its owner.
template <bool WithOwners>
struct RowWriter {
  uint16_t* next;
  uint8_t* next_owner;

  // If the feature set has that table.
  template <const Table& Which>
  SHAHMAT_DEVICE void write([[maybe_unused]] Square owner, auto... coordinates) {
    if constexpr (kInputTables.find(Which).is_listed()) {
      *next++ = static_cast<uint16_t>(row_in<kInputTables, Which>(coordinates...));
      if constexpr (WithOwners) *next_owner++ = static_cast<uint8_t>(owner);
    }
  }
};

template <const Table& Which>
SHAHMAT_DEVICE uint16_t output_row(auto... coordinates) {
  return static_cast<uint16_t>(row_in<kOutputTables, Which>(coordinates...));
}

// Eight bitboards as a byte for each square, bit i coming from bitboard i.
class SquareCodes {
 public:
  SquareCodes() = default;
  SHAHMAT_DEVICE explicit SquareCodes(std::array<Bitboard, 8> rows) {
    // Swapping blocks of 4, 2 and 1 bits transposes every rank at once; rows[f] is then file f.
    Bitboard mask = 0x0F0F0F0F0F0F0F0F;
    SHAHMAT_ALWAYS_UNROLL
    for (int step = 4; step > 0; step /= 2, mask ^= mask << step) {
      for (int i = 0; i < 8; ++i) {
        if ((i & step) != 0) continue;
        const Bitboard moved = ((rows[i] >> step) ^ rows[i + step]) & mask;
        rows[i + step] ^= moved;
        rows[i] ^= moved << step;
      }
    }
    files_ = rows;
  }

  SHAHMAT_DEVICE uint8_t operator[](Square square) const {
    static_assert(std::endian::native == std::endian::little);
    return reinterpret_cast<const uint8_t*>(&files_)[file_of(square) * 8 + rank_of(square)];
  }

 private:
  std::array<Bitboard, 8> files_;
};

// The class of an attacker; 0 stands for none.
constexpr int class_of(PieceType type) { return type <= Knight ? type + 1 : type; }

// The squares that are attacked at least so often.
struct AttackCounts {
  Bitboard once = 0, twice = 0, thrice = 0;

  SHAHMAT_DEVICE void count_in(Bitboard attacks) {
    thrice |= twice & attacks;
    twice |= once & attacks;
    once |= attacks;
  }
};

// What one side's pieces attack.
struct Reach : AttackCounts {
  std::array<Bitboard, kPieceTypes> by_type{};
  // For each square, the bits of its first and of its second attacker's class.
  std::array<Bitboard, 3> first_class{}, second_class{};
  int king_attackers = 0;  // pieces that reach a square beside the enemy king

  // In the order of the classes.
  template <PieceType Type>
  SHAHMAT_DEVICE void add(Bitboard attacks) {
    for (int i = 0; i < 3; ++i) {
      if ((class_of(Type) >> i & 1) == 0) continue;
      first_class[i] |= attacks & ~once;
      second_class[i] |= attacks & once & ~twice;
    }
    by_type[Type] |= attacks;
    count_in(attacks);
  }
};

// One side's hold on a square, in four bits: the first class that attacks it, and 8 if two or
// more pieces do.
constexpr unsigned kTwice = 8;

// The status of a square, from the owner's four bits and, above them, the enemy's.
constexpr uint8_t status_of(unsigned code) {
  const unsigned attacker = std::min(code >> 4 & 7, 5U);
  const unsigned attack = attacker > 0 && (code >> 4 & kTwice) != 0 ? attacker + 5 : attacker;
  const unsigned defender = code & 7;
  const unsigned defence = defender <= 1 ? defender : 2 + (code & kTwice) / kTwice;
  return static_cast<uint8_t>(attack * 4 + defence);
}

struct Survey {
  int flip;                          // turns a square to the mover's view
  std::array<Reach, 2> reach;        // by colour
  std::array<Bitboard, 64> attacks;  // of the piece that stands there
  SquareCodes holds;                 // the mover's four bits, then the other side's
};

}  // namespace shahmat::sparse
