#include "training/learner/learner.h"

#include "base/host/writing.h"
#include "records/file/shard.h"
#include "tests/nn/networks.h"
#include "tests/nn/torch/scarce_memory.h"
#include "tests/support/support.h"
#include "tests/training/torch/wrapped_trainer.h"
#include "training/learner/run_feed.h"

namespace shahmat {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

RunConfig small_config() {
  Settings settings;
  settings.apply({.texts = {"run.seed=1", "network.width=64", "learner.batch=32",
                            "window.initial=400", "run.checkpoint_seconds=1000"}});
  return RunConfig(settings);
}

// A learner as a new process would start it.
struct Process {
  explicit Process(const fs::path& root,
                   const Network& first = random_network(small_config().shape, 1),
                   RunConfig settings = small_config(), const LearnerHardware& hardware = {})
      : config(std::move(settings)),
        run(root),
        claim(run, notify),
        feed(run),
        learner(run, config, claim,
                load_newest_checkpoint(run, notify).value_or(first_checkpoint(first, 1)), feed,
                hardware, notify) {
    learner.start();
  }

  void step_to(uint64_t steps) {
    while (learner.progress().steps < steps) ASSERT_TRUE(learner.advance());
  }

  std::vector<std::string> notes;
  Notify notify = [this](const std::string& note) { notes.push_back(note); };
  RunConfig config;
  RunDirectory run;
  LearnerClaim claim;
  RunFeed feed;
  Learner learner;
};

fs::path shard_of(const fs::path& root, int sequence) {
  return shard_path(RunDirectory(root).games() / "000001", sequence);
}

void write_games(const fs::path& root, int shards) {
  for (int i = 0; i < shards; ++i) {
    write_atomically(shard_of(root, i),
                     encode_shard(play_games(3, {.simulations = 4, .max_plies = 40}, i)));
  }
}

std::string newest_network(const fs::path& root) {
  return read_file(RunDirectory(root).list_networks().at(0).path, 1 << 30);
}

void halve(const fs::path& file) { fs::resize_file(file, fs::file_size(file) / 2); }

void learn_undisturbed(const fs::path& root, uint64_t steps) {
  Process process(root);
  process.step_to(steps);
  process.learner.save();
}

TEST(Learner, LearnsTheSameWhetherOrNotItWasInterrupted) {
  const Scratch straight, broken;
  write_games(straight.path(), 12);
  write_games(broken.path(), 12);
  learn_undisturbed(straight.path(), 50);
  {
    Process process(broken.path());
    process.step_to(21);
    process.learner.save();
    process.step_to(35);  // lost, as to a kill
  }
  Process process(broken.path());
  EXPECT_EQ(process.learner.progress().steps, 21);
  process.step_to(50);
  process.learner.save();
  EXPECT_TRUE(newest_network(straight.path()) == newest_network(broken.path()));
}

TEST(Learner, DrawsAFixedMultipleOfTheNewPositions) {
  const Scratch scratch;
  write_games(scratch.path(), 4);
  Process process(scratch.path());
  while (process.learner.advance()) {
  }
  const LearnerProgress progress = process.learner.progress();
  EXPECT_EQ(progress.games, 12);
  EXPECT_EQ(progress.steps, static_cast<uint64_t>(process.config.learner.reuse *
                                                  static_cast<double>(progress.positions) / 32));
}

TEST(Learner, KeepsOlderGamesComingBackOnceItsWindowOutgrowsItsMemory) {
  RunConfig config = small_config();
  config.window = {.initial = 100000, .max = 600, .revisits = 2};
  const Scratch straight, broken;
  for (const Scratch* scratch : {&straight, &broken}) {
    write_games(scratch->path(), 30);
    for (const uint64_t steps : {scratch == &broken ? 90 : 0, 160}) {
      Process process(scratch->path(), random_network(config.shape, 1), config);
      process.step_to(steps);
      process.learner.save();
      EXPECT_EQ(process.learner.progress().repeated_games, 0);
    }
  }
  EXPECT_TRUE(newest_network(straight.path()) == newest_network(broken.path()));
  const Checkpoint last = read_checkpoint(RunDirectory(straight.path()).list_checkpoints()[0].path);
  EXPECT_EQ(last.progress.games, 3 * last.history.size());
  ASSERT_LT(last.window.size(), 10);
  EXPECT_LT(std::ranges::min(last.window), last.history.at(last.history.size() - 10).shard);
}

TEST(Learner, TakesAGameOnceEvenAcrossARestart) {
  const Scratch scratch;
  write_games(scratch.path(), 12);
  const auto learn_all = [&] {
    Process process(scratch.path());
    while (process.learner.advance()) {
    }
    process.learner.save();
    return std::pair(process.learner.progress().games, process.learner.progress().repeated_games);
  };
  EXPECT_THAT(learn_all(), testing::Pair(36, 0));
  // The first shard has long left the window. A game with its id and other moves is another game.
  std::vector<GameRecord> games = read_shard(shard_of(scratch.path(), 0));
  games.push_back(play_games(1, {.simulations = 4, .max_plies = 40}, 99).at(0));
  games.back().id = games[0].id;
  games.push_back(games.back());
  write_atomically(shard_of(scratch.path(), 12), encode_shard(games));
  EXPECT_THAT(learn_all(), testing::Pair(37, 4));
}

TEST(GameLedger, ForgetsOnlyTheOldestAndTheSameAfterARestart) {
  const Scratch scratch;
  std::vector<GameRecord> games(10);
  for (size_t i = 0; i < games.size(); ++i) games[i].id.number = i;
  GameLedger ledger(scratch / "taken", 4);
  ledger.enter("a", games);
  EXPECT_THAT(ledger.repeats("a", games), ElementsAre());
  EXPECT_THAT(ledger.repeats("b", games), ElementsAre(4, 5, 6, 7, 8, 9));
  append_to_file(scratch / "taken", "cut");
  EXPECT_EQ(GameLedger(scratch / "taken", 4).repeats("b", games), ledger.repeats("b", games));
}

TEST(Learner, FinishesWhenItsLastPositionsFillNoBatch) {
  const Scratch scratch;
  write_games(scratch.path(), 1);
  RunConfig config = small_config();
  for (const GameRecord& game : read_shard(shard_of(scratch.path(), 0)))
    config.budget.positions += game.trained_positions();
  config.learner.batch = 2 * config.budget.positions - 1;
  Process process(scratch.path(), random_network(config.shape, 1), config);
  EXPECT_FALSE(process.learner.finished());
  process.step_to(1);
  EXPECT_LT(process.learner.budget_spent(), 1);
  EXPECT_TRUE(process.learner.finished());
}

TEST(Learner, SkipsNamesAndCountsDamagedShards) {
  const Scratch scratch;
  write_games(scratch.path(), 3);
  halve(shard_of(scratch.path(), 0));
  std::string bytes = read_file(shard_of(scratch.path(), 1), 1 << 20);
  bytes[bytes.size() / 2] ^= 0x10;
  write_atomically(shard_of(scratch.path(), 1), bytes);

  Process process(scratch.path());
  process.step_to(1);
  EXPECT_EQ(process.learner.progress().games, 3);
  EXPECT_EQ(process.learner.progress().damaged_shards, 2);
  EXPECT_THAT(process.notes, ElementsAre(HasSubstr(shard_of(scratch.path(), 0)),
                                         HasSubstr(shard_of(scratch.path(), 1))));
}

TEST(Learner, FallsBackFromADamagedCheckpointAndNeverStartsOver) {
  const Scratch scratch;
  const RunDirectory run(scratch.path());
  write_games(scratch.path(), 3);
  {
    Process process(scratch.path());
    for (const int steps : {3, 6}) {
      process.step_to(steps);
      process.learner.save();
    }
  }
  halve(run.checkpoint(1, 6));
  {
    const Process process(scratch.path());
    EXPECT_EQ(process.learner.progress().steps, 3);
    EXPECT_THAT(process.notes, ElementsAre(HasSubstr(run.checkpoint(1, 6))));
  }
  for (const Publication& entry : run.list_checkpoints()) halve(entry.path);
  EXPECT_THAT([&] { const Process process(scratch.path()); },
              testing::ThrowsMessage<Error>(HasSubstr("no whole checkpoint")));
}

TEST(Learner, ReportsAStepThatIsNotFinite) {
  const Scratch scratch;
  write_games(scratch.path(), 1);
  Network overflowing = random_network(small_config().shape, 1);
  std::ranges::fill(overflowing.tensors[InputValues], 3e38F);
  Process process(scratch.path(), overflowing);
  process.step_to(1);
  process.learner.save();
  EXPECT_THAT(process.notes, ElementsAre(HasSubstr("skipped step 1")));
}

TEST(Learner, TakesABatchInPartsWhenMemoryRunsOut) {
  for (const auto complaint : {ScarceMemory::AsLibTorch, ScarceMemory::AsCudnn}) {
    const Scratch scratch;
    write_games(scratch.path(), 3);
    const ScarceMemory memory(1500000, complaint);  // the planes of 52 positions
    RunConfig config = small_config();
    config.shape = kTinyResnet;
    config.learner.batch = 128;
    config.window.held_out_share = 0.5;
    Process process(scratch.path(), random_network(kTinyResnet, 1), config);
    process.step_to(2);
    process.learner.save();
    EXPECT_THAT(process.notes, ElementsAre(HasSubstr("in 2 parts"), HasSubstr("in 4 parts")));
  }
}

// Its networks cannot be written before the gate opens.
struct GatedTrainer final : WrappedTrainer {
  GatedTrainer(const TrainerState& state, const TrainerOptions& options,
               std::shared_future<void> open)
      : WrappedTrainer(state, options), gate(std::move(open)) {}

