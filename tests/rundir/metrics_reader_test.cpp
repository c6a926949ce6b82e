#include "base/host/writing.h"
#include "rundir/metrics.h"
#include "tests/support/support.h"

namespace shahmat {
namespace {

void write_steps(const RunDirectory& run, int learner, int first, int last) {
  std::string text;
  for (int step = first; step <= last; ++step) {
    text += to_text({{"step", step}, {"run/seconds", learner}}) + '\n';
    text += to_text({{"step", step}, {"rating/elo", 1}}) + '\n';
  }
  append_to_file(run.metrics() / (RunDirectory::numbered(learner) + ".jsonl"),
                 text + R"({"step":999999,"run/seconds")");
}

TEST(MetricsReader, GivesAllOfAShortRunAndRepeatedStepsOnce) {
  const Scratch scratch;
  const RunDirectory run(scratch.path());
  EXPECT_TRUE(sample_metrics(run, 100).empty());
  write_steps(run, 1, 0, 9);
  write_steps(run, 2, 7, 12);
  const std::vector<Json> rows = sample_metrics(run, 100);
  ASSERT_EQ(rows.size(), 13);
  for (int step = 0; step <= 12; ++step)
    EXPECT_EQ(rows[step], Json({{"step", step}, {"run/seconds", step < 7 ? 1 : 2}}));
}

TEST(MetricsReader, SpreadsItsSamplesOverALongRun) {
  const Scratch scratch;
  const RunDirectory run(scratch.path());
  write_steps(run, 1, 1000, 1999);
  write_steps(run, 2, 2000, 5999);
  const std::vector<Json> rows = sample_metrics(run, 50);
  ASSERT_EQ(rows.size(), 51);
  for (int i = 0; i <= 50; ++i) EXPECT_NEAR(rows[i]["step"].get<int>(), 1000 + 100 * i, 2);
  EXPECT_EQ(rows.back()["step"], 5999);
}

}  // namespace
}  // namespace shahmat
