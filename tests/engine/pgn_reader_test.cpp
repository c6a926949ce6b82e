#include "engine/notation/pgn_reader.h"

#include "engine/notation/fen.h"
#include "engine/notation/move_text.h"
#include "engine/notation/pgn.h"
#include "tests/support/property.h"
#include "tests/support/support.h"

namespace shahmat {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

// Each game's moves, or the note on why it was skipped.
std::vector<std::string> read(ByteSource source) {
  std::vector<std::string> lines;
  const auto keep = [&](const PgnGame& entry) {
    std::string& line = lines.emplace_back();
    for (const Move move : entry.game.moves()) line += (line.empty() ? "" : " ") + to_uci(move);
  };
  read_pgn(std::move(source), {keep, [&](const std::string& note) { lines.push_back(note); }});
  return lines;
}

std::vector<std::string> read(const std::string& text) { return read(prefixed_source(text)); }

std::string repeated(std::string_view part, size_t times) {
  std::string text;
  while (times-- > 0) text += part;
  return text;
}

TEST(PgnReader, ReadsAGameHoweverItIsWritten) {
  for (const char* text : {
           "1. e4 e5 2. Nf3 Nc6 3. Bc4 Bc5 4. O-O *",
           "1.e4 e5 2.Nf3 Nc6 3.Bc4 Bc5 4.0-0",
           "e2-e4 e7-e5 Ng1-f3 Nb8-c6 Bf1-c4 Bf8-c5 0-0 ½-½",
           "e2e4 e7e5 g1f3 b8c6 f1c4 f8c5 e1g1 1-0",
           "\xEF\xBB\xBF[Event \"a]\"]\r\n1. e4! e5?! 2. Nf3 $1 Nc6 +- 3. Bc4 Bc5 4. O-O 1-0\r\n",
           "[A \"b\"]\r\r1. e4 e5\r2. Nf3 Nc6\r\r3. Bc4 Bc5 4. O-O\r",
           "1. e4 { [%clk 0:03:00] } 1... e5 {a\n[Event \"b\"]\n(} 2. Nf3 Nc6 3. Bc4 Bc5 4. O-O *",
           "1. e4 e5 2. Nf3 (2. f4 (2. d4 {)})) Nc6 3. Bc4 Bc5 4. O-O *",
           "1. e4 e5 2. Nf3 Nc6\n% 3. d4\n3. Bc4 ; 3... d6 {\n3. ... Bc5 4. O-O *",
           "1. e4 e5 2. ♘f3 ♞c6 3. ♗c4 3… ♝c5 4. O–O",
       }) {
    EXPECT_THAT(read(text), ElementsAre("e2e4 e7e5 g1f3 b8c6 f1c4 f8c5 e1g1")) << text;
  }
  EXPECT_THAT(read("[FEN \"8/4P3/8/8/8/k7/8/K7 w - -\"] 1. e8Q"), ElementsAre("e7e8q"));
}

TEST(PgnReader, PassesOverAnnotatorsSymbols) {
  for (const std::string symbol : {"D", "N", "RR", "~", "~=", "=/~", "+--", "--+", "->",
                                   "<=", "<=>", "|^", "/\\", "&", "⌓", "⟳", "<br>", "[]", "(.)"}) {
    EXPECT_THAT(read(concat("1. e4 ", symbol, " e5 2. Nf3 ", symbol, " Nc6 -> *")),
                ElementsAre("e2e4 e7e5 g1f3 b8c6"))
        << symbol;
  }
  EXPECT_THAT(read("1. e4~ e5⌓ 2. Nf3!~= *"), ElementsAre("e2e4 e7e5 g1f3"));
}

// For each game, any notes, and then its plies and result.
std::vector<std::string> outcomes(const std::string& text) {
  std::vector<std::string> lines;
  const Notify note = [&](const std::string& line) { lines.push_back(line); };
  const auto keep = [&](const PgnGame& entry) {
    note(concat(entry.game.moves().size(), ' ', result_text(entry.result)));
  };
  read_pgn(prefixed_source(text), {.game = keep, .skipped = note, .mended = note});
  return lines;
}

TEST(PgnReader, TellsTheResultZeroZeroFromCastling) {
  const std::string moves = "1. e4 e5 2. Nf3 Nf6 3. Bc4 Bc5 ";
  const std::string lost_by_both = "[Result \"0-0\"]\n";
  for (const auto& [text, outcome] : std::vector<std::pair<std::string, std::string>>{
           {lost_by_both + moves + "0-0", "6 *"},
           {lost_by_both + moves + "4. 0-0 0-0", "7 *"},
           {lost_by_both + moves + "4. 0-0 0-0 0-0 {both late}", "8 *"},
           {lost_by_both + moves + "4. 0-0", "7 *"},
           {lost_by_both + "0-0", "0 *"},
           {moves + "0-0", "6 *"},
           {"1. e4 0-0", "1 *"},
           {moves + "4. d3 0-0", "8 *"},
           {moves + "4. 0-0 0-0 0-1", "8 0-1"},
           {"[Result \"1 - 0\"]\n" + moves + "4. 0-0 0-0", "8 1-0"},
           {moves + "0:0", "6 *"},
           {moves + "0-0.5", "6 *"},
           {moves + "½-0", "6 *"},
           {moves + "½:½", "6 1/2-1/2"}}) {
    EXPECT_THAT(outcomes(text + "\n\n[Event \"b\"]\n1. d4 *"), ElementsAre(outcome, "1 *")) << text;
  }
}

TEST(PgnReader, TakesAResultThatIsJoinedToTheLastMove) {
  EXPECT_THAT(outcomes("1. e4 e5 2.Ke20-1 1. d41-0 e4 e5 Bc4 Bc5 Nf3 Nf6 O-O1/2-1/2 e4 f5 Qh5+1-0"),
              ElementsAre("3 0-1", "1 1-0", "7 1/2-1/2", "3 1-0"));
}

TEST(PgnReader, LetsTheBoardDecideTheResult) {
  const std::string mate = "1. f3 e5 2. g4 Qh4# ";
  EXPECT_THAT(outcomes(mate + "*"), ElementsAre("4 0-1"));
  EXPECT_THAT(outcomes(mate + "1-0"),
              ElementsAre("line 1: game 1: its result is 0-1 by checkmate, and not 1-0", "4 0-1"));
  EXPECT_THAT(outcomes("[FEN \"k7/8/8/1Q6/8/8/8/K7 w - -\"] Qb6 1-0"),
              ElementsAre(HasSubstr("stalemate"), "1 1/2-1/2"));
  EXPECT_THAT(outcomes("[fen \"k7/8/8/8/8/8/1q6/K7 w - -\"] Kxb2 0-1"),
              ElementsAre(HasSubstr("insufficient_material"), "1 1/2-1/2"));
  // Nobody need claim a repetition.
  EXPECT_THAT(outcomes(repeated("Nf3 Nf6 Ng1 Ng8 ", 2) + "1-0"), ElementsAre("8 1-0"));
  EXPECT_THAT(outcomes("[Result \"1-0\"] e4 0-1"), ElementsAre(HasSubstr("by its tag"), "1 1-0"));
}

TEST(PgnReader, KeepsTheMovesBeforeANullMove) {
  for (const std::string null : {"--", "Z0", "0000", "@@@@", "<>", "--!"}) {
    EXPECT_THAT(
        outcomes("1. e4 e5\n2. " + null + " Nc6 3. Nf3 1-0 1. d4 (1. e4 --) *"),
        ElementsAre("line 2: game 1: kept the 2 plies before its null move", "2 1-0", "1 *"))
        << null;
  }
}

TEST(PgnReader, TellsGamesApartWithoutResultsTagsOrBlankLines) {
  for (const char* text : {"[A \"1\"]\n1. e4\n[A \"2\"]\n1. d4", "1. e4 1-0 1. d4 0-1",
                           "1. e4\n1. d4", "e4\n\nd4", "1. e4 *\xEF\xBB\xBF[A \"2\"]\n1. d4"}) {
    EXPECT_THAT(read(text), ElementsAre("e2e4", "d2d4")) << text;
  }
}

TEST(PgnReader, GivesTagsInUtf8) {
  const auto white = [](const std::string& text) {
    return std::string(tag_value(parse_pgn_games(text, {}).at(0).tags, "White"));
  };
  EXPECT_EQ(white(R"([White "a \"b\" [c] \\"] *)"), R"(a "b" [c] \)");
  EXPECT_EQ(white(R"([White "a "b" c"] *)"), R"(a "b" c)");
  EXPECT_EQ(white("[White \"R\xE9ti\"] *"), "Réti");
  std::string wide = "\xFF\xFE";
  for (const char letter : std::string("[White \"R\xE9ti\"] *")) wide += {letter, '\0'};
  EXPECT_EQ(white(wide), "Réti");
}

TEST(PgnReader, SkipsABadGameWithItsLineAndReasonAndReadsTheNext) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"\n1. e4 e4 2. d4 *", "line 3: skipped game 1: 'e4' is not a legal"},
      {"[Variant \"Atomic\"]\n1. e4 *", "line 1: skipped game 1: its variant is 'Atomic'"},
      {"[FEN \"8/8/8/8/8/8/8/8 w - -\"]\n*", "line 1: skipped game 1: bad FEN"},
      {"1. e4 {never\n\n", "line 2: skipped game 1: a comment is never closed"},
      {"1. e4 (1. d4\n\n", "line 2: skipped game 1: a variation is never closed"},
      {"1. -- e5 *", "it begins with a null move"},
      {"1. e4 " + repeated("(", 501) + repeated(")", 501), "nested past the limit of 500"},
      {repeated("Nf3 Nf6 Ng1 Ng8 ", 5000) + "e4", "longer than the limit of 20000 plies"},
      {repeated("[A \"b\"]", 200), "more than the limit of 200 tags"}};
  for (const auto& [bad, note] : cases) {
    EXPECT_THAT(read("[Event \"a\"]\n" + bad + "\n[Event \"b\"]\n1. d4 {c} *"),
                ElementsAre(HasSubstr(note), "d2d4"));
  }
  EXPECT_THAT(read("1. e4 " + repeated("(", 500) + repeated(")", 500)), ElementsAre("e2e4"));
}