  std::function<Network()> averaged_snapshot() const override {
    return [gate = gate, waits = state().updates > 0, rest = WrappedTrainer::averaged_snapshot()] {
      if (waits) gate.wait();
      return rest();
    };
  }

  std::shared_future<void> gate;
};

TEST(Learner, GoesOnWhileANetworkIsWrittenAndLearnsTheSame) {
  const Scratch in_turn, beside;
  write_games(in_turn.path(), 12);
  write_games(beside.path(), 12);
  learn_undisturbed(in_turn.path(), 50);

  std::promise<void> gate;
  const TrainerMaker gated = [open = gate.get_future().share()](const TrainerState& state,
                                                                const TrainerOptions& options,
                                                                AllReduce*) {
    return std::make_unique<GatedTrainer>(state, options, open);
  };
  Process process(beside.path(), random_network(small_config().shape, 1), small_config(),
                  {.writes_beside = true, .make_trainer = gated});
  process.step_to(50);
  EXPECT_EQ(process.learner.step_on_disk(), 0);
  gate.set_value();
  process.learner.save();
  EXPECT_TRUE(newest_network(in_turn.path()) == newest_network(beside.path()));
  // It is the network of the step at which it fell due, and not of when it was written.
  EXPECT_TRUE(read_file(RunDirectory(in_turn.path()).network(1, 8), 1 << 30) ==
              read_file(process.run.network(1, 8), 1 << 30));
}

TEST(Learner, ReportsAWriteThatFailedBesideIt) {
  const Scratch scratch;
  write_games(scratch.path(), 3);
  Process process(scratch.path(), random_network(small_config().shape, 1), small_config(),
                  {.writes_beside = true});
  claim_directory(process.run.learner(2));
  process.step_to(8);
  EXPECT_THAT([&] { process.learner.save(); },
              testing::ThrowsMessage<Error>(HasSubstr("taken over")));
  EXPECT_EQ(process.run.list_networks().size(), 1);
}

TEST(Learner, CannotPublishOnceReplaced) {
  const Scratch scratch;
  Process process(scratch.path());
  claim_directory(process.run.learner(2));
  EXPECT_THAT([&] { process.learner.save(); },
              testing::ThrowsMessage<Error>(HasSubstr("taken over")));
}

TEST(Health, PutsACollapseIntoWords) {
  Health health;
  GameRecord game;
  game.ending = Ending::Repetition;
  for (int i = 0; i < 200; ++i) health.observe_game(game);
  for (int i = 0; i < 200; ++i) health.observe_step(0.001);
  EXPECT_THAT(health.warnings(),
              ElementsAre(HasSubstr("games are draws"), HasSubstr("almost the same value")));

  game.result = Result::WhiteWins;
  for (int i = 0; i < 200; ++i) health.observe_game(game);
  health.observe_step(0.3);
  EXPECT_TRUE(health.warnings().empty());
}

}  // namespace
}  // namespace shahmat
