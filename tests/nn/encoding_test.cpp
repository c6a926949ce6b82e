#include <set>

#include "engine/board/movegen.h"
#include "engine/board/symmetry.h"
#include "engine/notation/fen.h"
#include "engine/notation/move_text.h"
#include "nn/encoding/lc0_planes.h"
#include "nn/encoding/lc0_policy.h"
#include "nn/families/sparse/inputs/sparse_features.h"
#include "tests/support/property.h"
#include "tests/support/support.h"

namespace shahmat {
namespace {

TEST(Lc0Policy, MatchesLc0sTable) {
  const Position position = parse_fen("8/P3P2P/8/2k5/8/8/3PP3/R3K1NR w KQ - 0 1");
  const std::vector<std::pair<std::string, int>> cases{
      {"a1b1", 896},   {"e1a1", 2884},  {"g1f3", 4038},  {"d2d4", 75},    {"a7a8n", 48},
      {"a7a8q", 4464}, {"a7a8r", 4336}, {"a7a8b", 4400}, {"e7e8q", 4468}, {"h7h8b", 4407}};
  for (const auto& [text, output] : cases)
    EXPECT_EQ(policy_output(find_uci_move(position, text), White), output) << text;
  EXPECT_EQ(policy_output(Move(4, 7, Move::kCastling), White), 1028);
  EXPECT_EQ(policy_output(Move(52, 36, Pawn), Black), 76);
}

RC_GTEST_PROP(Lc0Policy, GivesEachLegalMoveItsOwnOutput, (uint64_t seed, uint8_t plies)) {
  for (const Position& position :
       {random_game(seed, plies).position(), parse_fen("4k3/8/8/8/8/8/8/5K1R w H - 0 1"),
        parse_fen("7k/8/5K2/8/8/8/1p6/N1N5 b - - 0 1")}) {
    std::set<int> outputs;
    for (const Move move : legal_moves(position))
      outputs.insert(policy_output(move, position.mover()));
    RC_ASSERT(outputs.size() == legal_moves(position).size());
    RC_ASSERT(*outputs.rbegin() < 73 * 64);
  }
}

TEST(Lc0Planes, FillHistoryAsFenOnly) {
  const PackedPlanes played = encode_planes(game_of("startpos moves e2e4").history());
  EXPECT_EQ(played.planes[0], 0xFF00);
  EXPECT_EQ(played.planes[13 + 6], rank_mask(6));
  EXPECT_EQ(played.planes[26 + 5], 0);
  EXPECT_EQ(played.planes[108], ~Bitboard{0});

  const PackedPlanes bare =
      encode_planes(game_of("fen 4k3/8/8/1pP5/8/8/8/4K3 w - b6 0 1").history());
  EXPECT_EQ(bare.planes[6], bit(parse_square("b5")));
  EXPECT_EQ(bare.planes[91 + 6], bit(parse_square("b7")));
}

// The status rows, worked out square by square.
RC_GTEST_PROP(SparseFeatures, AgreeWithAPlainCountOfAttackers, (uint64_t seed, uint8_t plies)) {
  const Position position = random_game(seed, plies).position();
  std::multiset<int> expected;
  for (const Square square : Squares{position.occupied()}) {
    const Color owner = position.color_at(square);
    const Bitboard attackers = position.attackers(~owner, square, position.occupied());
    const Bitboard defenders = position.attackers(owner, square, position.occupied());
    int attack = 0;
    for (const Square from : Squares{attackers}) {
      const int kind = std::array{1, 2, 2, 3, 4, 5}[position.type_at(from)];
      attack = attack == 0 ? kind : std::min(attack, kind);
    }
    if (several(attackers)) attack += 5;
    int defence = several(defenders) ? 3 : 2 * count(defenders);
    if ((defenders & position.pieces(Pawn)) != 0) defence = 1;
    const int piece = position.type_at(square) + (owner == position.mover() ? 0 : 6);
    expected.insert(sparse::kStatusRows + piece * sparse::kStatuses + attack * 4 + defence);
  }
  sparse::Features features;
  sparse::extract_features(position, legal_moves(position), features);
  std::multiset<int> found;
  for (const int row : features.inputs) {
    RC_ASSERT(row < sparse::kInputRows);
    if (row >= sparse::kStatusRows && row < sparse::kMobilityRows) found.insert(row);
  }
  RC_ASSERT(found == expected);
  RC_ASSERT(std::ranges::max(features.outputs) < sparse::kOutputRows);
}

std::multiset<int> structure_rows(const Position& position, int first = 0,
                                  int end = sparse::kInputRows) {
  sparse::Features features;
  sparse::extract_features(position, legal_moves(position), features);
  std::multiset<int> rows;
  for (const int row : features.inputs) {
    if (const int own = row - sparse::kStructureRows; own >= first && own < end)
      rows.insert(own - first);
  }
  return rows;
}

TEST(SparseFeatures, SeePassedPawnsPinsAndSafeChecks) {
  using testing::ElementsAre;
  // White's a-pawn is passed and its h-pawn is not. The bishop pins the knight, and both it and the
  // rook can give a safe check.
  const Position position = parse_fen("4k3/6p1/2n5/PB6/8/8/7P/3K1R2 w - -");
  // On the fifth rank, four steps from either king, which counts as two pairs for its own.
  EXPECT_THAT(structure_rows(position, sparse::kPasserRows, sparse::kApproachRows),
              ElementsAre((3 * 6 + 4) * 4 + 2));
  EXPECT_THAT(structure_rows(position, sparse::kPinRows, sparse::kFileRows), ElementsAre(Knight));
  EXPECT_THAT(structure_rows(position, sparse::kCheckRows, sparse::kPressureRows),
              ElementsAre((2 + 4) * 2 * 3 + 2));
}

RC_GTEST_PROP(SparseFeatures, DescribeStructureAlikeInEveryMirror, (uint64_t seed, uint8_t plies)) {
  const Position position = random_game(seed, plies).position();
  RC_ASSERT(structure_rows(colors_swapped(position)) == structure_rows(position));
  if (Symmetry::count_for(position) > 1)
    RC_ASSERT(structure_rows(Symmetry(1)(position)) == structure_rows(position));
}

}  // namespace
}  // namespace shahmat
