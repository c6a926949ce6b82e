#pragma once

#include "nn/families/sparse/sparse_family.h"

// The sparse network's facts, sorted by the piece that each tells of. A piece is a token: first the
// enemy king, then the other enemy pieces, then the mover's. docs/networks.md describes the rest.
namespace shahmat::pieces {

constexpr size_t kMaxTokens = 32;

// What a piece is to a move. A link is `token * kRoles + role`, and 0 is none, since no move takes
// the enemy king.
enum Role : uint8_t {
  Victim,
  Mover,
  Holder,  // attacks or guards the destination
  Target,  // will be attacked or guarded from there
  kRoles
};
constexpr size_t kLinks = 10;

// A move has a row for each of its classes, and one for its piece and destination.
constexpr int kMoveRows = sparse::kMoveClasses + kPieceTypes * 64;

// Both begin as the sparse network's records do, so that it can read them.
struct PositionRecord {
  SparseRows sparse;
  std::array<uint32_t, kMaxTokens> attacks;  // a bit for each token that it attacks or guards
  std::array<uint8_t, kMaxTokens> places;    // its square, plus 64 if it is the mover's
  uint16_t tokens;
  // Input rows of the sparse network. Its first, the bias, stands for none.
  std::array<uint16_t, sparse::kRowsOfNoPiece> context;
  std::array<std::array<uint16_t, sparse::kMostRowsOfAPiece>, kMaxTokens> facts;
};

struct MoveRecord {
  sparse::MoveFeatures sparse;
  uint16_t destination;               // its last row, after those of the classes
  std::array<uint8_t, kLinks> links;  // the mover's is the first
};
constexpr size_t kRowsOfAMove = sparse::kClassTables.slots() + 1;

void encode(const Position& position, std::span<const Move> moves, PositionRecord& record,
            MoveRecord* move_records);

const Encoder& encoder();
// Only a Position and its Moves, from which a GPU finds the records by itself.
const Encoder& board_encoder();

// How one token stands to another: where the other is, as the first one's side sees it; whether it
// is an enemy; and which of them attacks the other.
constexpr int kRelations = 15 * 15 * 2 * 4;
constexpr int kAttacksIt = 1, kIsAttackedByIt = 2;

constexpr int relation_of_places(int from, int to) {
  const int ranks = (rank_of(to % 64) - rank_of(from % 64)) * (from >= 64 ? 1 : -1);
  const int files = file_of(to) - file_of(from);
  return (((ranks + 7) * 15 + files + 7) * 2 + (from ^ to) / 64) * 4;
}

constexpr int relation_of(const PositionRecord& record, uint32_t from, uint32_t to) {
  return relation_of_places(record.places[from], record.places[to]) +
         static_cast<int>((record.attacks[from] >> to & 1) * kAttacksIt +
                          (record.attacks[to] >> from & 1) * kIsAttackedByIt);
}

// Appends them as [token][token].
void add_relations(const PositionRecord& record, std::vector<uint16_t>& relations);

}  // namespace shahmat::pieces
