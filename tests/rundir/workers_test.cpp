#include "rundir/workers.h"

#include "base/host/writing.h"
#include "rundir/disk_cap.h"
#include "tests/support/support.h"
#include "training/config/settings.h"
#include "training/status/status.h"

namespace shahmat {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

void age(const fs::path& file, int seconds) {
  fs::last_write_time(file, fs::last_write_time(file) - std::chrono::seconds(seconds));
}

class Workers : public testing::Test {
 protected:
  Workers() { write_atomically(run.next_config(), Settings().to_toml()); }

  // From another host, whose clock is wrong by decades.
  fs::path beat(int number, const Json& changes = Json::object()) const {
    Json state{{"host", "far"},
               {"time", 0},
               {"stopped", false},
               {"games", 1000},
               {"threads", 4},
               {"evaluations_per_second", 100},
               {"network", run.network(1, 20).filename()}};
    state.update(changes);
    fs::path file = run.workers() / RunDirectory::numbered(number);
    write_atomically(file, to_text(state), Durability::Volatile);
    return file;
  }

  std::vector<std::string> flags(const char* group) const {
    std::vector<std::string> found;
    const Json status = read_status(run);
    for (const Json& worker : status[group])
      found.push_back(worker["name"].get<std::string>() + to_text(worker["flags"]));
    return found;
  }

  Scratch scratch;
  RunDirectory run{scratch.path()};
};

TEST_F(Workers, AreFlaggedForWhatIsWrongWithThem) {
  write_atomically(run.network(1, 20), "x");
  age(run.network(1, 20), 600);
  write_atomically(run.learner(1) / "state.json",
                   to_text({{"damaged_by_worker", {{"000006", 3}}}}));
  beat(1);
  beat(2, {{"seconds_since_update", 500}});
  beat(3, {{"network", run.network(1, 10).filename()}});
  beat(4, {{"dropped_games", 11}});
  beat(5, {{"evaluations_per_second", 10}});
  beat(6);
  beat(7, {{"evaluations_per_second", 10}, {"threads", 1}});
  EXPECT_THAT(flags("workers"),
              ElementsAre("000001[]", HasSubstr("stalled for 500 s"), HasSubstr("new networks"),
                          HasSubstr("11 games dropped"), HasSubstr("slow: 10%"),
                          HasSubstr("3 damaged shards"), "000007[]"));
}

TEST_F(Workers, AreLostWhenSilentUntilTheirJobIsRequeued) {
  age(beat(1, {{"job", "9_0"}, {"restarts", 0}}), 100);
  age(beat(2, {{"stopped", true}}), 100);
  EXPECT_THAT(flags("lost_workers"), ElementsAre(HasSubstr("000001")));
  beat(3, {{"job", "9_0"}, {"restarts", 1}});
  EXPECT_THAT(flags("lost_workers"), ElementsAre());
  EXPECT_THAT(flags("workers"), ElementsAre("000003[]"));
}

TEST_F(Workers, AreRetiredWithoutChangingTheTotals) {
  beat(1);
  for (int number = 2; number <= 6; ++number) beat(number, {{"stopped", true}});
  retire_workers(run, 2);
  EXPECT_THAT(list_names(run.workers()), ElementsAre("000001", "000005", "000006"));
  beat(4, {{"stopped", true}});  // as if a kill had left it
  EXPECT_EQ(read_status(run)["games"], 6000);
  retire_workers(run, 1);
  EXPECT_THAT(list_names(run.workers()), ElementsAre("000001", "000006"));
  EXPECT_EQ(read_status(run)["games"], 6000);
}

TEST_F(Workers, AreGroupedOnceThereAreVeryMany) {
  claim_directory(run.games() / "009998");
  for (const uint64_t number : {9999, 10000, 10001}) EXPECT_EQ(claim_worker(run.games()), number);
  EXPECT_THAT(list_names(run.games()), ElementsAre("009998", "009999", "more"));
  EXPECT_THAT(list_workers(run.games()), ElementsAre("009998", "009999", "010000", "010001"));
  EXPECT_EQ(worker_of(run_shard("010001", 300)), "010001");
}

TEST_F(Workers, LoseNoMoreShardsThanTheCapAsksAfterARestart) {
  DiskCap before(run, 400);
  for (uint64_t sequence = 252; sequence < 260; ++sequence) {
    write_atomically(scratch / run_shard("000001", sequence), std::string(100, 'x'));
    before.track(run_shard("000001", sequence));
  }
  const std::vector<ShardSpan> checkpointed = before.spans();
  EXPECT_EQ(checkpointed.size(), 2);
  EXPECT_TRUE(before.enforce({}));
  EXPECT_THAT(list_names(run.games() / "000001"), ElementsAre("000001"));
  EXPECT_TRUE(DiskCap(run, 300, checkpointed).enforce({}));
  EXPECT_THAT(list_shards(run.games() / "000001", 0), ElementsAre(257, 258, 259));
}

}  // namespace
}  // namespace shahmat
