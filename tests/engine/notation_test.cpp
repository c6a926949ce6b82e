#include "engine/board/movegen.h"
#include "engine/notation/fen.h"
#include "engine/notation/move_text.h"
#include "engine/notation/pgn.h"
#include "engine/notation/pgn_reader.h"
#include "tests/support/property.h"
#include "tests/support/support.h"

namespace shahmat {
namespace {

using testing::HasSubstr;

TEST(Fen, RefusesImpossiblePositionsWithTheReason) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"4k3/8/8/8/8/8/8/R3K3 w KQ - 0 1", "the castling field has 'K'"},
      {"4k3/8/8/8/8/8/8/RR2K3 w AB - 0 1", "two rooks on one side"},
      {"4k3/8/8/8/8/8/8/8 w - - 0 1", "White has 0 kings"},
      {"4k2P/8/8/8/8/8/8/4K3 w - - 0 1", "pawn on the first or last rank"},
      {"4k3/8/8/8/8/8/PPPPPPPP/QQ2K3 w - - 0 1", "more than 8 pawns and promoted pieces"},
      {"4k3/8/8/8/8/8/8/K3R3 w - - 0 1", "Black is in check, but it is White's move"},
      {"8/8/8/8/8/8/8/Kk6 w - - 0 1", "is in check"},
      {"4k3/8/3N4/7B/8/8/8/K3R3 b - - 0 1", "more than two pieces"},
      {"4k3/8/8/8/8/8/8/4K3 w - e6 0 1", "no pawn has just passed it"},
      {"4k3/8/8/8/8/8/8/4K4 w - - 0 1", "rank 1 has 9 squares"},
      {"4k3/8/8/8/8/8/4K3 w - - 0 1", "7 ranks"},
      {"4k3/8/8/8/8/8/8/4K2X w - - 0 1", "'X' is not a piece"},
      {"4k3/8/8/8/8/8/8/4K3 x - - 0 1", "side to move"},
      {"4k3/8/8/8/8/8/8/4K3 w - - -1 1", "half-move clock"},
      {"", "4 to 6 fields"}};
  for (const auto& entry : cases)
    EXPECT_THAT(refusal([&] { parse_fen(entry.first); }), HasSubstr(entry.second));
  EXPECT_EQ(legal_moves(parse_fen("4k3/8/8/8/8/8/8/R3K3 w Q - 0 1")).size(), 16);
}

TEST(Fen, NamesAnInnerRookByItsFile) {
  const Position position = parse_fen("rk5r/8/8/8/8/8/8/1K2R2R w Eha - 0 1");
  EXPECT_EQ(to_fen(position), "rk5r/8/8/8/8/8/8/1K2R2R w Ekq - 0 1");
  EXPECT_TRUE(position.needs_chess960());
  EXPECT_FALSE(parse_fen("r3k2r/8/8/8/8/8/8/R3K2R w HAha - 0 1").needs_chess960());
}

TEST(Epd, KeepsEnPassantAndReadsCounters) {
  const std::string fields = "4k3/8/8/1pP5/8/8/8/4K3 w - b6";
  EXPECT_EQ(legal_moves(parse_epd(fields)).size(), 7);
  EXPECT_EQ(to_fen(parse_epd(fields + " hmvc 0; fmvn 30; id \"a;b\";")), fields + " 0 30");
  EXPECT_EQ(to_fen(parse_epd(fields + " c0 \"x; fmvn 9\"; bm c6;")), fields + " 0 1");
  EXPECT_EQ(to_fen(parse_epd(fields + " 0 12 ; a remark")), fields + " 0 12");
}

