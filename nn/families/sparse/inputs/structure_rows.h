#pragma once

#include <algorithm>
#include <cstdlib>

#include "nn/families/sparse/inputs/sparse_survey.h"

// The input rows that describe pawns, kings, pins and material.
namespace shahmat::sparse {

constexpr Bitboard whole_files(Bitboard set) { return ((set | behind(set)) & 0xFF) * kFileA; }

SHAHMAT_DEVICE int files_apart(Square a, Square b) { return std::abs(file_of(a) - file_of(b)); }
SHAHMAT_DEVICE int distance(Square a, Square b) {
  return std::max(files_apart(a, b), std::abs(rank_of(a) - rank_of(b)));
}

// One side's rows. For Black the board is turned over, so that its pawns too move up.
template <Color Owner, typename Writer>
class SideRows {
 public:
  SHAHMAT_DEVICE SideRows(const Position& position, const Reach& own, const Reach& enemy,
                          Writer rows)
      : position_(position),
        own_(own),
        enemy_(enemy),
        side_(Owner == position.mover() ? 0 : 1),
        pawns_(upright(position.pieces(Owner, Pawn))),
        enemy_pawns_(upright(position.pieces(~Owner, Pawn))),
        king_(lowest(upright(position.pieces(Owner, King)))),
        enemy_king_(lowest(upright(position.pieces(~Owner, King)))),
        rows_(rows) {}

  SHAHMAT_DEVICE Writer write() {
    add_pawns();
    add_pieces();
    add_shelter();
    add_safe_checks();
    add_pressure();
    add_pins();
    add_files();
    return rows_;
  }

 private:
  SHAHMAT_DEVICE static Bitboard upright(Bitboard set) {
    return Owner == White ? set : flip_ranks(set);
  }
  // To that view, or back.
  SHAHMAT_DEVICE static Square turned(Square square) {
    return Owner == White ? square : square ^ 56;
  }

  template <const Table& Which>
  SHAHMAT_DEVICE void add(Square piece, auto... coordinates) {
    rows_.template write<Which>(piece, side_, coordinates...);
  }

  SHAHMAT_DEVICE void add_pawns() {
    const Bitboard opposed = behind(enemy_pawns_);
    const Bitboard doubled = behind(pawns_);
    const Bitboard passed = pawns_ & ~opposed & ~beside(opposed) & ~doubled;
    const Bitboard occupied = upright(position_.occupied());
    const Bitboard hindered = behind(occupied | upright(enemy_.once & ~own_.once));
    const Bitboard accompanied = beside(whole_files(pawns_));
    const Bitboard abreast = beside(pawns_);
    for (const Square square : Squares{pawns_}) {
      const int front = has(opposed, square) + 2 * has(doubled, square) +
                        has(passed, square) * (4 + has(hindered, square));
      const int company = has(accompanied, square) + has(abreast, square);
      add<kPawn>(turned(square), rank_of(square) - 1, front, company, has(occupied, square + 8));
    }
    for (const Square square : Squares{passed}) {
      add<kPasser>(turned(square), rank_of(square) - 1, Capped{distance(enemy_king_, square + 8)},
                   Capped{distance(king_, square + 8) / 2});
    }
  }

  // Where each stands from the enemy king.
  SHAHMAT_DEVICE void add_pieces() {
    const Bitboard pieces = position_.pieces(Owner) & ~position_.pieces(Pawn);
    for (const Square real : Squares{pieces}) {
      const Square square = turned(real);
      const int below = std::max(rank_of(enemy_king_) - rank_of(square) + 2, 0);
      add<kApproach>(real, position_.type_at(real) - Knight, Capped{below},
                     Capped{files_apart(square, enemy_king_)});
    }
  }

  // On the king's file and those beside it, how far ahead each side's first pawn is.
  SHAHMAT_DEVICE void add_shelter() {
    const Bitboard ahead = ~Bitboard{0} << (8 * rank_of(king_));
    const auto first = [&](Bitboard pawns, int file) {
      const Bitboard found = pawns & ahead & (kFileA << file);
      return found == 0 ? 5 : std::min(rank_of(lowest(found)) - rank_of(king_), 4);
    };
    const int own_file = file_of(king_);
    for (int file = std::max(own_file - 1, 0); file <= std::min(own_file + 1, 7); ++file) {
      const int inwards = own_file < 4 ? file - own_file : own_file - file;
      add<kShelter>(turned(king_), inwards + 1, first(pawns_, file), first(enemy_pawns_, file));
    }
  }

  // Where a piece that gives check is taken to be lost: where the enemy has two guards, or one that
  // is cheaper than a queen, or any guard while no second piece of the owner's bears on the square.
  // The idea of sorting checks so is from Stockfish's classical evaluation.
  SHAHMAT_DEVICE Bitboard fatal_squares() const {
    Bitboard fatal = enemy_.twice | (enemy_.once & ~own_.twice);
    for (const PieceType cheap : {Pawn, Knight, Bishop, Rook}) fatal |= enemy_.by_type[cheap];
    return fatal;
  }

