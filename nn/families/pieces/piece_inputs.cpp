#include "nn/families/pieces/piece_inputs.h"

#include "base/prefetch.h"
#include "engine/board/attacks.h"

namespace shahmat::pieces {
namespace {

// 64 for none, as std::countr_zero gives. The compiler turns that one's loops back into branches.
int first_of(uint64_t set) { return std::popcount(~set & (set - 1)); }

// Bit i of row j becomes bit j of row i, in each half of the rows by itself.
void transpose_halves(std::array<uint64_t, kMaxTokens>& rows) {
  uint64_t mask = 0x0000FFFF0000FFFF;
#pragma GCC unroll 5
  for (size_t step = 16; step > 0; step /= 2) {
    for (size_t block = 0; block < kMaxTokens; block += 2 * step) {
      for (size_t i = block; i < block + step; ++i) {
        const uint64_t moved = (rows[i] >> step ^ rows[i + step]) & mask;
        rows[i + step] ^= moved;
        rows[i] ^= moved << step;
      }
    }
    mask ^= mask << step / 2;
  }
}

// This feeds a GPU, so its loops are of fixed lengths where a branch could not be predicted.
class Tokens {
 public:
  Tokens(const Position& position, const std::array<Bitboard, 64>& attacks, PositionRecord& record)
      : position_(position),
        record_(record),
        us_(position.mover()),
        flip_(sparse::view_of(position)) {
    const Bitboard king = position.pieces(~us_, King);
    record.tokens = number(position.pieces(us_), 64,
                           number(position.pieces(~us_) ^ king, 0, number(king, 0, 0)));
    for (size_t token = 0; token < record.tokens; ++token) {
      holders_[token] = attacks[record.places[token] % 64 ^ flip_];
      record.attacks[token] = tokens_in(holders_[token] & position.occupied());
    }
    transpose_halves(holders_);
  }

  void sort_facts(const sparse::Features& features, std::span<const uint8_t> owners) const {
    std::fill_n(record_.facts.begin(), record_.tokens, decltype(record_.facts)::value_type());
    std::array<uint8_t, kNoSquare + 1> counts{};
    for (size_t i = 0; i < features.inputs.size(); ++i) {
      uint16_t* rows = owners[i] == kNoSquare ? record_.context.data()
                                              : record_.facts[token_at_[owners[i]]].data();
      rows[counts[owners[i]]++] = features.inputs[i];
    }
  }

  // If there are too many, those left out are the pieces that it will guard.
  void link(Move move, Bitboard attacks, MoveRecord& record) const {
    const Square from = move.from();
    const Square to = move.is_castling() ? move.castled_king() : move.to();
    if (move.is_castling()) attacks = king_attacks(to);
    const Square victim = move.is_en_passant() ? to - pawn_step(us_) : to;
    const Bitboard others = position_.occupied() ^ bit(from);
    const PieceType becomes = move.promotion() == NoPiece ? move.piece() : move.promotion();
    record.destination = sparse::kMoveClasses + becomes * 64 + (move.to() ^ flip_);
    record.links[0] = token_at_[from] * kRoles + Mover;
    record.links[1] =
        contains(position_.pieces(~us_), victim) ? token_at_[victim] * kRoles + Victim : 0;
    uint64_t rest = (static_cast<uint32_t>(holders_[to % 32] >> (to & 32)) & ~token_bit_[from]) |
                    uint64_t{tokens_in(attacks & others)} << 32;
    for (size_t i = 2; i < kLinks; ++i, rest &= rest - 1)
      record.links[i] = kLinkOfBit[first_of(rest)];
  }

 private:
  static constexpr auto kLinkOfBit = [] {
    std::array<uint8_t, 2 * kMaxTokens + 1> links{};
    for (size_t i = 0; i < 2 * kMaxTokens; ++i)
      links[i] = i % kMaxTokens * kRoles + (i < kMaxTokens ? Holder : Target);
    return links;
  }();

  // In the order of the squares as the mover sees them, so that a mirrored position has the same
  // tokens. Returns the next number.
  uint16_t number(Bitboard pieces, int side, uint16_t token) {
    Bitboard seen = 0;
    for (const Square square : Squares{pieces}) seen |= bit(square ^ flip_);
    for (const Square place : Squares{seen}) {
      record_.places[token] = place + side;
      token_bit_[place ^ flip_] = 1U << token;
      token_at_[place ^ flip_] = token++;
    }
    return token;
  }

  // No piece attacks more than eight others.
  uint32_t tokens_in(Bitboard squares) const {
    uint32_t tokens = 0;
    for (int i = 0; i < 8; ++i, squares &= squares - 1) tokens |= token_bit_[first_of(squares)];
    return tokens;
  }

  const Position& position_;
  PositionRecord& record_;
  Color us_;
  int flip_;
  std::array<uint8_t, 64> token_at_{};
  std::array<uint32_t, 65> token_bit_{};
  // A bit for each token that attacks a square: the low halves for the first 32 squares.
  std::array<uint64_t, kMaxTokens> holders_{};
};

void encode_records(History history, std::span<const Move> moves, void* position, void* records) {
  encode(history.back(), moves, *static_cast<PositionRecord*>(position),
         static_cast<MoveRecord*>(records));
}

}  // namespace

[[gnu::flatten]] void encode(const Position& position, std::span<const Move> moves,
                             PositionRecord& record, MoveRecord* move_records) {
  // A batch's records do not fit the cache. These arrive while the facts are found.
  prefetch(&record, 256);
  prefetch(&record.sparse.outputs, 128);
  prefetch(&record.attacks, sizeof(record) - offsetof(PositionRecord, attacks));
  prefetch(move_records, moves.size() * sizeof(MoveRecord));
  sparse::Features features;
  sparse::Groundwork groundwork;
  sparse::extract_features(position, moves, features, groundwork);
  record.sparse.assign(features);
  const Tokens tokens(position, groundwork.attacks, record);
  tokens.sort_facts(features, groundwork.owners);
  for (size_t i = 0; i < moves.size(); ++i) {
    move_records[i].sparse = features.moves[i];
    tokens.link(moves[i], groundwork.attacks_after[i], move_records[i]);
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
