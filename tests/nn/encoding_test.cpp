#include <set>

#include "engine/board/movegen.h"
#include "engine/notation/fen.h"
#include "engine/notation/move_text.h"
#include "nn/encoding/lc0_planes.h"
#include "nn/encoding/lc0_policy.h"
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

}  // namespace
}  // namespace shahmat
