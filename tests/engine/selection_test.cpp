#include "engine/search/selection.h"

#include <gtest/gtest.h>

#include "engine/search/back_up.h"

namespace shahmat {
namespace {

// A move that has had these results, `each` times each, one at a time.
Node after(std::initializer_list<float> values, int each, const SearchOptions& options) {
  Node node;
  for (const float value : values) {
    for (int i = 0; i < each; ++i) add_to(node, {.visits = 1, .value = value, .count = 1}, options);
  }
  return node;
}

Link link_of(const Node& node, const SearchOptions& options) {
  Link link{};
  show_in(link, node, options);
  return link;
}

TEST(Selection, FavoursAMoveWhoseResultsRiseAndDoesNotPunishOneWhoseResultsFall) {
  const SearchOptions options = SearchOptions::adaptive();
  const Node rising = after({-0.4F, 0.4F}, 100, options);
  const Node falling = after({0.4F, -0.4F}, 100, options);
  EXPECT_NEAR(rising.value, 0, 1e-5);
  EXPECT_GT(link_of(rising, options).value, 0.1);
  EXPECT_LT(link_of(rising, options).value, 0.4 * Adaptation().momentum);
  EXPECT_NEAR(link_of(falling, options).value, 0, 1e-5);
  EXPECT_NEAR(link_of(after({0.3F}, 200, options), options).value, 0.3, 1e-5);
  // What is backed up owes nothing to it.
  EXPECT_NEAR(link_of(rising, options).sure_value, link_of(falling, options).sure_value, 1e-5);
  EXPECT_NEAR(link_of(after({-0.4F, 0.4F}, 100, {}), {}).value, 0, 1e-5);
}

TEST(Selection, GivesAProofNoMomentum) {
  const SearchOptions options = SearchOptions::adaptive();
  Node node = after({0.8F}, 10, options);
  node.prove(Proof::Draw, 0);
  EXPECT_EQ(link_of(node, options).value, 0);
}

TEST(Selection, KeepsTheRecentValueAmongTheResultsOfABatch) {
  const SearchOptions options = SearchOptions::adaptive();
  Node node = after({-0.5F}, 8, options);
  add_to(node, {.visits = 400, .value = 200, .count = 400}, options);
  EXPECT_NEAR(node.recent, 0.5, 1e-5);
}

TEST(Selection, WidensOnlyLargeNodes) {
  const Tree tree(1 << 16);
  SearchOptions wide = SearchOptions::adaptive(), narrow = wide;
  wide.adaptation = Adaptation{.widening = 0.5F};
  narrow.adaptation = Adaptation{.widening = 0};
  const auto ratio = [&](uint32_t visits) {
    const Node node{.visits = visits};
    return exploration_of(tree, node, wide) / exploration_of(tree, node, narrow);
  };
  EXPECT_NEAR(ratio(10), 1, 1e-3);
  EXPECT_NEAR(ratio(256), 1, 1e-3);
  EXPECT_NEAR(ratio(256 * 16), 4, 1e-2);
}

// Or a worse move's share of the visits would not vanish as the tree grows.
TEST(Selection, ExploresMoreSlowlyThanAMovesVisitsGrow) {
  const Adaptation constants;
  EXPECT_LT(constants.parent_power + constants.widening, constants.child_power);
}

TEST(Selection, HoldsLessOfAWellSearchedMoveAgainstItsPosition) {
  SearchOptions options = SearchOptions::adaptive();
  options.minimax_share = 0.5F;
  options.adaptation = Adaptation{.minimax_growth = 0.05F};
  const std::array<Link, 1> siblings{{{0.2F, 0.2F, 0, 0}}};
  const auto shifted = [&](uint32_t visits) {
    Results results{.value = -0.2F, .count = 1};
    minimax_shift(siblings, {.value = -0.2F, .visits = visits}, options, results);
    return results.value;
  };
  EXPECT_NEAR(shifted(1), -0.2 + 0.55 * 0.4, 1e-3);
  EXPECT_NEAR(shifted(1023), 0.2, 1e-3);
}

}  // namespace
}  // namespace shahmat