RC_GTEST_PROP(PgnReader, ReadsTheSameInPiecesOfAnySize, (uint64_t seed)) {
  const std::string text =
      repeated("[A \"é\"]\r\n\r\n1. e4 {a\r\n[B \"c\"]} e5 2. Ke3 *\r\ne4 *\r", 30);
  const ByteSource whole = prefixed_source(text);
  Random random(seed);
  RC_ASSERT(read(text) == read([&](char* buffer, size_t size) {
              return whole(buffer, std::min<size_t>(size, 1 + random.below(9)));
            }));
}

TEST(PgnTags, GiveRatingsAndTimes) {
  EXPECT_EQ(lower_rating({{"WhiteElo", "2100"}, {"BlackElo", "1900"}}), 1900);
  EXPECT_EQ(lower_rating({{"WhiteElo", "2100"}, {"BlackElo", "?"}}), std::nullopt);
  const auto seconds = [](const char* text) {
    return seconds_for_forty_moves({{"TimeControl", text}});
  };
  EXPECT_EQ(seconds("180+2"), 260);
  EXPECT_EQ(seconds("40/7200:3600"), 7200);
  for (const char* text : {"-", "inf", "Unlimited", "∞"})
    EXPECT_EQ(seconds(text), INFINITY) << text;
  for (const char* text : {"15 min. + 10 s. per move", "15m+10s", "15'+10\"", "15' + 10''",
                           "15 minutes with 10 seconds increment from move 1"}) {
    EXPECT_EQ(seconds(text), 1300) << text;
  }
  EXPECT_EQ(seconds("90 min/40 moves + 30 min + 30 sec/move"), 6600);
  EXPECT_EQ(seconds("1h 30min"), 5400);
  EXPECT_EQ(seconds("20 moves in 1 hour"), 7200);
  EXPECT_EQ(seconds("3 days per move"), seconds("1/259200"));
  for (const char* text : {"?", "", "rapid", "1:30:00", "15 min + 10", "2 h + 30 s from move 61"})
    EXPECT_EQ(seconds(text), std::nullopt) << text;
}

