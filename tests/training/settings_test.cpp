#include "training/config/settings.h"

#include "base/host/writing.h"
#include "nn/families/pieces/pieces_family.h"
#include "tests/support/support.h"
#include "training/config/presets.h"
#include "training/config/run_config.h"

namespace shahmat {
namespace {

using testing::HasSubstr;

std::string refusal_of(const std::string& assignment) {
  return refusal([&] {
    Settings settings;
    settings.apply({.texts = {assignment}});
    const RunConfig config(settings);
  });
}

TEST(Presets, AreValidAndTakeNoTuningFromTheDefaults) {
  RunConfig defaults;
  const Declarations list = declare_settings(defaults);
  EXPECT_GE(presets().size(), 3);
  EXPECT_GE(std::ranges::count_if(list.settings, &Setting::is_tuned), 20);
  for (const Preset& preset : presets()) {
    const Settings settings = Settings::of_preset(std::string(preset.name));
    EXPECT_EQ(RunConfig(settings).learner.disk_bytes(), 0) << preset.name;
    for (const Setting& setting : list.settings) {
      EXPECT_TRUE(!setting.is_tuned || settings.origin_of(setting.key) == Settings::Origin::Preset)
          << preset.name << " leaves out " << setting.key;
    }
  }
}

TEST(Settings, AreListedInTheReferenceFile) {
  EXPECT_EQ(read_file(source_path("configs/sparse.toml"), 1 << 20), Settings().explained() + '\n')
      << "to renew it: ./run settings --defaults >/tmp/new && mv /tmp/new configs/sparse.toml";
  EXPECT_EQ(Settings::of_preset("sparse").changes_from({}), "");
}

TEST(Settings, AreExplainedWithTheirSourcesAsAConfig) {
  Settings settings = Settings::of_preset("h100");
  settings.set({"learner.reuse", 3.5, "a file\nwith two lines"});
  EXPECT_THAT(settings.explained(),
              testing::ContainsRegex("\nlayers = 16 .*the preset h100: line"));
  Settings read;
  read.apply_toml(settings.explained(), "");
  EXPECT_EQ(read.changes_from(settings), "");
}

TEST(Settings, SuggestTheNearestKey) {
  EXPECT_THAT(refusal_of("search.simulatons=3"), HasSubstr("did you mean 'search.simulations'?"));
  EXPECT_THAT(refusal_of("selfplay.simulations=3"),
              HasSubstr("did you mean 'search.simulations'?"));
  EXPECT_THAT(refusal_of("learning_rate=3"), HasSubstr("did you mean 'learner.learning_rate'?"));
  EXPECT_THAT(refusal_of("learner.lr=3"), HasSubstr("did you mean 'learner.learning_rate'?"));
  EXPECT_THAT(refusal_of("learner.wd=0"), HasSubstr("did you mean 'learner.weight_decay'?"));
  EXPECT_THAT(refusal_of("search.sims=3"), HasSubstr("did you mean 'search.simulations'?"));
  EXPECT_THAT(refusal_of("learner.warmup=3"), HasSubstr("did you mean 'learner.warmup_steps'?"));
}

TEST(Settings, RefuseBadValuesWithTheCause) {
  EXPECT_THAT(refusal_of("learner.batch=1.5"), HasSubstr("must be a whole number"));
  EXPECT_THAT(refusal_of("learner.reuse=nan"), HasSubstr("must be from"));
  EXPECT_THAT(refusal_of("network.width=100"), HasSubstr("multiple of 64"));
  EXPECT_THAT(refusal_of("selfplay.start_fen=k7/2Q5/8/8/8/8/8/7K b - -"),
              HasSubstr("the game is over"));
  EXPECT_THAT(refusal_of("learner.batch"), HasSubstr("KEY=VALUE"));
  EXPECT_EQ(refusal_of("window.max=2e6"), "(accepted)");
}

TEST(Settings, AreReadAsPeopleTypeAndSaveThem) {
  const Scratch scratch;
  Settings clean;
  clean.apply_toml("[window]\nmax = 1000000", "clean");
  for (const char* number : {"1e6", "1_000_000", "+1000000", "1.0E6"}) {
    write_atomically(scratch / "a.toml",
                     concat("\xEF\xBB\xBF [window] \r\n\tmax=", number, " \r\n"));
    Settings saved;
    saved.apply({.config = NamedSettings(scratch / "a.toml")});
    Settings typed;
    typed.apply({.texts = {concat(" window.max = '", number, "'")}});
    EXPECT_EQ(saved.changes_from(clean) + typed.changes_from(clean), "");
  }
  EXPECT_THAT(clean.changes_from({}), testing::MatchesRegex("window.max from [0-9]+ to 1000000"));
}

Settings stored_as(std::string_view text) {
  const Scratch scratch;
  write_atomically(scratch / "stored.toml", text, Durability::Volatile);
  return Settings::stored_in(scratch / "stored.toml");
}

RunConfig stored_with(std::string_view keys) {
  return RunConfig(stored_as(concat(keys, "\nwindow.value_lambda = 0.9\n")));
}

TEST(Settings, KeepTheRecipeOfARunStoredBeforeTheirKeys) {
  const auto stored = [&](std::string_view keys) {
    const RunConfig config = stored_with(keys);
    return std::pair(config.worker.games.gumbel.greed, config.schedule.steady_steps);
  };
  EXPECT_THAT(stored("gumbel.candidates = 8"), testing::Pair(1, 0));
  EXPECT_THAT(stored("gumbel.greed = 2\nlearner.steady_steps = 7"), testing::Pair(2, 7));
}

TEST(Settings, LiftOnlyTheDiskCapsThatPresetsOnceSet) {
  EXPECT_EQ(stored_with("run.disk_gb = 10").learner.disk_bytes(), 0);
  EXPECT_EQ(stored_with("run.disk_gb = 500").learner.disk_bytes(), 0);
  EXPECT_EQ(stored_with("run.disk_gb = 7").learner.disk_bytes(), 7e9);
  const auto cap_of_config = [](const fs::path& file) {
    Settings settings;
    settings.apply({.config = NamedSettings(file)});
    return RunConfig(settings).learner.disk_bytes();
  };
  EXPECT_EQ(cap_of_config(source_path("tests/fixtures/format-1/run/config/000001.toml")), 0);
  const Scratch scratch;
  write_atomically(scratch / "my.toml", "run.disk_gb = 10");
  EXPECT_EQ(cap_of_config(scratch / "my.toml"), 10e9);
  Settings wished;
  wished.apply({.texts = {"run.disk_gb=10"}});
  EXPECT_EQ(RunConfig(stored_as(wished.to_toml())).learner.disk_bytes(), 10e9);
}

TEST(Settings, AreDamagedWhereverTheyAreCut) {
  const std::string whole = Settings().to_toml();
  EXPECT_EQ(stored_as(whole).to_toml(), whole);
  for (size_t size = 0; size < whole.size(); size += size + 40 < whole.size() ? 7 : 1)
    ASSERT_THAT(refusal([&] { stored_as(whole.substr(0, size)); }), HasSubstr("damaged")) << size;
}

TEST(Settings, OfALaterReleaseAreRefusedAsSuch) {
  EXPECT_THROW(stored_with("learner.lookahead = 5"), NewerFormatError);
  EXPECT_THROW(stored_with("network.family = 'attention'"), NewerFormatError);
  EXPECT_THROW(stored_with("search.root = 'other'"), NewerFormatError);
}

TEST(Settings, NameTheFileAndTheLine) {
  const auto refusal_of_file = [](std::string_view text) {
    return refusal([&] {
      Settings settings;
      settings.apply_toml(text, "my.toml");
      const RunConfig config(settings);
    });
  };
  EXPECT_THAT(refusal_of_file("[learner]\r\n\r\nbatch = 0\r\n"),
              HasSubstr("my.toml: line 3: learner.batch is 0"));
  EXPECT_THAT(refusal_of_file("[learner]\nbatsh = 4\n"), HasSubstr("my.toml: line 2: unknown key"));
  EXPECT_THAT(refusal_of_file("\n[learner\n"), HasSubstr("my.toml: line 2"));
}

TEST(Settings, BuildOnAPreset) {
  Settings settings;
  settings.apply_toml("preset = 'h100x8'\nnetwork.layers = 3", "my.toml");
  const RunConfig config(settings);
  EXPECT_EQ(
      config.shape,
      Architecture(pieces_family(),
                   {{"width", 384}, {"layers", 3}, {"move_units", 96}, {"sparse_width", 128}}));
  EXPECT_TRUE(config.warm_start.is_wanted());
  EXPECT_THAT(refusal([&] { settings.apply_toml("preset = 'my.toml'", "my.toml"); }),
              HasSubstr("my.toml: line 1: 'my.toml' is not a preset"));
}

TEST(Settings, SurviveBeingStored) {
  Settings settings;
  settings.set({"selfplay.start_fen", "a \"b\"\n'c' \\", ""});
  settings.apply({.texts = {"learner.learning_rate=1.2345678901234567e-7"}});
  Settings read;
  read.apply_toml(settings.to_toml(), "");
  EXPECT_EQ(std::get<std::string>(read.value_of("selfplay.start_fen")), "a \"b\"\n'c' \\");
  EXPECT_EQ(std::get<double>(read.value_of("learner.learning_rate")), 1.2345678901234567e-7);
}

}  // namespace
}  // namespace shahmat
