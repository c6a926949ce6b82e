#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#ifdef __CUDACC__
#include <cuda/std/bit>
#endif

namespace shahmat {

// On a GPU, nvcc silently gets the compiler's own built-in functions wrong.
#ifdef __CUDACC__
namespace bit_counts = cuda::std;
constexpr uint64_t reversed_bytes(uint64_t word) { return cuda::std::byteswap(word); }
#else
namespace bit_counts = std;
constexpr uint64_t reversed_bytes(uint64_t word) { return __builtin_bswap64(word); }
#endif

enum Color : uint8_t { White, Black };
constexpr Color operator~(Color color) { return color == White ? Black : White; }

enum PieceType : uint8_t { Pawn, Knight, Bishop, Rook, Queen, King, NoPiece };
constexpr int kPieceTypes = 6;

// 8 * rank + file: a1 is 0, h1 is 7 and h8 is 63.
using Square = int;
constexpr Square kNoSquare = 64;
constexpr int file_of(Square square) { return square & 7; }
constexpr int rank_of(Square square) { return square >> 3; }
constexpr Square square_at(int file, int rank) { return 8 * rank + file; }
// The rank counted from `color`'s own side of the board.
constexpr int own_rank(Color color, int rank) { return color == White ? rank : 7 - rank; }
constexpr int pawn_step(Color color) { return color == White ? 8 : -8; }

using Bitboard = uint64_t;
constexpr Bitboard kFileA = 0x0101010101010101;
constexpr Bitboard kFileH = kFileA << 7;
constexpr Bitboard kDarkSquares = 0xAA55AA55AA55AA55;
constexpr Bitboard bit(Square square) { return Bitboard{1} << square; }
constexpr Bitboard rank_mask(int rank) { return Bitboard{0xFF} << (8 * rank); }
constexpr bool contains(Bitboard set, Square square) { return ((set >> square) & 1) != 0; }
constexpr bool several(Bitboard set) { return (set & (set - 1)) != 0; }
constexpr int count(Bitboard set) { return bit_counts::popcount(set); }
constexpr Square lowest(Bitboard set) { return bit_counts::countr_zero(set); }
constexpr Square highest(Bitboard set) { return 63 - bit_counts::countl_zero(set); }
constexpr Bitboard shifted(Bitboard set, int step) { return step > 0 ? set << step : set >> -step; }
constexpr Bitboard flip_ranks(Bitboard set) { return reversed_bytes(set); }

// for (Square square : Squares{set})
struct Squares {
  Bitboard set;

  constexpr Squares begin() const { return *this; }
  static constexpr Squares end() { return {0}; }
  constexpr Square operator*() const { return lowest(set); }
  constexpr void operator++() { set &= set - 1; }
  constexpr bool operator==(const Squares&) const = default;
};

}  // namespace shahmat
