#include <thread>

#include "base/host/system.h"
#include "base/host/writing.h"
#include "rundir/disk_cap.h"
#include "rundir/learner_claim.h"
#include "rundir/retention.h"
#include "tests/support/support.h"

namespace shahmat {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class RunDirectoryTest : public testing::Test {
 protected:
  void write_remote_heartbeat(int beat) const {
    write_atomically(run.learner(1) / "state.json",
                     to_text({{"host", "far"}, {"boot", "other"}, {"time", beat}}),
                     Durability::Volatile);
  }

  Scratch scratch;
  RunDirectory run{scratch.path()};
  Notify ignore = [](const std::string&) {};
};

TEST_F(RunDirectoryTest, RefusesASecondLearnerUntilTheFirstHasGone) {
  {
    const LearnerClaim first(run, ignore);
    EXPECT_THAT(refusal([&] { const LearnerClaim second(run, ignore); }),
                HasSubstr("already has a learner"));
  }
  EXPECT_EQ(LearnerClaim(run, ignore).number(), 2);
}

TEST_F(RunDirectoryTest, JudgesALearnerOnAnotherHostByItsHeartbeat) {
  write_remote_heartbeat(0);
  {
    const std::jthread remote([&](const std::stop_token& stop) {
      for (int beat = 1; !stop.stop_requested(); sleep_for_seconds(0.01))
        write_remote_heartbeat(++beat);
    });
    EXPECT_THAT(refusal([&] { const LearnerClaim claim(run, ignore, {}, 60); }),
                HasSubstr("on far"));
  }
  EXPECT_EQ(LearnerClaim(run, ignore, {}, 0.1).number(), 2);
}

TEST_F(RunDirectoryTest, IsNotMadeAmongOtherFiles) {
  write_atomically(scratch / "thesis.tex", "x");
  EXPECT_THAT(refusal([&] { run.check_usable(); }), HasSubstr("thesis.tex"));
}

TEST_F(RunDirectoryTest, ListsShardsAcrossBucketsAndGaps) {
  for (const uint64_t sequence : {3, 255, 256, 700})
    write_atomically(shard_path(run.games(), sequence), "x");
  EXPECT_THAT(list_shards(run.games(), 4), ElementsAre(255, 256, 700));
}

TEST_F(RunDirectoryTest, ThinsNetworksWithAge) {
  for (uint64_t step = 0; step <= 2000; step += 10) {
    write_atomically(run.network(1, step), "x", Durability::Volatile);
    thin_networks(run);
  }
  std::vector<uint64_t> steps;
  for (const Publication& entry : run.list_networks()) steps.push_back(entry.step);
  EXPECT_THAT(steps, ElementsAre(2000, 1990, 1980, 1970, 1480, 990, 660, 440, 300, 200, 130, 90, 60,
                                 40, 30, 20, 10, 0));
}

TEST_F(RunDirectoryTest, KeepsTheNetworkThatEachLearnerEndedWith) {
  uint64_t learner = 1;
  for (uint64_t step = 0; step <= 2000; step += 10) {
    write_atomically(run.network(learner, step), "x", Durability::Volatile);
    if (step == 1100 || step == 1120) write_atomically(run.network(++learner, step), "x");
    thin_networks(run);
  }
  EXPECT_TRUE(fs::exists(run.network(1, 1100)));
  EXPECT_TRUE(fs::exists(run.network(2, 1120)));
  EXPECT_EQ(run.list_networks().size(), 20);
}

TEST_F(RunDirectoryTest, IsNotMadeAgainOnceMovedOrReplaced) {
  const RunDirectory moved(scratch / "run");
  {
    LearnerClaim claim(moved, ignore);
    fs::rename(moved.root(), scratch / "elsewhere");
    EXPECT_THROW(claim.heartbeat().write(), Error);
    EXPECT_FALSE(fs::exists(moved.root()));
    fs::create_directories(moved.learner(1));
    EXPECT_THAT([&] { claim.confirm(); }, testing::ThrowsMessage<Error>(HasSubstr("moved")));
  }
  EXPECT_TRUE(fs::is_empty(moved.learner(1)));
}

TEST_F(RunDirectoryTest, LeavesOutAHeartbeatsFieldsOfTheWrongType) {
  write_atomically(scratch / "beat", R"({"steps":"x","games":3,"warnings":[1],"stopped":0})");
  EXPECT_EQ(read_heartbeat(scratch / "beat"), (Json{{"games", 3}}));
}

TEST_F(RunDirectoryTest, CapsDiskByDeletingTheOldestGamesOutsideTheWindow) {
  DiskCap cap(run, 350);
  DiskCap lifted(run, 0);
  const Scratch outside;
  write_atomically(outside / "x.games", std::string(1000, 'x'));
  cap.track(outside / "x.games");
  for (int i = 0; i < 6; ++i) {
    write_atomically(scratch / shard_path("games/1", i), std::string(100, 'x'));
    cap.track(shard_path("games/1", i));
    lifted.track(shard_path("games/1", i));
  }
  EXPECT_TRUE(lifted.enforce({}));
  EXPECT_EQ(list_shards(run.games() / "1", 0).size(), 6);
  EXPECT_TRUE(cap.enforce({shard_path("games/1", 5)}));
  EXPECT_THAT(list_shards(run.games() / "1", 0), ElementsAre(3, 4, 5));

  write_atomically(run.network(1, 0), std::string(400, 'x'));
  EXPECT_FALSE(cap.enforce({shard_path("games/1", 5)}));
  EXPECT_THAT(list_shards(run.games() / "1", 0), ElementsAre(5));
  EXPECT_TRUE(fs::exists(outside / "x.games"));
}

}  // namespace
}  // namespace shahmat
