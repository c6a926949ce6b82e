#include "nn/families/pieces/piece_inputs.h"

#include "engine/board/attacks.h"

namespace shahmat::pieces {
namespace {

Bitboard attacks_from(Color color, PieceType type, Square square, Bitboard occupied) {
  switch (type) {
    case Pawn: return pawn_attacks(color, bit(square));
    case Knight: return knight_attacks(square);
    case Bishop: return bishop_attacks(square, occupied);
    case Rook: return rook_attacks(square, occupied);
    case Queen: return attacks_of<Queen>(square, occupied);
    default: return king_attacks(square);
  }
}

class Tokens {
 public:
  // In the order of the squares as the mover sees them, so that a mirrored position has the same.
  Tokens(const Position& position, PositionRecord& record)
      : position_(position),
        record_(record),
        us_(position.mover()),
        flip_(sparse::view_of(position)) {
    record.tokens = 0;
    const Bitboard king = position.pieces(~us_, King);
    for (const Bitboard group : {king, position.pieces(~us_) ^ king, position.pieces(us_)}) {
      Bitboard seen = 0;
      for (const Square square : Squares{group}) seen |= bit(square ^ flip_);
      for (const Square place : Squares{seen}) {
        record.places[record.tokens] = place + (position.color_at(place ^ flip_) == us_ ? 64 : 0);
        token_at_[place ^ flip_] = record.tokens++;
      }
    }
    for (const Square square : Squares{position.occupied()}) {
      const Bitboard attacks = attacks_from(position.color_at(square), position.type_at(square),
                                            square, position.occupied());
      for (const Square held : Squares{attacks}) holders_[held] |= 1U << token_at_[square];
      record.attacks[token_at_[square]] = tokens_in(attacks & position.occupied());
    }
  }

  void sort_facts(const sparse::Features& features, const sparse::Owners& owners) const {
    std::fill_n(record_.facts.begin(), record_.tokens, decltype(record_.facts)::value_type());
    std::array<uint8_t, kNoSquare + 1> counts{};
    for (size_t i = 0; i < features.inputs.size(); ++i) {
      uint16_t* rows = owners[i] == kNoSquare ? record_.context.data()
                                              : record_.facts[token_at_[owners[i]]].data();
      rows[counts[owners[i]]++] = features.inputs[i];
    }
  }

  // If there are too many, those left out are the pieces that it will guard.
  void link(Move move, MoveRecord& record) const {
    const Square from = move.from();
    const Square to = move.is_castling() ? move.castled_king() : move.to();
    const Square victim = move.is_en_passant() ? to - pawn_step(us_) : to;
    const Bitboard others = position_.occupied() ^ bit(from);
    const PieceType becomes = move.promotion() == NoPiece ? move.piece() : move.promotion();
    record.destination = sparse::kMoveClasses + becomes * 64 + (move.to() ^ flip_);
    record.links[0] = token_at_[from] * kRoles + Mover;
    record.links[1] =
        contains(position_.pieces(~us_), victim) ? token_at_[victim] * kRoles + Victim : 0;
    uint64_t rest = (holders_[to] & ~(1U << token_at_[from])) |
                    uint64_t{tokens_in(attacks_from(us_, becomes, to, others) & others)} << 32;
    for (size_t i = 2; i < kLinks; ++i, rest &= rest - 1)
      record.links[i] = kLinkOfBit[std::countr_zero(rest)];
  }

 private:
  static constexpr auto kLinkOfBit = [] {
    std::array<uint8_t, 2 * kMaxTokens + 1> links{};
    for (size_t i = 0; i < 2 * kMaxTokens; ++i)
      links[i] = i % kMaxTokens * kRoles + (i < kMaxTokens ? Holder : Target);
    return links;
  }();

  uint32_t tokens_in(Bitboard squares) const {
    uint32_t tokens = 0;
    for (const Square square : Squares{squares}) tokens |= 1U << token_at_[square];
    return tokens;
  }

  const Position& position_;
  PositionRecord& record_;
  Color us_;
  int flip_;
  std::array<uint8_t, 64> token_at_{};
  std::array<uint32_t, 64> holders_{};  // a bit for each token that attacks the square
};

void encode_records(History history, std::span<const Move> moves, void* position, void* records) {
  encode(history.back(), moves, *static_cast<PositionRecord*>(position),
         static_cast<MoveRecord*>(records));
}

}  // namespace

void encode(const Position& position, std::span<const Move> moves, PositionRecord& record,
            MoveRecord* move_records) {
  sparse::Features features;
  sparse::Owners owners;
  sparse::extract_features(position, moves, features, owners);
  record.sparse.assign(features);
  const Tokens tokens(position, record);
  tokens.sort_facts(features, owners);
  for (size_t i = 0; i < moves.size(); ++i) {
    move_records[i].sparse = features.moves[i];
    tokens.link(moves[i], move_records[i]);
  }
}

const Encoder& encoder() {
  // A new set of the sparse network's needs a new name here, and a Family::upgrade.
  static_assert(sparse::kFeatureSet == "attacks-3");
  static const Encoder own = [] {
    using Array = Encoder::Array;
    Encoder wider = *sparse_family().encoders[0];
    wider.name = "pieces-1";
    wider.position_bytes = sizeof(PositionRecord);
    wider.move_bytes = sizeof(MoveRecord);
    wider.encode = encode_records;
    wider.arrays.insert(
        wider.arrays.end(),
        {{"attacks", Array::OfPosition, Array::Int32, offsetof(PositionRecord, attacks),
          kMaxTokens},
         {"places", Array::OfPosition, Array::Uint8, offsetof(PositionRecord, places), kMaxTokens},
         {"tokens", Array::OfPosition, Array::Int16, offsetof(PositionRecord, tokens)},
         {"context", Array::OfPosition, Array::Int16, offsetof(PositionRecord, context),
          sparse::kRowsOfNoPiece},
         {"facts", Array::OfPosition, Array::Int16, offsetof(PositionRecord, facts),
          kMaxTokens * sparse::kMostRowsOfAPiece},
         {"rows", Array::OfMove, Array::Int16, offsetof(sparse::MoveFeatures, classes),
          kRowsOfAMove},
         {"links", Array::OfMove, Array::Uint8, offsetof(MoveRecord, links), kLinks}});
    return wider;
  }();
  return own;
}

void add_relations(const PositionRecord& record, std::vector<uint16_t>& relations) {
  const size_t tokens = record.tokens;
  relations.resize(relations.size() + tokens * tokens);
  uint16_t* row = &relations[relations.size() - tokens * tokens];
  for (size_t i = 0; i < tokens; ++i, row += tokens) {
    std::array<uint16_t, kMaxTokens> all;  // a loop of a fixed length is vectorised
    for (uint32_t j = 0; j < kMaxTokens; ++j) {
      all[j] = relation_of_places(record.places[i], record.places[j]) +
               (record.attacks[i] >> j & 1) * kAttacksIt +
               (record.attacks[j] >> i & 1) * kIsAttackedByIt;
    }
    std::copy_n(all.begin(), tokens, row);
  }
}

}  // namespace shahmat::pieces
