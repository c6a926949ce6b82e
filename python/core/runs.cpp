#include "arena/contest/contest.h"
#include "arena/contest/tally_json.h"
#include "base/error.h"
#include "cli/command_line.h"
#include "nn/host/compute_choice.h"
#include "python/core/bindings.h"
#include "python/core/settings.h"
#include "rundir/metrics.h"
#include "training/run/selfplay.h"
#include "training/status/status.h"

namespace shahmat::python {
namespace {

// A call's options, by name.
class Keywords {
 public:
  explicit Keywords(nb::kwargs given) : given_(std::move(given)) {}

  template <typename T>
  T get(const char* name) const {
    T value{};
    nb::object given = given_[name];
    // Such as 1e6.
    if (std::is_integral_v<T> && nb::isinstance<nb::float_>(given) &&
        nb::cast<bool>(given.attr("is_integer")()))
      given = nb::int_(given);
    if (!nb::try_cast(given, value))
      throw nb::type_error(concat(name, " cannot be ", nb::repr(given_[name]).c_str()).c_str());
    return value;
  }
  template <typename T>
  std::optional<T> maybe(const char* name) const {
    return given_[name].is_none() ? std::nullopt : std::optional(get<T>(name));
  }
  std::optional<std::string> path(const char* name) const { return maybe<fs::path>(name); }

  Compute compute(const Job& job) const {
    return choose_compute(get<std::string>("device"), get<std::string>("precision"),
                          job.observer.note);
  }

  SettingChoices settings() const {
    SettingChoices choices{.assignments = assignments_of(get<SettingValues>("settings")),
                           .minutes = maybe<double>("minutes"),
                           .positions = maybe<int64_t>("positions"),
                           .seed = maybe<int64_t>("seed")};
    if (const auto config = path("config")) choices.config.emplace(*config);
    return choices;
  }

 private:
  nb::kwargs given_;
};

ModelMaker model_maker(nb::object make) {
  return [held = hold(std::move(make))](uint64_t seed) {
    return in_python([&] { return nb::cast<Network>((*held)(seed)); });
  };
}

void train_model(const Job& job, nb::object model, const nb::kwargs& given) {
  const Keywords keywords(given);
  const auto data = keywords.maybe<std::vector<fs::path>>("data");
  RunOptions options{.directory = keywords.get<fs::path>("run"),
                     .settings = keywords.settings(),
                     .model = model_maker(std::move(model)),
                     .teacher = keywords.path("teacher"),
                     .compute = keywords.compute(job),
                     .threads = keywords.maybe<int>("threads"),
                     .hurry = job.stop.get_token()};
  options.settings.has_model = true;
  if (data) options.data.assign(data->begin(), data->end());
  const nb::gil_scoped_release released;
  (data ? learn : train)(options, job.stop.get_token(), {job.observer});
}

nb::object play_games(const Job& job, const nb::kwargs& given) {
  const Keywords keywords(given);
  const SelfplayJob selfplay{keywords.settings(), keywords.maybe<int>("games"),
                             keywords.compute(job), keywords.get<int>("threads")};
  const auto network = keywords.get<fs::path>("network");
  const auto out = keywords.get<fs::path>("out");
  const ShiftReport report = [&] {
    const nb::gil_scoped_release released;
    return selfplay_with(network, out, selfplay, job.stop.get_token(), job.observer);
  }();
  return nb::make_tuple(report.published.games, report.published.positions);
}

nb::object play_match(const Job& job, const nb::kwargs& given) {
  const Keywords keywords(given);
  ContestOptions options;
  options.players = {keywords.get<fs::path>("first"), keywords.get<fs::path>("second")};
  options.limit = {keywords.maybe<uint64_t>("nodes"), keywords.maybe<uint64_t>("movetime")};
  options.games = keywords.maybe<int>("games");
  options.book = keywords.path("book");
  options.random_openings = keywords.get<bool>("random_openings");
  options.pgn = keywords.path("pgn");
  options.seed = keywords.get<uint64_t>("seed");
  options.terms = keywords.get<std::string>("terms");
  options.compute = keywords.compute(job);
  options.threads = keywords.get<int>("threads");
  if (const auto clock = keywords.maybe<std::string>("tc"))
    options.limit.clock = TimeControl::parse(*clock);
  if (const auto elo = keywords.maybe<std::pair<double, double>>("sprt"))
    options.sprt = Sprt{elo->first, elo->second};
  if (keywords.get<bool>("adjudicate")) options.rules.adjudication = {kUsualWin, kUsualDraw};
  options.rules.chess960 = keywords.get<bool>("chess960");
  const auto show = [&](const MatchTally& tally) {
    job.observer.progress(concat(tally.score.games(), " games: +", tally.score.wins, " =",
                                 tally.score.draws, " -", tally.score.losses));
  };
  const MatchTally tally = [&] {
    const nb::gil_scoped_release released;
    return play_contest(options, job.stop.get_token(), {job.observer.note, show});
  }();
  return object_of(match_json(tally, options.players));
}

int command_line(const std::vector<fs::path>& given, const std::string& launcher, nb::object file,
                 nb::object model) {
  std::vector<std::string> words(given.begin(), given.end());
  std::vector<char*> pointers;
  pointers.reserve(words.size());
  for (std::string& word : words) pointers.push_back(word.data());
  const cli::Program program{
      .name = "python -m shahmat [--model FILE.py:NAME]",
      .launcher = launcher,
      .file = [held = hold(std::move(
                   file))] { return in_python([&] { return nb::cast<fs::path>((*held)()); }); },
      .model = model.is_none() ? ModelMaker() : model_maker(std::move(model))};
  const nb::gil_scoped_release released;
  return cli::run_command_line(program, pointers);
}

}  // namespace

void bind_runs(nb::module_& module) {
  module.def("train", train_model);
  module.def("selfplay", play_games);
  module.def("match", play_match);
  module.def("command_line", command_line, nb::arg(), nb::arg(), nb::arg(), nb::arg().none());
  module.def(
      "status", [](const fs::path& run) { return to_text(read_status(RunDirectory(run))); },
      WithoutGil());
  module.def(
      "metrics",
      [](const fs::path& run, size_t count) {
        return to_text(sample_metrics(RunDirectory(run), count));
      },
      WithoutGil());
}

}  // namespace shahmat::python
