#include "training/run/run.h"

#include "arena/contest/contest.h"
#include "nn/sources/open_network.h"
#include "tests/support/support.h"
#include "training/run/selfplay.h"

namespace shahmat {
namespace {

RunOptions tiny_run(const fs::path& directory) {
  return {.directory = directory,
          .settings = {.texts = {"network.width=64", "learner.batch=64", "search.simulations=4",
                                 "rating.time_share=0"},
                       .seed = 1},
          .threads = 1};
}

TEST(Library, StopsOneRunAndNotTheNextInSilence) {
  const Scratch scratch;
  RunOptions options = tiny_run(scratch / "run");
  std::stop_source stop;
  std::vector<std::string> notes;
  RunObserver observer{{.note = [&](const std::string& text) { notes.push_back(text); }}};
  observer.learned = [&](const LearnerProgress& progress) {
    if (progress.steps > 0) stop.request_stop();
  };
  testing::internal::CaptureStdout();
  testing::internal::CaptureStderr();
  const RunOutcome first = train(options, stop.get_token(), observer);
  options.settings.positions = first.progress.positions + 4000;
  const RunOutcome second = train(options, {}, observer);
  EXPECT_EQ(testing::internal::GetCapturedStdout() + testing::internal::GetCapturedStderr(), "");

  EXPECT_EQ(first.ending, RunOutcome::Stopped);
  EXPECT_EQ(second.ending, RunOutcome::Finished);
  EXPECT_GT(second.progress.steps, first.progress.steps);
  EXPECT_THAT(notes,
              testing::Contains(testing::HasSubstr(concat("at step ", first.progress.steps))));
  EXPECT_THAT(read_file(scratch / "run/logs/learner-000002.log", 1 << 20),
              testing::HasSubstr("finished at step"));
}

TEST(Library, TrainsAFamilyThatTheProgramHasRegistered) {
  const Scratch scratch;
  RunOptions options = tiny_run(scratch / "run");
  options.settings.texts.insert(options.settings.texts.end(),
                                {"network.family=toy", "network.units=8", "selfplay.max_plies=20"});
  options.settings.positions = 500;
  const uint64_t steps = train(options).progress.steps;
  options.settings = {.positions = 3000};
  EXPECT_GT(train(options).progress.steps, steps);
  EXPECT_EQ(describe(open_network(options.directory, {}).shape), "toy 8");

  // It has no preset to name its family.
  RunOptions child = tiny_run(scratch / "child");
  child.init = options.directory;
  child.settings.positions = 100;
  train(child);
  EXPECT_EQ(describe(open_network(child.directory, {}).shape), "toy 8");
}

TEST(Library, LearnsFromAFixedNetworksGamesAndPlaysAMatch) {
  const Scratch scratch;
  const ShiftReport shift =
      selfplay_with("builtin", scratch / "games", {.settings = {.seed = 1}, .games = 6}, {}, {});
  EXPECT_EQ(shift.published.games, 6);

  RunOptions options = tiny_run(scratch / "run");
  options.data = {scratch / "games"};
  const RunOutcome outcome = learn(options);
  EXPECT_EQ(outcome.progress.positions, shift.published.positions);
  EXPECT_TRUE(outcome.validation);

  setenv("XDG_STATE_HOME", scratch.path().c_str(), 1);
  ContestOptions contest;
  contest.players = {"builtin", options.directory};
  contest.limit.nodes = 16;
  contest.games = 6;
  std::stop_source stop;
  const auto stop_after_a_pair = [&](const MatchTally& tally) {
    if (tally.score.games() > 0) stop.request_stop();
  };
  EXPECT_FALSE(play_contest(contest, stop.get_token(), {.scored = stop_after_a_pair}).is_over());
  const MatchTally tally = play_contest(contest);
  EXPECT_EQ(tally.score.games(), 6);
  EXPECT_GT(tally.score.score(), 0.8);
}

}  // namespace
}  // namespace shahmat
