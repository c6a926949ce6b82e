#include "nn/families/pieces/piece_inputs.h"

#include "base/prefetch.h"
#include "nn/families/pieces/tokens.h"

namespace shahmat::pieces {
namespace {

void encode_records(History history, std::span<const Move> moves, void* position, void* records) {
  encode(history.back(), moves, *static_cast<PositionRecord*>(position),
         static_cast<MoveRecord*>(records));
}

void copy_board(History history, std::span<const Move> moves, void* position, void* records) {
  *static_cast<Position*>(position) = history.back();
  std::ranges::copy(moves, static_cast<Move*>(records));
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

const Encoder& board_encoder() {
  static const Encoder own{.name = "boards",
                           .position_bytes = sizeof(Position),
                           .move_bytes = sizeof(Move),
                           .arrays = {},
                           .encode = copy_board,
                           .clock_step = encoder().clock_step};
  return own;
}

void add_relations(const PositionRecord& record, std::vector<uint16_t>& relations) {
  const size_t tokens = record.tokens;
  relations.resize(relations.size() + tokens * tokens);
  uint16_t* row = &relations[relations.size() - tokens * tokens];
  for (size_t i = 0; i < tokens; ++i, row += tokens) {
    std::array<uint16_t, kMaxTokens> all;  // a loop of a fixed length is vectorised
    for (uint32_t j = 0; j < kMaxTokens; ++j) all[j] = relation_of(record, i, j);
    std::copy_n(all.begin(), tokens, row);
  }
}

}  // namespace shahmat::pieces
