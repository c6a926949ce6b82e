#include "arena/book.h"
#include "arena/match.h"
#include "arena/uci_player.h"
#include "base/archive/gzip.h"
#include "base/host/writing.h"
#include "engine/notation/move_text.h"
#include "tests/support/support.h"

namespace shahmat {
namespace {

using testing::HasSubstr;

MatchScore material_against_random(int games, int threads) {
  return run_match(
      [] { return make_search_player(evaluators_from(evaluate_by_material), {.nodes = 200}); },
      [] { return make_random_player(1); },
      {.games = games, .games_at_once = threads, .threads = threads});
}

// An engine that does `on_go` when asked for a move.
UciPlayerOptions scripted_engine(const Scratch& scratch, std::string_view on_go) {
  write_atomically(
      scratch / "engine",
      concat("#!/bin/sh\nwhile read -r word rest; do case $word in\n"
             "uci) echo 'option name Skill Level type spin'; echo uciok;; isready) echo readyok;;\n"
             "go) ",
             on_go, ";; esac; done\n"));
  fs::permissions(scratch / "engine", fs::perms::owner_all);
  return {.command = scratch / "engine",
          .options = {{"skill level", "1"}},
          .limit = {{}, 1},
          .patience_seconds = 1};
}

PlayedGame refereed(std::string_view opening, Player& first, Player& second, Color first_player,
                    const GameRules& rules = {}) {
  Referee referee(game_of(opening), first, second, first_player, rules);
  while (!referee.is_over()) referee.play_turn();
  return referee.played();
}

// Moves at random, and always gives the same score.
class Believer final : public Player {
 public:
  explicit Believer(int centipawns) : centipawns_(centipawns) {}
  PlayerMove choose_move(const Game& game, const Clocks& clocks) override {
    return {make_random_player(1)->choose_move(game, clocks).move, Score{{}, centipawns_}};
  }

