#include <set>

#include "engine/board/movegen.h"
#include "engine/board/symmetry.h"
#include "engine/notation/fen.h"
#include "engine/notation/move_text.h"
#include "tests/support/property.h"
#include "tests/support/support.h"

namespace shahmat {
namespace {

// From the Chess Programming Wiki's "Perft Results" and, for the last three, "Chess960 Perft
// Results".
TEST(Perft, MatchesPublishedCounts) {
  const std::vector<std::tuple<std::string, int, uint64_t>> cases{
      {"rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq -", 5, 4865609},
      {"r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq -", 4, 4085603},
      {"8/2p5/3p4/KP5r/1R3p1k/8/4P1P1/8 w - -", 5, 674624},
      {"r2q1rk1/pP1p2pp/Q4n2/bbp1p3/Np6/1B3NBn/pPPP1PPP/R3K2R b KQ -", 3, 9467},
      {"rnbq1k1r/pp1Pbppp/2p5/8/2B5/8/PPP1NnPP/RNBQK2R w KQ -", 3, 62379},
      {"r4rk1/1pp1qppp/p1np1n2/2b1p1B1/2B1P1b1/P1NP1N2/1PP1QPPP/R4RK1 w - -", 3, 89890},
      {"bqnb1rkr/pp3ppp/3ppn2/2p5/5P2/P2P4/NPP1P1PP/BQ1BNRKR w HFhf -", 5, 8146062},
      {"2nnrbkr/p1qppppp/8/1ppb4/6PP/3PP3/PPP2P2/BQNNRBKR w HEhe -", 4, 667366},
      {"b1q1rrkb/pppppppp/3nn3/8/P7/1PPP4/4PPPP/BQNNRKRB w GE -", 5, 6417013}};
  for (const auto& [fen, depth, leaves] : cases)
    EXPECT_EQ(perft(parse_fen(fen), depth), leaves) << fen;
  EXPECT_EQ(legal_moves(parse_fen("R6R/3Q4/1Q4Q1/4Q3/2Q4Q/Q4Q2/pp1Q4/kBNN1KB1 w - -")).size(), 218);
}

// SHAHMAT_DEEP_PERFT=1 checks every count, which takes about a quarter of an hour.
TEST(Perft, MatchesTheOutsideSuites) {
  REQUIRE_DATA("perft");
  const uint64_t largest = std::getenv("SHAHMAT_DEEP_PERFT") != nullptr ? UINT64_MAX : 1400000;
  int checked = 0;
  for (const std::string& name : list_names(data_path("perft"))) {
    const std::string text = read_text_file(data_path("perft") / name, 1 << 20);
    Position position;
    for (const std::string_view line : split_lines(text)) {
      if (line.starts_with("epd ")) position = parse_epd(line.substr(4));
      if (!line.starts_with("perft ")) continue;
      const auto words = split_words(line);
      const uint64_t expected = parse_number<uint64_t>(words[2]).value_or(0);
      if (expected > largest) continue;
      ASSERT_EQ(perft(position, parse_number<int>(words[1]).value_or(0)), expected)
          << to_fen(position);
      ++checked;
    }
  }
  EXPECT_GT(checked, 3000);
  RecordProperty("counts", checked);
}

RC_GTEST_PROP(Attacks, OfSlidersReachWhatHasNothingBetween, (uint64_t seed)) {
  Random random(seed);
  Bitboard occupied = random();
  occupied &= random();
  for (Square from = 0; from < 64; ++from) {
    Bitboard open = 0;
    for (Square to = 0; to < 64; ++to) open |= (between(from, to) & occupied) == 0 ? bit(to) : 0;
    RC_ASSERT(rook_attacks(from, occupied) == (open & straights(from)));
    RC_ASSERT(bishop_attacks(from, occupied) == (open & diagonals(from)));
  }
}

TEST(Chess960, HasEveryArrayOnce) {
  std::set<uint64_t> keys;
  for (int number = 0; number < 960; ++number) keys.insert(Position::chess960(number).key());
  EXPECT_EQ(keys.size(), 960);
  EXPECT_EQ(to_fen(Position::chess960(0)),
            "bbqnnrkr/pppppppp/8/8/8/8/PPPPPPPP/BBQNNRKR w KQkq - 0 1");
  EXPECT_EQ(to_fen(Position::chess960(518)),
            "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1");
}

TEST(Chess960, TheKingMayCastleWithoutMoving) {
  EXPECT_EQ(to_fen(game_of("fen 4k3/8/8/8/8/8/8/6KR w H - 0 1 moves g1h1").position()),
            "4k3/8/8/8/8/8/8/5RK1 b - - 1 1");
}

TEST(Chess960, CastlingAndAKingStepAreDifferentMoves) {
  const Position position = parse_fen("4k3/8/8/8/8/8/8/5K1R w H - 0 1");
  EXPECT_EQ(legal_moves(position).size(), 14);
  EXPECT_TRUE(find_uci_move(position, "f1h1").is_castling());
  EXPECT_EQ(find_uci_move(position, "f1g1").kind(), King);
}

TEST(Chess960, ARookThatShieldsItsKingCannotCastle) {
  EXPECT_EQ(legal_moves(parse_fen("4k3/8/8/8/8/8/8/rRK5 w B - 0 1")).size(), 5);
}

TEST(Ending, FollowsTheRules) {
  const std::vector<std::pair<std::string, Ending>> cases{
      {"fen 6rk/6pp/8/6N1/8/8/8/K7 w - - 0 1 moves g5f7", Ending::Checkmate},
      {"fen k7/2Q5/8/8/8/8/8/7K b - - 0 1", Ending::Stalemate},
      {"startpos moves b1c3 b8c6 c3b1 c6b8 b1c3 b8c6 c3b1", Ending::None},
      {"startpos moves b1c3 b8c6 c3b1 c6b8 b1c3 b8c6 c3b1 c6b8", Ending::Repetition},
      {"fen 7k/8/6K1/8/8/8/8/R7 w - - 99 90 moves a1a2", Ending::FiftyMoves},
      {"fen 7k/8/6K1/8/8/8/8/R7 w - - 99 90 moves a1a8", Ending::Checkmate},
      {"fen 7k/8/8/8/8/8/8/KN6 w - -", Ending::InsufficientMaterial},
      {"fen 6bk/8/8/8/8/8/8/KB6 w - -", Ending::InsufficientMaterial},
      {"fen 5b1k/8/8/8/8/8/8/KB6 w - -", Ending::None},
      {"fen 7k/8/8/8/8/8/8/KNN5 w - -", Ending::None}};
  for (const auto& [line, ending] : cases) EXPECT_EQ(game_of(line).ending(), ending) << line;
}

TEST(Repetition, CountsEnPassantOnlyWhereItIsLegal) {
  const std::string shuffle = " moves e2e4 h8g8 h1g1 g8h8 g1h1";
  EXPECT_EQ(game_of("fen 7k/8/8/8/3p4/8/4P3/7K w - - 0 1" + shuffle).position().repetitions(), 0);
  EXPECT_EQ(game_of("fen 7k/8/8/8/3p4/8/4P3/B6K w - - 0 1" + shuffle).position().repetitions(), 1);
}

RC_GTEST_PROP(Position, KeepsTheKeyThatItsFenGives, (uint64_t seed, uint8_t plies)) {
  const Game game = random_game(seed, plies);
  for (const Position& position : game.history()) {
    for (const auto style : {CastlingStyle::XFen, CastlingStyle::Shredder}) {
      RC_ASSERT(parse_fen(to_fen(position, style)).key() == position.key());
    }
    RC_ASSERT(count_legal_moves(position) == std::ssize(legal_moves(position)));
  }
}

RC_GTEST_PROP(Symmetry, MapsLegalMovesToLegalMoves, (uint64_t seed, uint8_t plies)) {
  for (const Position& position :
       {random_game(seed, plies).position(), parse_fen("8/1r6/2k5/8/5N2/8/1Q6/6K1 b - -")}) {
    for (int number = 1; number < Symmetry::count_for(position); ++number) {
      const Symmetry symmetry(number);
      std::set<Move> images;
      for (const Move move : legal_moves(position)) images.insert(symmetry(move));
      const MoveList moves = legal_moves(symmetry(position));
      RC_ASSERT(images == std::set<Move>(moves.begin(), moves.end()));
      RC_ASSERT(symmetry(position).key() != position.key());
    }
  }
}

}  // namespace
}  // namespace shahmat