RC_GTEST_PROP(Fen, IsRefusedOrPlayableAfterAnyEdit, (uint64_t seed)) {
  Random random(seed);
  constexpr std::string_view kLetters = "kqrbnpKQRBNP18/ -wahe36\xFF";
  const std::string whole = to_fen(random_game(seed, 30).position());
  for (int attempt = 0; attempt < 100; ++attempt) {
    std::string fen = whole;
    fen[random.below(fen.size())] = kLetters[random.below(kLetters.size())];
    refusal([&] {
      const Position position = parse_fen(fen);
      for (const Move move : legal_moves(position)) {
        Position next = position;
        next.play(move);
        RC_ASSERT(count(next.pieces(King)) == 2);
        RC_ASSERT(next.attackers(next.mover(), next.king(position.mover()), next.occupied()) ==
                  Bitboard{0});
      }
    });
  }
}

RC_GTEST_PROP(MoveText, ComesBackAsTheSameMove, (uint64_t seed, uint8_t plies)) {
  const Position position = random_game(seed, plies).position();
  for (const Move move : legal_moves(position)) {
    RC_ASSERT(parse_san(position, to_san(position, move)) == move);
    RC_ASSERT(find_uci_move(position, to_uci(move, false)) == move);
    RC_ASSERT(find_uci_move(position, to_uci(move, true)) == move);
  }
}

TEST(San, ReadsWhatPeopleWrite) {
  const Position position = parse_fen("r3k3/1P6/8/3pP3/8/2N3N1/8/R3K2R w KQ d6 0 1");
  const std::vector<std::pair<std::string, std::string>> cases{
      {"0-0", "O-O"},         {"e1c1", "O-O-O"},  {"b8Q", "b8=Q+"},
      {"bxa8=N!?", "bxa8=N"}, {"Nc3-e4", "Nce4"}, {"exd6e.p.", "exd6"}};
  for (const auto& [written, proper] : cases)
    EXPECT_EQ(to_san(position, parse_san(position, written)), proper);
  EXPECT_THAT(refusal([&] { parse_san(position, "Ne4"); }), HasSubstr("ambiguous"));
  EXPECT_THAT(refusal([&] { parse_san(position, "b8"); }), HasSubstr("not a legal move"));
}

RC_GTEST_PROP(Pgn, ComesBackAsTheSameGame, (uint64_t seed, uint8_t plies)) {
  const Game game = random_game(seed, plies);
  const auto read = parse_pgn(
      to_pgn(game, {{"White", "a \"b\"] \\\n[FEN \"x\"]"}}, Result::Draw, seed % 2 == 1, "} 1. e4"),
      kIgnore);
  RC_ASSERT(read.size() == size_t{1});
  RC_ASSERT(to_game_line(read[0], true) == to_game_line(game, true));
}

TEST(Pgn, FollowsTheMainLine) {
  const auto games =
      parse_pgn("1.e4 {a (} e5 (1...c5 (1...e6) 2.c3) 2.Nf3$1 ; Nc6\n2...d6 1-0 1. d4 *", kIgnore);
  ASSERT_EQ(games.size(), 2);
  EXPECT_EQ(games[0].position().key(),
            game_of("startpos moves e2e4 e7e5 g1f3 d7d6").position().key());
}

TEST(Pgn, ReadsOtherProgramsFiles) {
  REQUIRE_DATA("pgn");
  std::vector<std::string> notes;
  const auto read = [&](const char* name) {
    return parse_pgn(read_text_file(data_path("pgn") / name, 1 << 20),
                     [&](const std::string& note) { notes.push_back(note); });
  };
  EXPECT_EQ(read("kasparov-deep-blue-1997.pgn").size(), 6);
  EXPECT_EQ(read("molinari-bordais-1979.pgn").at(0).ending(), Ending::Checkmate);
  EXPECT_EQ(read("utf8-bom.pgn").size(), 2);
  EXPECT_FALSE(read("uci-moves.pgn").at(0).moves().empty());
  EXPECT_TRUE(read("cutechess-fischerrandom.pgn").at(0).start().needs_chess960());
  EXPECT_TRUE(read("antichess-programfox.pgn").empty());
  EXPECT_THAT(notes, testing::ElementsAre(HasSubstr("game 1: its variant is 'Antichess'"),
                                          HasSubstr("game 2")));
}

}  // namespace
}  // namespace shahmat
