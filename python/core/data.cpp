#include "base/error.h"
#include "python/core/arrays.h"
#include "python/core/bindings.h"
#include "python/core/settings.h"
#include "records/file/shard.h"
#include "records/json/game_json.h"
#include "records/pgn/pgn_games.h"
#include "training/config/rungs.h"
#include "training/data/importer.h"
#include "training/learner/shard_feed.h"

namespace shahmat::python {
namespace {

using Paths = std::vector<fs::path>;
using Numbers = nb::ndarray<const uint64_t, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

// As `learn --data` would read them.
Paths shards_of(const Paths& paths) {
  DataFeed feed({paths.begin(), paths.end()}, 0, false);
  Paths shards;
  while (const auto shard = feed.next()) shards.push_back(*shard);
  std::ranges::sort(shards);
  return shards;
}

// The shards that a run's learner draws from, and its settings; nothing unless it has a checkpoint.
std::optional<std::pair<Paths, std::string>> learners_window(const fs::path& path, const Job& job) {
  const RunDirectory run(path);
  const auto config = run.newest_config();
  if (!config || run.list_checkpoints().empty()) return std::nullopt;
  const Checkpoint checkpoint =
      load_newest_checkpoint(run, job.observer.note).value_or(Checkpoint());
  Paths shards;
  for (const std::string& shard : checkpoint.window) shards.push_back(fs::absolute(path) / shard);
  const Settings settings =
      settings_with(checkpoint.trainer.shape, Settings::stored_in(*config), Attempt::all_of(run));
  return std::pair(shards, settings.to_toml());
}

class Window {
 public:
  Window(const std::string& toml, const SettingValues& changes)
      : config_(config_of(toml, changes)), window_(config_.window) {}

  void add(const fs::path& shard) {
    const std::vector<GameRecord> games = read_shard(shard);
    naming(shard.string(), [&] { window_.add(shard, games); });
  }
  uint64_t size(bool held_out) const { return window_.size(held_out ? HeldOut : Training); }
  bool is_full() const { return size(false) >= config_.window.max; }
  bool augments() const { return config_.learner.augment; }

  nb::dict gather(bool held_out, const Numbers& numbers, bool augment, uint64_t seed,
                  std::string_view encoder) const {
    const std::span chosen(numbers.data(), numbers.size());
    if (chosen.empty() || std::ranges::max(chosen) >= size(held_out))
      throw nb::index_error("the window has no such position");
    return [&] {
      const nb::gil_scoped_release released;
      TrainingBatch batch(encoder_named(encoder));
      Random random(seed);
      window_.gather(held_out ? HeldOut : Training, chosen, augment, random, batch);
      return PaddedBatch(std::move(batch));
    }()
               .into_arrays();
  }

 private:
  static RunConfig config_of(const std::string& toml, const SettingValues& changes) {
    Settings settings;
    settings.apply_toml(toml, "the run");
    settings.apply({.assignments = assignments_of(changes)});
    return RunConfig(settings);
  }

  RunConfig config_;
  ReplayWindow window_;
};

// Each as a line of JSON, and as PGN.
std::vector<std::pair<std::string, std::string>> games_in(const fs::path& shard) {
  std::vector<std::pair<std::string, std::string>> games;
  for (const GameRecord& game : read_checked_shard(shard))
    games.emplace_back(json_line_of(game), pgn_of(game));
  return games;
}

nb::object import_games(const Paths& paths, const fs::path& out, std::optional<int> least_rating,
                        const Job& job) {
  ImportReport report;
  {
    const nb::gil_scoped_release released;
    for (const fs::path& path : paths) {
      if (!fs::exists(path)) throw InputError(path.string(), ": no such file or directory");
    }
    // Reading has no other point at which to stop.
    const Observer observer{job.observer.note, [&](const std::string& line) {
                              if (job.stop.stop_requested())
                                throw Error("stopped: nothing was imported");
                              job.observer.progress(line);
                            }};
    Importer importer(out, {.rating = {least_rating, {}}, .seconds = {}, .plies = {}}, observer);
    for (const fs::path& path : paths) importer.read(path);
    report = importer.publish();
  }
  return nb::make_tuple(report.added.games, report.added.positions);
}

}  // namespace

void bind_data(nb::module_& module) {
  nb::class_<Window>(module, "Window")
      .def(nb::init<const std::string&, const SettingValues&>())
      .def("add", &Window::add, WithoutGil())
      .def("size", &Window::size)
      .def_prop_ro("is_full", &Window::is_full)
      .def_prop_ro("augments", &Window::augments)
      .def("gather", &Window::gather);
  module.def("shards_of", shards_of, WithoutGil());
  module.def("learners_window", learners_window, WithoutGil());
  module.def("games_in", games_in, WithoutGil());
  module.def("import_games", import_games, nb::arg(), nb::arg(), nb::arg().none(), nb::arg());
}

}  // namespace shahmat::python
