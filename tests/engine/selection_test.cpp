#include "engine/search/selection.h"

#include <gtest/gtest.h>

namespace shahmat {
namespace {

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

}  // namespace
}  // namespace shahmat
