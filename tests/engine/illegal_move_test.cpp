#include "engine/notation/illegal_move.h"

#include <algorithm>

#include "engine/board/movegen.h"
#include "engine/notation/fen.h"
#include "engine/notation/move_text.h"
#include "tests/support/property.h"
#include "tests/support/support.h"

namespace shahmat {
namespace {

struct Case {
  const char *fen, *move, *reason, *culprit;
};

TEST(IllegalMove, SaysWhyAndWho) {
  constexpr const char* kStart = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq -";
  const std::vector<Case> cases{
      {kStart, "", "unreadable", ""},
      {kStart, "e4Q", "unreadable", ""},
      {kStart, "e4e5", "no_piece", ""},
      {kStart, "e7e5", "opponents_piece", ""},
      {kStart, "Nd4", "cannot_reach", ""},
      {kStart, "exd3", "pawn_takes_nothing", ""},
      {kStart, "Bc4", "blocked", "e2"},
      {kStart, "Nd2", "own_piece", "d2"},
      {"4k3/8/8/8/8/4P3/8/4K3 w - -", "e5", "pawn_steps_twice_late", ""},
      {"4k3/8/8/8/8/4n3/4P3/4K3 w - -", "e4", "pawn_blocked", "e3"},
      {"4k3/8/8/3pP3/8/8/8/4K3 w - -", "exd6", "en_passant_passed", "d5"},
      {"4k3/8/8/r2pP2K/8/8/8/8 w - d6", "exd6", "exposes_king", "a5"},
      {"4k3/8/8/8/8/8/8/R3K2R w Q -", "0-0", "castling_right_lost", ""},
      {"4k3/8/8/8/8/8/8/R3K2R w Q -", "e1h1", "castling_right_lost", ""},
      {"4k3/8/8/8/8/8/8/R3K3 w Q -", "e1g1", "castling_without_rook", ""},
      {"4k3/8/8/8/8/8/8/5RK1 w - -", "g1f1", "own_piece", "f1"},
      {"4k3/8/8/8/8/8/8/3K3R w - -", "d1g1", "cannot_reach", ""},
      {"rn2k3/8/8/8/8/8/8/4K3 b q -", "e8c8", "castling_blocked", "b8"},
      {"4r1k1/8/8/8/8/8/8/4K2R w K -", "o-o", "castling_out_of_check", "e8"},
      {"5rk1/8/8/8/8/8/8/4K2R w K -", "e1h1", "castling_through_check", "f8"},
      {"k5r1/8/8/8/8/8/8/4K2R w K -", "e1g1", "castling_into_check", "g8"},
      {"4k3/8/8/8/8/8/8/rRK5 w B -", "O-O-O", "castling_into_check", "a1"},
      {"4k3/8/8/8/8/8/8/r3K3 w - -", "Kf1", "king_into_check", "a1"},
      {"4k3/8/8/8/8/8/7P/r3K3 w - -", "h3", "still_in_check", "a1"},
      {"7k/P7/8/8/8/8/8/4K3 w - -", "a8", "needs_promotion", ""},
      {"4k3/8/8/8/8/8/1P1B4/4K3 w - -", "b2c3", "pawn_takes_nothing", ""},
      {"4k3/8/8/8/8/8/8/1N2KN2 w - -", "nd2", "ambiguous", ""}};
  for (const auto& [fen, move, reason, culprit] : cases) {
    const Verdict verdict = judge_move(parse_fen(fen), move);
    EXPECT_EQ(name_of(verdict.refusal), reason) << move;
    EXPECT_EQ(verdict.culprits, *culprit == 0 ? 0 : bit(parse_square(culprit))) << move;
  }
}

TEST(IllegalMove, KnowsWhatAKingMeansInChess960) {
  const Position position = parse_fen("1r2k2r/pppppppp/8/8/8/8/PPPPPPPP/1R2K2R w HBhb -");
  EXPECT_EQ(to_uci(judge_move(position, "e1c1", true).move, true), "e1b1");
  for (const char* move : {"c1b1", "c1g1", "c1h1"}) {
    EXPECT_EQ(judge_move(parse_fen("4k3/8/8/8/8/8/8/1RK4R w - -"), move, true).refusal,
              Refusal::CastlingRightLost);
  }
}

TEST(IllegalMove, TakesMovesAsPeopleTypeThem) {
  const Position position = parse_fen("4k3/8/8/8/8/2p5/1P1B4/4K1NR w K -");
  for (const auto& [text, uci] : {std::pair{" nf3 ", "g1f3"},
                                  {"bxc3", "b2c3"},
                                  {"Bxc3", "d2c3"},
                                  {"be3", "d2e3"},
                                  {"G1-F3", "g1f3"}}) {
    EXPECT_EQ(to_uci(judge_move(position, text).move), uci) << text;
  }
}

// The reasons are worked out apart from the move generator, and must never contradict it.
RC_GTEST_PROP(IllegalMove, HasAReasonForEveryPairOfSquaresThatIsNoMove,
              (uint64_t seed, uint8_t plies)) {
  const Position position = random_game(seed, plies).position();
  Random random(seed);
  const MoveList moves = legal_moves(position);
  for (const Square from :
       {position.king(position.mover()), moves[random.below(moves.size())].from()}) {
    for (Square to = 0; to < 64; ++to) {
      const std::string text = square_name(from) + square_name(to);
      const Verdict verdict = judge_move(position, text, seed % 2 == 0);
      if (const Move named = find_uci_move(position, text); named != verdict.move) {
        RC_ASSERT(!named && verdict.move.is_castling() && verdict.move.castled_king() == to);
        RC_ASSERT(std::ranges::count(moves, verdict.move) == 1);
      }
      RC_ASSERT((verdict.refusal == Refusal::None) == bool{verdict.move});
      RC_ASSERT((verdict.refusal == Refusal::NeedsPromotion) ==
                bool{find_uci_move(position, text + 'q')});
    }
  }
}

}  // namespace
}  // namespace shahmat
