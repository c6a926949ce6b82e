#pragma once

#include "nn/families/sparse/inputs/structure_rows.h"

namespace shahmat::sparse {

// Finds all of a position's features but those of its moves.
template <bool WithOwners>
class Extractor {
 public:
  SHAHMAT_DEVICE Extractor(const Position& position, FeatureRows& features,
                           uint8_t* owners = nullptr)
      : position_(position),
        features_(features),
        us_(position.mover()),
        occupied_(position.occupied()),
        rows_{features.inputs.data(), owners} {
    survey_.flip = view_of(position);
  }

  SHAHMAT_DEVICE const Survey& extract() {
    add<kBias>(kNoSquare);
    const Reach& ours = survey_.reach[us_] = reach_of(us_, 0);
    const Reach& theirs = survey_.reach[~us_] = reach_of(~us_, 1);
    add_mobility(position_.king(us_), 0, King,
                 ours.by_type[King] & ~position_.pieces(us_) & ~theirs.once);
    add_mobility(position_.king(~us_), 1, King,
                 theirs.by_type[King] & ~position_.pieces(~us_) & ~ours.once);
    survey_.holds = SquareCodes({ours.first_class[0], ours.first_class[1], ours.first_class[2],
                                 ours.twice, theirs.first_class[0], theirs.first_class[1],
                                 theirs.first_class[2], theirs.twice});
    add_pieces();
    add_state();
    rows_ = add_structure(position_, survey_.reach, rows_);
    features_.inputs.resize(rows_.next - features_.inputs.data());
    add_position_outputs();
    return survey_;
  }

 private:
  template <const Table& Which>
  SHAHMAT_DEVICE void add(Square owner, auto... coordinates) {
    rows_.template write<Which>(owner, coordinates...);
  }

  SHAHMAT_DEVICE void add_mobility(Square square, int side, PieceType type, Bitboard squares) {
    add<kMobility>(square, side, type - Knight, Capped{count(squares)});
  }

  template <PieceType Type>
  SHAHMAT_DEVICE void survey_pieces(Color color, int side, Bitboard open, Reach& reach) {
    const Bitboard king_zone = king_attacks(position_.king(~color));
    for (const Square square : Squares{position_.pieces(color, Type)}) {
      const Bitboard attacks = survey_.attacks[square] = attacks_of<Type>(square, occupied_);
      reach.add<Type>(attacks);
      reach.king_attackers += any(attacks & king_zone);
      add_mobility(square, side, Type, attacks & open);
    }
  }

  SHAHMAT_DEVICE Reach reach_of(Color color, int side) {
    const Bitboard pawns = position_.pieces(color, Pawn);
    const Bitboard open =
        ~position_.pieces(color) & ~pawn_attacks(~color, position_.pieces(~color, Pawn));
    Reach reach;
    reach.add<Pawn>(pawn_attacks_west(color, pawns));
    reach.add<Pawn>(pawn_attacks_east(color, pawns));
    for (const Square square : Squares{pawns})
      survey_.attacks[square] = pawn_attacks(color, bit(square));
    survey_pieces<Knight>(color, side, open, reach);
    survey_pieces<Bishop>(color, side, open, reach);
    survey_pieces<Rook>(color, side, open, reach);
    survey_pieces<Queen>(color, side, open, reach);
    const Square king = position_.king(color);
    reach.add<King>(survey_.attacks[king] = king_attacks(king));
    return reach;
  }

  SHAHMAT_DEVICE void add_piece(int side, Square square, int status) {
    const PieceType type = position_.type_at(square);
    add<kSquare>(square, side, type, square ^ survey_.flip);
    add<kStatus>(square, side, type, status);
  }

  SHAHMAT_DEVICE void add_pieces() {
    for (const Square square : Squares{position_.pieces(us_)})
      add_piece(0, square, looked_up<status_of>(survey_.holds[square]));
    for (const Square square : Squares{position_.pieces(~us_)})
      add_piece(1, square, looked_up<status_of>(std::rotl(survey_.holds[square], 4)));
  }

  SHAHMAT_DEVICE void add_position_outputs() {
    const int phase = kHasLaterHeads ? (count(occupied_) - 2) / 5 : 0;
    const int heads =
        phase == 0 ? output_row<kFirstHeads>(0) : output_row<kLaterHeads>(Capped{phase - 1}, 0);
    features_.outputs.resize(kPositionOutputs);
    for (int i = 0; i < kHeadRows; ++i) features_.outputs[i] = static_cast<uint16_t>(heads + i);
    for (int i = 0; i < kMoveUnits; ++i) features_.outputs[kHeadRows + i] = output_row<kContext>(i);
  }

  SHAHMAT_DEVICE void add_state() {
    int rights = 0;
    if (position_.castling_rooks() != 0) {
      for (const Color color : {us_, ~us_}) {
        for (const bool king_side : {true, false})
          rights = 2 * rights + (position_.may_castle(color, king_side) ? 1 : 0);
      }
    }
    add<kCastling>(kNoSquare, rights);
    add<kClock>(kNoSquare, Capped{position_.halfmove_clock() / kClockStep});
  }

  const Position& position_;
  FeatureRows& features_;
  Color us_;
  Bitboard occupied_;
  RowWriter<WithOwners> rows_;
  Survey survey_;
};

}  // namespace shahmat::sparse