TEST(PgnTags, KnowOrdinaryChessByItsManyNames) {
  for (const char* name : {"Regular", "Standard Chess", "chess", "orthodox", "From Position", "-"})
    EXPECT_EQ(variant_of({{"Variant", name}}), Variant::Standard) << name;
  for (const char* name : {"Chess 960", "Freestyle Chess", "Fischerandom"})
    EXPECT_EQ(variant_of({{"Variant", name}}), Variant::Chess960) << name;
  for (const char* name : {"Antichess", "Atomic Chess", "Three-check"})
    EXPECT_EQ(variant_of({{"Variant", name}}), Variant::Other) << name;
}

TEST(Fen, IsReadAsPeopleTypeIt) {
  const std::string clean = "r3k2r/8/8/8/8/8/8/R3K2R b Kq - 0 1";
  for (const char* typed :
       {"r3k2r/8/8/8/8/8/8/R3K2R b Kq -", "  r3k2r/8/8/8/8/8/8/R3K2R\tb  Kq - 0 1\r\n",
        "\xEF\xBB\xBF\"r3k2r/8/8/8/8/8/8/R3K2R b Kq - 0 1\"",
        "“r3k2r/8/8/8/8/8/8/R3K2R\u00A0b Kq –”",
        "r3k2r/8/8/8/8/8/8/R3K2R b Kq - bm O-O-O; id \"a; b\";"}) {
    EXPECT_EQ(to_fen(parse_fen(typed)), clean) << typed;
    EXPECT_EQ(to_fen(parse_epd(typed)), clean) << typed;
  }
  EXPECT_EQ(to_fen(parse_epd("4k3/8/8/8/8/8/8/R3K3 w - - hmvc 7; fmvn 30;")),
            "4k3/8/8/8/8/8/8/R3K3 w - - 7 30");
}

}  // namespace
}  // namespace shahmat
