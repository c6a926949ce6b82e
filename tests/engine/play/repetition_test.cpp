#include "engine/search/repetition.h"

#include <gmock/gmock.h>

#include "engine/notation/move_text.h"
#include "engine/play/squad.h"
#include "engine/play/thinker.h"
#include "engine/search/search.h"
#include "tests/support/support.h"

namespace shahmat {
namespace {

const std::string kSmothered = "fen 4r2k/6pp/8/3Q2N1/8/q7/5PPP/6K1 w - - 0 1 moves";
const std::string kKnightChecks = " g5f7 h8g8 f7g5 g8h8";
const std::string kQueenDown =
    "fen rnb1kbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1 moves g1f3 g8f6 f3g1";

Analysis think_by_material(const std::string& line, const SearchLimits& limits) {
  return Thinker(evaluators_from(evaluate_by_material), {}).think(game_of(line).history(), limits);
}

TEST(Repetition, AMateMayPassThroughPositionsThatStoodOnce) {
  EXPECT_EQ(think_by_material(kSmothered + kKnightChecks, {.mate = 4}).best().score.mate, 4);
  const Analysis twice = think_by_material(kSmothered + kKnightChecks + kKnightChecks, {.mate = 4});
  EXPECT_EQ(twice.best().score.mate, 0);
}

TEST(Repetition, SavesALostGameOnlyAtTheThirdOccurrence) {
  EXPECT_LT(think_by_material(kQueenDown, {.nodes = 3000}).best().score.centipawns, -200);
  const Line third = think_by_material(kQueenDown + " f6g8 g1f3 g8f6 f3g1", {.nodes = 3000}).best();
  EXPECT_EQ(to_uci(third.stats.move), "f6g8");
  EXPECT_EQ(third.stats.proof, Proof::Draw);
}

TEST(Repetition, ASecondOccurrenceIsSearchedAndTheNetworkToldOfIt) {
  Search search({}, Search::bytes_for(2));
  const auto after_retreat = [&](const std::string& line) {
    const Game game = game_of(line);
    evaluate_by_material(search.start(game.history()));
    search.accept_evaluation();
    return search.simulate(find_uci_move(game.position(), "f6g8"));
  };
  const Leaf* second = after_retreat(kQueenDown);
  ASSERT_NE(second, nullptr);
  EXPECT_EQ(second->position().repetitions(), 1);
  EXPECT_EQ(after_retreat(kQueenDown + " f6g8 g1f3 g8f6 f3g1"), nullptr);
}

TEST(Repetition, SelfPlayCountsAnyRepeatAsADraw) {
  const SelfplayOptions options{.root = RootKind::Puct, .simulations = 400};
  const Game game = game_of(kQueenDown);
  GameRecord record;
  record.start = game.start();
  for (const Move move : game.moves()) record.moves.push_back({.move = move});
  SelfplayGame selfplay(options);
  for (Leaf* leaf = selfplay.take_over(record, Resignation::kNever, 1);
       selfplay.record().moves.size() == 3; leaf = selfplay.resume()) {
    evaluate_by_material(*leaf);
  }
  EXPECT_EQ(selfplay.record().moves[3].value.draw, 1);
}

// Holds every node to the rule, by counting positions. Returns the number of cycles.
int expect_draws_by_the_rule(const Tree& tree, const Node& node, const Game& game, size_t root) {
  const auto occurrences = [&](size_t from) {
    return std::ranges::count(game.history().subspan(from), game.position().key(), &Position::key);
  };
  if (game.moves().size() > root) {
    const bool cycle = occurrences(root + 1) == 2 && occurrences(0) == 2;
    EXPECT_EQ(node.edge_count == 0, cycle || game.ending() != Ending::None)
        << to_game_line(game, false) << ", with the root at ply " << root;
    if (cycle) return 1;
  }
  int cycles = 0;
  for (size_t i = 0; i < node.child_count; ++i) {
    const Node& child = tree[tree.links(node)[i].child];
    EXPECT_EQ(child.edge.move(), node.edges()[i].move());
    Game longer = game;
    longer.play(child.edge.move());
    cycles += expect_draws_by_the_rule(tree, child, longer, root);
    EXPECT_TRUE(node.proof != Proof::Draw || child.proof != Proof::None);
  }
  EXPECT_TRUE(node.proof != Proof::Draw || node.child_count == node.edge_count);
  return cycles;
}

// Returns whether the tree was kept.
bool search_on(SharedTree& tree, Squad& squad, const Game& game) {
  Leaf* root = tree.begin(game.history(), {});
  if (root != nullptr) {
    evaluate_by_material(*root);
    tree.accept_root();
  }
  tree.recycle([] { return false; });
  tree.allow_nodes(3000);
  while (!tree.is_finished()) {
    for (Leaf* leaf : squad.resume().leaves) evaluate_by_material(*leaf);
  }
  squad.resume();
  return root == nullptr;
}

TEST(Repetition, AKeptTreeHoldsTheDrawsThatAFreshOneWould) {
  int kept = 0, cycles = 0;
  for (const char* start :
       {"fen 6k1/6p1/8/7Q/8/7K/1r6/qr6 w - - 0 1", "fen k7/8/8/p1p1p1p1/P1P1P1P1/8/8/K7 w - - 0 1",
        "fen 7k/8/8/p7/P7/8/8/KN6 w - - 0 1"}) {
    for (const size_t batch : {1, 16}) {
      const SearchOptions options = batch == 1 ? SearchOptions::adaptive() : SearchOptions{};
      SharedTree tree(1 << 24, options, batch);
      const auto hindsight = batch == 1 ? std::make_unique<Hindsight>(options) : nullptr;
      Squad squad(tree, std::vector(batch, Excursion(options, nullptr, hindsight.get())), nullptr,
                  [&] { return !tree.is_finished(); });
      for (Game game = game_of(start); game.moves().size() < 9 && game.ending() == Ending::None;) {
        kept += search_on(tree, squad, game) ? 1 : 0;
        const Tree& nodes = tree.tree();
        cycles += expect_draws_by_the_rule(nodes, nodes.root(), game, game.moves().size());
        const std::vector line = variation_after(nodes, best_move_of(nodes, nodes.root()).move, 0);
        const size_t plies = std::min(line.size(), 1 + game.moves().size() % 2);
        for (const Move move : std::span(line).first(plies)) game.play(move);
      }
    }
  }
  EXPECT_GT(kept, 10);
  EXPECT_GT(cycles, 1000);
}

TEST(Repetition, AKeptTreeForgetsThatAWonPositionWasADraw) {
  // Each search sees the knight's checks end in a cycle, which the game then enters.
  Thinker thinker(evaluators_from(evaluate_by_material), {});
  std::string line = kSmothered;
  for (const char* move : {" g5f7", " h8g8", " f7g5", " g8h8"}) {
    thinker.think(game_of(line).history(), {.nodes = 20000});
    line += move;
  }
  const Analysis analysis = thinker.think(game_of(line).history(), {.nodes = 100000, .mate = 4});
  EXPECT_EQ(analysis.best().score.mate, 4);
}

}  // namespace
}  // namespace shahmat