 private:
  int centipawns_;
};

TEST(Match, IsWonByTheBetterPlayerAndRepeatsOnAnyThreadCount) {
  const MatchScore score = material_against_random(11, 1);
  EXPECT_EQ(score.games(), 11);
  EXPECT_GT(score.score(), 0.75);
  EXPECT_EQ(score.pairs, material_against_random(11, 3).pairs);
}

TEST(Referee, AdjudicatesOnlyWhatBothPlayersSee) {
  const GameRules rules{.adjudication = {{{500, 3}}, {{10, 2, 8}}, 12}};
  const auto expect = [&](int white_score, int black_score, Result result, Ending ending,
                          size_t plies) {
    Believer white(white_score);
    Believer black(black_score);
    const PlayedGame played = refereed("startpos", white, black, White, rules);
    EXPECT_EQ(std::tuple(played.outcome.result, played.outcome.ending, played.turns.size()),
              std::tuple(result, ending, plies));
  };
  expect(500, -600, Result::WhiteWins, Ending::Adjudication, 6);
  expect(-500, 600, Result::BlackWins, Ending::Adjudication, 6);
  expect(10, 0, Result::Draw, Ending::Adjudication, 14);
  expect(600, 600, Result::Draw, Ending::LengthLimit, 24);
}

TEST(Referee, EndsAGameOnTime) {
  const Scratch scratch;
  UciPlayerOptions slow = scripted_engine(scratch, "sleep 0.02; echo bestmove e1e2");
  slow.limit = {.clock = TimeControl::parse("0.01")};
  const auto result_of = [&](std::string_view opening) {
    const PlayedGame played =
        refereed(opening, *make_uci_player(slow), *make_random_player(1), White);
    EXPECT_THAT(played.outcome.reason, HasSubstr("White ran out of time"));
    return played.outcome.result;
  };
  EXPECT_EQ(result_of("startpos moves e2e4 e7e5"), Result::BlackWins);
  EXPECT_EQ(result_of("fen 4k3/8/8/8/8/8/8/R3K3 w - - 0 1"), Result::Draw);
}

TEST(TimeControl, IsReadAndAddsTimeWhenItIsDue) {
  EXPECT_EQ(TimeControl::parse("1:30+0.5").text(), "90+0.5");
  for (const char* bad : {"", "0", "x", "10+", "0/10", "-1+2", "nan", "1+2+3"})
    EXPECT_THAT(refusal([&] { TimeControl::parse(bad); }), HasSubstr("a time control is")) << bad;
  const TimeControl control = TimeControl::parse("2/10+1");
  Clock clock = control.start();
  control.charge(clock, 3);
  EXPECT_EQ(std::pair(clock.remaining, clock.moves_to_go), std::pair(8.0, 1));
  control.charge(clock, 3);
  EXPECT_EQ(std::pair(clock.remaining, clock.moves_to_go), std::pair(16.0, 2));
}

TEST(UciPlayer, ForfeitsForACrashAHangOrAnIllegalMove) {
  const Scratch scratch;
  const std::vector<std::pair<std::string, std::string>> cases{
      {"exit 1", "ended unexpectedly"},
      {":", "did not answer in time"},
      {"yes info", "did not answer in time"},
      {"echo bestmove a1a1", "illegal answer"}};
  for (const auto& [on_go, reason] : cases) {
    const auto engine = make_uci_player(scripted_engine(scratch, on_go));
    for (const Color color : {White, Black}) {
      const GameOutcome outcome =
          refereed("startpos", *engine, *make_random_player(1), color).outcome;
      EXPECT_EQ(outcome.result, loss_for(color));
      EXPECT_THAT(outcome.reason, HasSubstr(reason));
    }
  }
}

TEST(UciPlayer, IsRefusedBeforeAnyGameIfItCannotPlay) {
  const Scratch scratch;
  UciPlayerOptions options = scripted_engine(scratch, ":");
  options.options = {{"Skil", "1"}};
  EXPECT_THAT(refusal([&] { make_uci_player(options); }), HasSubstr("has no option 'Skil'"));
  options.command = "true";
  EXPECT_THAT(refusal([&] { make_uci_player(options); }), HasSubstr("does not speak UCI"));
  options.command = "no-such-engine";
  EXPECT_THAT(refusal([&] { make_uci_player(options); }), HasSubstr("there is no program"));
}

TEST(Book, ReadsWindowsLineEndsAndRefusesWhatIsNotText) {
  const Scratch scratch;
  const auto read = [&](std::string_view bytes) {
    write_atomically(scratch / "book.pgn", bytes);
    return read_book(scratch / "book.pgn", kIgnore);
  };
  const auto games =
      read("[Result \"*\"]\r\n\r\n1. c4 c5 *\r\n\r\n[Result \"*\"]\r\n\r\n1. c4 c5 *\r\n");
  ASSERT_EQ(games.size(), 2);
  EXPECT_THAT(to_game_line(games[1], false), testing::EndsWith("moves c2c4 c7c5"));
  EXPECT_EQ(read("# mine\r\n\r\n4k3/8/8/1pP5/8/8/8/4K3 w - b6\r\n").at(0).position().en_passant(),
            41);
  EXPECT_EQ(read(gzip("1. e4 e4 *\n1. d4 *")).size(), 1);
  EXPECT_EQ(read("\"4k3/8/8/1pP5/8/8/8/4K3 w - b6\"").size(), 1);
  EXPECT_EQ(read("{1/2/2020} 1. e4 1/2-1/2").size(), 1);
  EXPECT_EQ(read("e4 1/2-1/2").size(), 1);
  EXPECT_THAT(refusal([&] { read("\x1F\x8B\x08\x01"); }), HasSubstr("book.pgn: its gzip data is"));
  EXPECT_THAT(refusal([&] { read("PK\x03\x04"); }), HasSubstr("book.pgn: the archive is"));
  EXPECT_THAT(refusal([&] { read("\n4k3/8/8/8/8/8/8/8 w - -"); }),
              HasSubstr("book.pgn: line 2: bad FEN"));
  EXPECT_THAT(refusal([&] { read(""); }), HasSubstr("no openings"));
}

}  // namespace
}  // namespace shahmat
