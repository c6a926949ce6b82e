#include "training/ladder/successor.h"

#include "base/error.h"
#include "base/host/writing.h"
#include "nn/file/network_file.h"
#include "training/config/run_sources.h"

namespace shahmat {
namespace {

// The newer half of the elder's games, since early ones teach little. It takes the shards in a
// random order, those that it has read least first, and so new ones as they come.
class ElderFeed final : public ShardFeed {
 public:
  ElderFeed(const Learner& elder, uint64_t seed) : elder_(elder), seed_(seed) {}

  std::optional<fs::path> next() override {
    const auto entries = elder_.history().last(elder_.progress().positions / 2);
    uint64_t& count = cursors_["elder"];
    const auto order_of = [&](const ShardHistory::Entry& entry) {
      return std::pair(readings_[entry.shard], hash_text(entry.shard, derive_seed(seed_, count)));
    };
    for (size_t tries = entries.size(); tries > 0; --tries) {
      const std::string& name = std::ranges::min_element(entries, {}, order_of)->shard;
      fs::path shard = fs::path("../..") / name;
      const bool is_usable = elder_.may_read(name);
      readings_[name] = is_usable ? readings_[name] + 1 : UINT64_MAX;
      if (!is_usable) continue;
      ++count;
      return shard;
    }
    return std::nullopt;
  }

 private:
  const Learner& elder_;
  uint64_t seed_;
  std::map<std::string, uint64_t> readings_;
};

Settings settings_of(const RunDirectory& folder) {
  folder.check_usable();
  const auto stored = folder.newest_config();
  if (!stored) throw Error("the settings of ", folder.root().string(), " were deleted");
  return Settings::stored_in(*stored);
}

Checkpoint checkpoint_of(const RunDirectory& folder, const Notify& notify) {
  std::optional<Checkpoint> checkpoint = load_newest_checkpoint(folder, notify);
  if (!checkpoint) throw Error(folder.root().string(), " has no checkpoint");
  return std::move(*checkpoint);
}

}  // namespace

void Successor::create(const RunDirectory& folder, const Settings& settings,
                       const Checkpoint& first, const std::optional<Network>& teacher) {
  fs::remove_all(folder.root());
  write_atomically(folder.next_config(), settings.to_toml());
  if (teacher) {
    RunSources sources;
    sources.set_teacher(describe(teacher->shape), *teacher);
    write_atomically(sources.teacher_file(folder), encode_network(*teacher));
    sources.store(folder);
  }
  write_atomically(folder.checkpoint(0, 0), encode_checkpoint(first));
}

Successor::Successor(const RunDirectory& folder, const Learner& elder,
                     const LearnerHardware& hardware,
                     const std::function<std::unique_ptr<Evaluator>(const Network&)>& teaching,
                     const Notify& notify, const std::stop_token& stop)
    : settings_(settings_of(folder)),
      config_(settings_),
      // Whoever has the elder's claim is the only one to ask for this.
      claim_(
          folder, [](const std::string&) {}, stop, /*lease_seconds=*/0),
      feed_(std::make_unique<ElderFeed>(elder, config_.seed)),
      learner_(folder, config_, claim_, checkpoint_of(folder, notify), *feed_, hardware, notify,
               stop) {
  if (const RunSources sources = RunSources::read(folder); sources.teacher) {
    const Network teacher = read_network(sources.teacher_file(folder));
    learner_.use_teacher(teaching(teacher), teacher.from_zero);
  }
  learner_.start();
}

}  // namespace shahmat