  SHAHMAT_DEVICE void add_safe_checks() {
    const Square king = position_.king(~Owner);
    const Bitboard barred = fatal_squares() | position_.pieces(Owner);
    const auto lands_on = [&](PieceType type, Bitboard squares) {
      return any(own_.by_type[type] & squares & ~barred);
    };
    const Bitboard diagonal = bishop_attacks(king, position_.occupied());
    const Bitboard straight = rook_attacks(king, position_.occupied());
    const int checkers = lands_on(Knight, knight_attacks(king)) + 2 * lands_on(Bishop, diagonal) +
                         4 * lands_on(Rook, straight) + 8 * lands_on(Queen, diagonal | straight);
    const Bitboard ring = enemy_.by_type[King];
    const Bitboard flights = ring & ~position_.pieces(~Owner) & ~own_.once;
    add<kSafeChecks>(king, checkers, lands_on(Queen, ring), Capped{count(flights)});
  }

  // A square beside the enemy king is weak if it is attacked and that king is its only guard.
  SHAHMAT_DEVICE void add_pressure() {
    const Bitboard left_to_the_king = enemy_.by_type[King] & ~enemy_.twice;
    add<kPressure>(turned(enemy_king_), Capped{own_.king_attackers},
                   any(position_.pieces(Owner, Queen)),
                   Capped{count(left_to_the_king & own_.once)});
  }

  // Sliders with one piece, of either side, between them and the enemy king or queen.
  SHAHMAT_DEVICE void add_pins() {
    const Bitboard queens = position_.pieces(~Owner, Queen);
    add_pins_to(position_.king(~Owner), 0, position_.pieces(Owner));
    if (queens != 0)
      add_pins_to(lowest(queens), 1, position_.pieces(Owner) & ~position_.pieces(Queen));
  }

  SHAHMAT_DEVICE void add_pins_to(Square target, int is_queen, Bitboard candidates) {
    const Bitboard sliders = candidates & ((diagonals(target) & position_.diagonal_sliders()) |
                                           (straights(target) & position_.straight_sliders()));
    for (const Square square : Squares{sliders}) {
      const Bitboard blockers = between(square, target) & position_.occupied();
      if (blockers == 0 || several(blockers)) continue;
      const int line = is_queen * 3 + position_.type_at(square) - Bishop;
      add<kPin>(square, line, any(blockers & position_.pieces(Owner)),
                position_.type_at(lowest(blockers)));
    }
  }

  SHAHMAT_DEVICE void add_files() {
    const Bitboard own_files = whole_files(pawns_);
    const Bitboard enemy_files = whole_files(enemy_pawns_);
    for (const Square square : Squares{position_.pieces(Owner, Rook)})
      add<kRookFile>(square, has(own_files, square), has(enemy_files, square));
    for (const Square square : Squares{position_.pieces(Owner, Bishop)}) {
      const Bitboard shade = contains(kDarkSquares, square) ? kDarkSquares : ~kDarkSquares;
      add<kBishopShade>(square, Capped{count(position_.pieces(Owner, Pawn) & shade)});
    }
  }

  const Position& position_;
  const Reach& own_;
  const Reach& enemy_;
  int side_;
  Bitboard pawns_, enemy_pawns_;
  Square king_, enemy_king_;
  Writer rows_;
};

SHAHMAT_DEVICE int army_of(const Position& position, Color color) {
  const int minors = count(position.pieces(color, Knight) | position.pieces(color, Bishop));
  const int rooks = std::min(count(position.pieces(color, Rook)), 2);
  return (any(position.pieces(color, Queen)) * 3 + rooks) * 4 + std::min(minors, 3);
}

// A bit for each shade of square.
SHAHMAT_DEVICE int bishops_of(const Position& position, Color color) {
  const Bitboard bishops = position.pieces(color, Bishop);
  return any(bishops & kDarkSquares) + 2 * any(bishops & ~kDarkSquares);
}

// Returns the end of the rows.
template <typename Writer>
SHAHMAT_DEVICE Writer add_structure(const Position& position, const std::array<Reach, 2>& reach,
                                    Writer rows) {
  const Color us = position.mover();
  rows = SideRows<White, Writer>(position, reach[White], reach[Black], rows).write();
  rows = SideRows<Black, Writer>(position, reach[Black], reach[White], rows).write();
  rows.template write<kArmyPair>(kNoSquare, army_of(position, us), army_of(position, ~us));
  rows.template write<kPawnCounts>(kNoSquare, count(position.pieces(us, Pawn)),
                                   count(position.pieces(~us, Pawn)));
  // Which shade is which does not matter, so that the row is the same in every mirror.
  constexpr std::array<uint8_t, 16> kPairing{0, 1, 1, 2, 3, 4, 5, 6, 3, 5, 4, 6, 7, 8, 8, 9};
  rows.template write<kBishopPairing>(
      kNoSquare, kPairing[bishops_of(position, us) * 4 + bishops_of(position, ~us)]);
  return rows;
}

}  // namespace shahmat::sparse
