#include "training/run/run_inputs.h"

#include "base/error.h"
#include "base/host/process.h"
#include "base/host/writing.h"
#include "base/version/version.h"
#include "nn/file/network_file.h"
#include "nn/sources/open_network.h"
#include "training/learner/ancestry.h"
#include "training/learner/run_feed.h"

namespace shahmat {
namespace {

constexpr std::string_view kNone = "none";

// A name that is gone or has a newer network is no mistake: the same command resumes.
void check_same_parent(const std::string& given, const RunDirectory& run, const Notify& notify) {
  const std::optional<Provenance::Source> parent = RunSources::read(run).parent;
  if (parent && parent->name == lasting_name(given)) return;
  if (!is_builtin(given) && !fs::exists(given)) return;
  const std::vector<Publication> networks = run.list_networks();
  if (networks.empty() || networks.back().step > 0) return;
  const Network first = read_network(networks.back().path);
  if (first.provenance.program.empty() && fs::is_directory(given)) return;
  if (first.id() == open_network(given, notify).id()) return;
  throw InputError(run.root().string(), " has begun, and not from ", given,
                   ": give --init a new --run, or leave it out to go on with this one");
}

}  // namespace

std::optional<Network> initial_network(const std::optional<std::string>& init,
                                       const RunDirectory& run, const Notify& notify) {
  run.check_usable();
  if (!init) return std::nullopt;
  if (run.list_checkpoints().empty()) {
    Network network = open_network(*init, notify);
    guess_ancestry_if_unrecorded(network, *init);
    return network;
  }
  check_same_parent(*init, run, notify);
  notify("the run has begun, so it goes on from its checkpoint and not from --init");
  return std::nullopt;
}

RunInputs::RunInputs(const RunOptions& options, Games games, const Notify& notify)
    : run_(options.directory),
      notify_(notify),
      init_(initial_network(options.init, run_, notify)),
      stored_(RunSources::read(run_)),
      sources_(stored_),
      may_have_forgotten_data_(games == Games::AsGivenOrStored && options.data.empty() &&
                               stored_.all_data.empty()) {
  if (init_) sources_.set_parent(options.init.value_or(""), *init_);
  if (!init_ && sources_.parent && run_.list_checkpoints().empty()) {
    throw InputError(run_.root().string(),
                     " was stopped before it had taken up its first network: ", "give --init ",
                     shell_word(sources_.parent->name), " again");
  }

  const bool plays = games == Games::OwnSelfplay;
  if (plays || (options.data.size() == 1 && options.data[0] == kNone)) {
    sources_.set_data({});
  } else if (!options.data.empty()) {
    sources_.set_data(options.data);
  }
  if (plays || options.teacher == kNone) {
    sources_.teacher.reset();
  } else if (options.teacher) {
    teacher_ = open_network(*options.teacher, notify);
    sources_.set_teacher(*options.teacher, *teacher_);
  } else if (sources_.teacher) {
    teacher_ = read_network(sources_.teacher_file(run_));
  }
}

std::unique_ptr<ShardFeed> RunInputs::open_feed(uint64_t seed, bool repeat) {
  if (!has_data()) return std::make_unique<RunFeed>(run_);
  for (const std::string& path : stored_.data) {
    if (sources_.data == stored_.data && !fs::exists(path)) {
      throw InputError(run_.root().string(), " learns from ", path,
                       ", which has been moved or deleted: give its new place as --data");
    }
  }
  auto feed = std::make_unique<DataFeed>(sources_.data, seed, repeat);
  const uint64_t before = std::exchange(sources_.shards, feed->size());
  if (before > 0 && before != feed->size()) {
    notify_(concat("the games of --data were in ", before, " shards, and are now in ", feed->size(),
                   before > feed->size() ? ": some have been moved or deleted" : "",
                   ". They are read from the beginning"));
  }
  return feed;
}

void RunInputs::check_against(const Checkpoint& checkpoint) const {
  const auto is_of_data = [](const auto& cursor) { return cursor.first.starts_with("data/"); };
  if (may_have_forgotten_data_ && !checkpoint.cursors.empty() &&
      std::ranges::all_of(checkpoint.cursors, is_of_data)) {
    throw InputError(
        run_.root().string(),
        " learned from --data under an earlier release, which did not store it. ",
        "Give it once more, with any --teacher; or --data none, for the run's workers");
  }
}

void RunInputs::store() const {
  if (teacher_ && (sources_.teacher != stored_.teacher || !fs::exists(teacher_file())))
    write_atomically(teacher_file(), encode_network(*teacher_));
  if (sources_ == stored_) return;
  sources_.store(run_);
  if (stored_.teacher && sources_.teacher != stored_.teacher)
    notify_(teacher_ ? "the run has a new teacher" : "the run goes on without its teacher");
  if (!stored_.data.empty() && !has_data())
    notify_("the run goes on from self-play, and no longer from --data");
}

Provenance RunInputs::provenance(const Settings& settings, bool began_trained) const {
  // The cluster's settings name accounts and paths, and do not bear on the network.
  Provenance made{.program = program_version(),
                  .settings = settings.without_folders().to_toml("cluster"),
                  .seed = std::get<int64_t>(settings.value_of("run.seed")),
                  .parent = sources_.parent,
                  .teachers = sources_.all_teachers,
                  .data = sources_.all_data};
  if (made.parent) made.parent->name = fs::path(made.parent->name).filename();
  if (!made.parent && began_trained)
    made.parent = {fs::exists(run_.warm_start()) ? "its warm start" : "not recorded"};
  return made;
}

}  // namespace shahmat
