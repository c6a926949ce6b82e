#include <gmock/gmock.h>

#include "base/host/system.h"
#include "engine/board/movegen.h"
#include "engine/notation/move_text.h"
#include "tests/engine/play/uci_client.h"

namespace shahmat {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::EndsWith;
using testing::HasSubstr;
using testing::Not;

const std::string kMateInOne = "position fen 7k/8/6K1/8/8/8/8/R7 w - - 0 1";

std::string answers_to(const std::string& commands) {
  UciClient client;
  client.send(commands);
  return client.finish();
}

size_t count_of(std::string_view word, std::string_view text) {
  return std::ranges::count(split_words(text), word);
}

// After the word's last appearance.
int number_after(std::string_view word, std::string_view text) {
  const auto words = split_words(text);
  return parse_number<int>(*(std::ranges::find(words.rbegin(), words.rend(), word) - 1))
      .value_or(INT32_MIN);
}

TEST(Uci, ListsWhatLichessBotSetsBeforeOpeningANetwork) {
  UciClient client;
  EXPECT_THAT(client.ask("uci", "uciok"),
              AllOf(HasSubstr("option name Move Overhead type spin default 10 "),
                    HasSubstr("option name Hash type spin default 256 "),
                    HasSubstr("option name Threads type spin default 1 "),
                    HasSubstr("option name SyzygyPath type string default <empty>\n")));
  EXPECT_EQ(client.networks_opened, 0);
  const std::string options =
      "setoption name Move Overhead value 100;setoption name Hash value 32;"
      "setoption name threads value 2;ucinewgame;isready";
  for (int game = 0; game < 2; ++game) {
    EXPECT_EQ(client.ask(options, "readyok"), "readyok\n");
    EXPECT_EQ(client.networks_opened, 1);
    client.ask("position startpos;go movetime 1");
  }
  EXPECT_EQ(client.networks_opened, 1);
}

TEST(Uci, HoldsItsMoveUntilTheClientAllowsIt) {
  const std::vector<std::array<std::string, 2>> cases{
      {"position startpos moves d2d4 d7d5;go ponder movetime 1", "ponderhit"},
      {"go ponder wtime 1 btime 1", "stop"},
      {"go ponder nodes 5", "ponderhit"},
      {kMateInOne + ";go infinite;ponderhit", "stop"},
      {"go infinite;setoption name MultiPV value 2;position startpos moves e2e4", "stop"},
      {"go searchmoves e2e4", "stop"}};
  for (const auto& [start, end] : cases) {
    UciClient client;
    std::string said = client.ask(start, " pv ");
    sleep_for_seconds(0.02);
    said += client.ask("isready", "readyok");
    EXPECT_THAT(said, Not(HasSubstr("bestmove"))) << start;
    EXPECT_THAT(client.ask(end), ContainsRegex(" pv .*\nbestmove [a-h]")) << start;
    EXPECT_EQ(client.finish(), "") << start;
  }
}

TEST(Uci, GoesOnWhenHashIsFullAndSaysSoOnce) {
  UciClient client;
  std::string said = client.ask(
      "setoption name Hash value 1;setoption name Threads value 2;go infinite", "Hash is full");
  do {
    said += client.read_until(" pv ");
  } while (number_after("nodes", said) < 40000);
  EXPECT_THAT(said, Not(HasSubstr("bestmove")));
  EXPECT_EQ(count_of("full:", said + client.ask("stop")), 1);
}

TEST(Uci, AnswersAFinishedGameWithNoMove) {
  EXPECT_EQ(answers_to("position fen 6rk/6pp/8/6N1/8/8/8/K7 w - - 0 1 moves g5f7;go ponder wtime "
                       "900 btime 900;stop"),
            "info depth 0 score mate 0\nbestmove (none)\n");
  EXPECT_EQ(answers_to("position fen k7/2Q5/8/8/8/8/8/7K b - - 0 1;go nodes 9"),
            "info depth 0 score cp 0\nbestmove (none)\n");
}

TEST(Uci, OffersAPonderMoveUnlessItEndsTheGame) {
  const std::string pondering = "setoption name Ponder value true;";
  EXPECT_THAT(answers_to(pondering + "go nodes 500"), ContainsRegex("bestmove .... ponder ....\n"));
  EXPECT_THAT(
      answers_to(pondering + "position startpos moves f2f3 e7e5;go nodes 500 searchmoves g2g4"),
      AllOf(HasSubstr("score mate -1 "), EndsWith("pv g2g4 d8h4\nbestmove g2g4\n")));
}

TEST(Uci, NeverPlaysFromTheOldPositionAfterARefusal) {
  EXPECT_THAT(
      answers_to("position startpos;position fen 4k3/8/8/8/8/8/8/R3K3 w KQ - 0 1;go nodes 9"),
      AllOf(HasSubstr("castling field"), EndsWith("bestmove (none)\n")));
  EXPECT_THAT(answers_to("position startpos moves e2e5;go nodes 9"), EndsWith("bestmove (none)\n"));
  EXPECT_THAT(answers_to("position startpos" + std::string(1 << 20, ' ') + ";go nodes 9"),
              AllOf(HasSubstr("at most"), EndsWith("bestmove (none)\n")));
}

TEST(Uci, DropsIllegalSearchMoves) {
  EXPECT_THAT(answers_to("go nodes 99;go nodes 20 searchmoves e2e5 h2h3"),
              EndsWith("bestmove h2h3\n"));
  for (const std::string move : {"e2e5", "0000"})
    EXPECT_THAT(answers_to("go nodes 20 searchmoves " + move), ContainsRegex("bestmove [a-h]"));
}

TEST(Uci, Chess960ChangesNotationAndNeverLegality) {
  for (const std::string mode : {"true", "false"}) {
    const std::string setup = "setoption name UCI_Chess960 value " + mode + ";position fen ";
    EXPECT_THAT(answers_to(setup + "4k3/8/8/8/8/8/8/rRK5 w B - 0 1;go perft 1"),
                EndsWith("Nodes searched: 5\n"));
    EXPECT_THAT(answers_to(setup + "4k3/8/8/8/8/8/8/4K2R w K - 0 1;go nodes 5 searchmoves e1g1"),
                EndsWith(mode == "true" ? "bestmove e1h1\n" : "bestmove e1g1\n"));
    EXPECT_THAT(answers_to(setup + "4k3/8/8/8/8/8/8/5K1R w H - 0 1;go perft 1"),
                AllOf(HasSubstr("f1g1: 1\n"), HasSubstr("f1h1: 1\n"), EndsWith("searched: 14\n")));
    // The king has stayed on g1, and the rook stands on f1.
    EXPECT_THAT(answers_to(setup + "4k3/8/8/8/8/8/8/6KR w H - 0 1 moves g1h1 e8e7;go perft 1"),
                AllOf(HasSubstr("f1f8: 1\n"), HasSubstr("g1h2: 1\n")));
  }
}

TEST(Uci, PlaysOnInADrawThatCouldBeClaimed) {
  EXPECT_THAT(
      answers_to("position startpos moves b1c3 b8c6 c3b1 c6b8 b1c3 b8c6 c3b1 c6b8;go nodes 50"),
      AllOf(HasSubstr(" nodes 50 "), ContainsRegex("bestmove [a-h]")));
  for (const std::string clock : {"99", "120"}) {
    EXPECT_THAT(answers_to("position fen 7k/8/6K1/8/8/8/8/R7 w - - " + clock + " 90;go nodes 500"),
                AllOf(HasSubstr("score mate 1 "), EndsWith("bestmove a1a8\n")));
  }
}

TEST(Uci, SeesAForcedRepetitionInAFreshTreeAndAReusedOne) {
  const std::string start = "position fen 6k1/6p1/8/7Q/8/7K/1r6/qr6 w - - 0 1";
  const std::string later = start + " moves h5e8 g8h7 e8h5 h7g8;go nodes 30000";
  for (const std::string& commands :
       {start + ";go nodes 30000", later, concat(start, ";go nodes 30000;", later),
        concat(start, ";go nodes 30000;", start, " moves h5e8 g8h7;go nodes 30000")}) {
    EXPECT_GT(number_after("cp", answers_to(commands)), -50) << commands;
  }
}

TEST(Uci, EndsUnderEveryLimit) {
  for (const char* limit :
       {"nodes 0", "movetime 5", "movetime 0", "wtime 1 btime 1", "btime 50", "depth 2", "depth 0",
        "nodes x", "nodes", "wtime -5 winc 2000", "wtime 40 btime 9000 winc 2000 binc 2000",
        "wtime 300 btime 300 movestogo 1", "mate 2", "mate 0", "mate 99 nodes 500",
        "depth 99 movetime 5", "wtime 9999999 nodes 9", "nodes 99999999999999999999 depth 3"}) {
    EXPECT_THAT(answers_to(concat("go ", limit)),
                AllOf(HasSubstr(" score cp "), ContainsRegex("bestmove [a-h]")))
        << limit;
  }
  EXPECT_EQ(number_after("depth", answers_to("go depth 7")), 7);
  EXPECT_THAT(answers_to("go perft 14;quit"), EndsWith("perft was stopped\n"));
}

TEST(Uci, ScoresOnlyTheMovesThatItHasSearched) {
  const std::string said = answers_to(
      "setoption name multipv value 500;setoption name UCI_ShowWDL value true;"
      "setoption name VerboseMoveStats value true;go nodes 5");
  const auto lines = split_lines(trim(said));
  ASSERT_GE(lines.size(), 26);
  const auto last = std::span(lines).last(26);
  for (int i = 0; i < 4; ++i) {
    EXPECT_THAT(std::string(last[i]),
                ContainsRegex(concat("^info depth 1 .* multipv ", i + 1,
                                     " score cp 0 wdl 0 1000 0 nodes 5 .* pv [a-h]")));
  }
  for (int i = 0; i < 20; ++i) {
    EXPECT_THAT(std::string(last[4 + i]),
                ContainsRegex(i < 16 ? R"(^info string .... N: 0 \(P: 5.00%\) \(U: [0-9.]+\)$)"
                                     : R"(^info string .... N: 1 \(P: 5.00%\) \(Q: .*\(S: )"));
  }
  EXPECT_THAT(std::string(last[24]), testing::StartsWith("info string node N: 5 "));
  EXPECT_THAT(
      answers_to("setoption name MultiPV value 3;go nodes 1"),
      ContainsRegex("^info depth 0 score cp 0\ninfo [^\n]* multipv 1 nodes 1 [^\n]*\nbest"));
}

TEST(Uci, SaysWhatItCannotUse) {
  EXPECT_EQ(answers_to("setoption name Network value my  net;go nodes 5"),
            "info string ERROR no network my  net\nbestmove (none)\n");
  EXPECT_EQ(answers_to("e2e4;;stop;setoption name Hash value 0;setoption name Contempt value 0"),
            "info string ignored the command 'e2e4'\n"
            "info string ERROR Hash must be from 1 to 16000, not '0'\n"
            "info string ignored the option 'Contempt'\n");
}

// Sent without waiting for answers, as En Croissant does.
TEST(Uci, AnswersEachGoOnceAndForItsOwnPosition) {
  constexpr std::array kGos{"go infinite", "go nodes 300", "go ponder movetime 2", "go movetime 1",
                            "go wtime 70 btime 70"};
  constexpr std::array kOthers{"stop",
                               "ponderhit",
                               "isready",
                               "ucinewgame",
                               "debug on",
                               "setoption name Threads value 3",
                               "setoption name Threads value 1"};
  Random random(1);
  UciClient client;
  client.send("setoption name Hash value 1");
  std::vector<Game> asked;
  for (int i = 0; i < 150; ++i) {
    asked.push_back(random_game(i / 10, i % 10));
    client.send(concat("position ", to_game_line(asked.back(), true), ';',
                       kGos[random.below(kGos.size())], ';',
                       kOthers[random.below(kOthers.size())]));
    if (random.chance(0.3)) sleep_for_seconds(0.003);
  }
  const std::string said = client.finish();
  ASSERT_EQ(count_of("bestmove", said), asked.size());
  auto game = asked.begin();
  for (const std::string_view line : split_lines(said)) {
    if (!line.starts_with("bestmove")) continue;
    EXPECT_TRUE(find_uci_move((game++)->position(), split_words(line)[1])) << line;
  }
}

}  // namespace
}  // namespace shahmat
