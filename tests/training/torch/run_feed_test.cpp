#include "training/learner/run_feed.h"

#include "base/host/writing.h"
#include "rundir/workers.h"
#include "tests/support/support.h"

namespace shahmat {
namespace {

using testing::ElementsAre;

class RunFeedTest : public testing::Test {
 protected:
  void publish(const std::string& worker, std::initializer_list<uint64_t> sequences) const {
    for (const uint64_t sequence : sequences)
      write_atomically(scratch / run_shard(worker, sequence), "x", Durability::Volatile);
  }

  static std::vector<fs::path> drain(RunFeed& feed) {
    std::vector<fs::path> shards;
    while (const auto shard = feed.next()) shards.push_back(*shard);
    EXPECT_EQ(feed.waiting(), 0);
    return shards;
  }

  Scratch scratch;
  RunDirectory run{scratch.path()};
};

TEST_F(RunFeedTest, GivesEachShardOnceInTurnsAcrossGapsAndRestarts) {
  publish("000001", {254, 255, 258});
  publish("010000", {0});
  RunFeed feed(run);
  EXPECT_THAT(drain(feed), ElementsAre(run_shard("000001", 254), run_shard("010000", 0),
                                       run_shard("000001", 255), run_shard("000001", 258)));
  publish("010000", {1, 2});
  feed.look_at("010000");
  EXPECT_EQ(feed.waiting(), 2);
  EXPECT_EQ(feed.next(), run_shard("010000", 1));

  RunFeed resumed(run);
  resumed.resume_from(feed.cursors());
  EXPECT_THAT(drain(resumed), ElementsAre(run_shard("010000", 2)));
}

}  // namespace
}  // namespace shahmat
