#include "engine/notation/pgn_annotations.h"

#include "engine/board/movegen.h"
#include "engine/notation/pgn.h"
#include "tests/support/property.h"
#include "tests/support/support.h"

namespace shahmat {
namespace {

std::vector<MoveTree> trees_in(const std::string& text) {
  std::vector<MoveTree> trees;
  read_pgn(prefixed_source(text),
           {.game = [&](const PgnGame& game) { trees.push_back(annotated_tree(game)); },
            .skipped = [](const std::string& why) { ADD_FAILURE() << why; },
            .keeps_tokens = true});
  return trees;
}

std::string movetext(const MoveTree& tree) {
  const std::string text = to_pgn(tree, {}, std::nullopt, false);
  return join(split_words(std::string_view(text).substr(text.find("\n\n"))));
}

TEST(PgnAnnotations, AreWrittenAsTheyWereMeant) {
  for (const auto& [given, written] : std::vector<std::pair<std::string, std::string>>{
           {"{a} 1.e4{b}{c}e5 (1...c5 2.Nf3 (2.c3) d6) ({d} 1...e6) 2.Nf3 1-0",
            "{a} 1. e4 {b c} 1... e5 (1... c5 2. Nf3 (2. c3) 2... d6) ({d} 1... e6) 2. Nf3 *"},
           {"1. e4!? $14 e5 (?\?) +- 2. ♘f3± N", "1. e4 $5 $14 e5 $4 $18 2. Nf3 $16 $146 *"},
           {"1. e4 {two\r\n  lines} ; R\xE9ti\n% hidden\n1... {why} e5 [%clk 0:01:00]",
            "1. e4 {two lines Réti} 1... {why} e5 {[%clk 0:01:00]} *"},
           {"{of the file}\n[Event \"x\"]\n1. e4 (1. Ke2 e5 (1... d5)) ({only words}) e5",
            "1. e4 {Ke2 e5 ( 1... d5 ) only words} 1... e5 *"},
           {"1. e4 (1. d4 -- 2. c4) e5 2. -- d5", "1. e4 (1. d4 {-- 2. c4}) 1... e5 {-- d5} *"},
           {"[Result \"0-0\"] 1. e4 e5 0-0 {both forfeit}", "1. e4 e5 {both forfeit} *"},
           {"1. e4 e5 2. f4 1-0 {Black resigns} {early}", "1. e4 e5 2. f4 {Black resigns early} *"},
           {"1. e4 {a} * {adjourned}", "1. e4 {a adjourned} *"},
           {"1. e4 e5 (1... e5 2. Nf3 (2. f4)) *", "1. e4 e5 (1... e5 2. Nf3 (2. f4)) *"},
           {"[Event \"x\"] (1. e4 e5) (1. d4) *", "(1. e4 e5) (1. d4) *"}}) {
    EXPECT_EQ(movetext(trees_in(given).at(0)), written) << given;
  }
}

TEST(PgnAnnotations, StayWithTheirOwnGame) {
  const std::vector<MoveTree> trees = trees_in("1. e4 1-0 {a}\n\n1. d4 (1. c4) *\n\n1. f4 {b}");
  ASSERT_EQ(trees.size(), 3);
  EXPECT_EQ(movetext(trees[1]), "1. d4 (1. c4) *");
  EXPECT_EQ(movetext(trees[2]), "1. f4 {b} *");
}

TEST(PgnAnnotations, PastTheLimitBecomeAComment) {
  std::string text = "1. e4";
  for (size_t i = 0; i < MoveTree::kMaxVariationMoves; ++i) text += " (1. d4)";
  const MoveTree tree = trees_in(text + " (1. c4)").at(0);
  EXPECT_TRUE(tree.is_full());
  EXPECT_EQ(tree[1].notes.comment, "c4");
}

void expect_same(const MoveTree& a, size_t in_a, const MoveTree& b, size_t in_b) {
  RC_ASSERT(a[in_a].move == b[in_b].move);
  RC_ASSERT((in_a == a.end()) == (in_b == b.end()));
  RC_ASSERT(a[in_a].notes.before == b[in_b].notes.before);
  RC_ASSERT(a[in_a].notes.comment == b[in_b].notes.comment);
  RC_ASSERT(a[in_a].notes.glyphs == b[in_b].notes.glyphs);
  RC_ASSERT(a[in_a].children.size() == b[in_b].children.size());
  for (size_t i = 0; i < a[in_a].children.size(); ++i)
    expect_same(a, a[in_a].children[i], b, b[in_b].children[i]);
}

RC_GTEST_PROP(PgnAnnotations, AnyTreeComesBackFromItsText, (uint64_t seed, uint8_t plies)) {
  MoveTree tree(random_game(seed, plies % 8));
  Random random(seed);
  for (int tries = 0; tries < 40; ++tries) {
    const size_t parent = random.below(tree.size());
    const MoveList moves = legal_moves(tree[parent].after);
    if (moves.empty()) continue;
    const Move move = moves[random.below(moves.size())];
    const auto is_same = [&](size_t child) { return tree[child].move == move; };
    if (std::ranges::none_of(tree[parent].children, is_same)) tree.add(parent, move);
  }
  for (size_t node = 0; node < tree.size(); ++node) {
    MoveTree::Notes& notes = tree.notes(node);
    if (random.below(3) == 0) notes.comment = concat("1-0 (", node, "; [Event \"x\"]");
    if (node > 0 && random.below(3) == 0) notes.before = concat("% before ", node);
    if (node > 0 && random.below(3) == 0) notes.glyphs = {2, 16};
  }
  expect_same(tree, 0, trees_in(to_pgn(tree, {}, std::nullopt, false)).at(0), 0);
}

}  // namespace
}  // namespace shahmat
