#include "engine/play/signature.h"

#include <gtest/gtest.h>

namespace shahmat {
namespace {

// A commit that changes one of these says so.
TEST(Signatures, Hold) {
  const Signatures found = search_signatures();
  EXPECT_EQ(found.adaptive, 600718977);
  EXPECT_EQ(found.plain, 995289259);
  EXPECT_EQ(found.gumbel, 417925029);
  EXPECT_EQ(found.puct_root, 605404312);
}

}  // namespace
}  // namespace shahmat
