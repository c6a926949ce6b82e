#include "training/data/import_folder.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <random>

#include "base/error.h"
#include "base/host/writing.h"
#include "records/file/shard.h"
#include "rundir/layout/run_directory.h"
#include "rundir/shards/shard_writer.h"
#include "rundir/workers.h"

namespace shahmat {
namespace {

constexpr std::string_view kDraftPrefix = ".import-";
constexpr std::string_view kDraftLockSuffix = ".lock";

Descriptor opened(const fs::path& path, int flags) {
  return Descriptor(::open(path.c_str(), flags | O_CLOEXEC, 0666));
}

// Imports take turns to begin and to end, where the file system has locks.
Descriptor take_turn(const fs::path& directory) {
  Descriptor turn = opened(directory, O_RDONLY);
  ::flock(turn.get(), LOCK_EX);
  return turn;
}

void remove_draft(const fs::path& lock) {
  std::error_code error;
  fs::remove_all(fs::path(lock).replace_extension(), error);
  if (!error) fs::remove(lock, error);
}

void remove_drafts_of_killed_imports(const fs::path& directory) {
  const Descriptor turn = take_turn(directory);
  std::error_code missing;
  for (const fs::path& path : fs::directory_iterator(directory, missing)) {
    if (!path.filename().native().starts_with(kDraftPrefix) || path.extension() != kDraftLockSuffix)
      continue;
    if (const Descriptor lock = opened(path, O_RDWR); ::flock(lock.get(), LOCK_EX | LOCK_NB) == 0)
      remove_draft(path);
  }
}

}  // namespace

// A hidden folder of shards, beside a file that is locked for as long as its import lives. It is
// made during a turn, so that the file is never seen before it is locked.
class ImportFolder::Draft {
 public:
  explicit Draft(const fs::path& directory)
      : path_(directory / concat(kDraftPrefix, ::getpid(), '-', std::random_device()())),
        lock_path_(concat(path_.native(), kDraftLockSuffix)),
        shards_(path_, ShardWriter::kLargestShard) {
    append_to_file(lock_path_, "");
    lock_ = opened(lock_path_, O_RDWR);
    ::flock(lock_.get(), LOCK_EX | LOCK_NB);
  }
  ~Draft() { remove_draft(lock_path_); }

  const fs::path& path() const { return path_; }
  ShardWriter& shards() { return shards_; }

  void finish() {
    shards_.flush();
    if (list_shards(path_, 0).size() != shards_.published().shards)
      throw Error(path_.string(), " was removed during the import, so nothing was imported");
  }

 private:
  fs::path path_, lock_path_;
  Descriptor lock_;
  ShardWriter shards_;
};

ImportFolder::ImportFolder(fs::path directory, const Notify& notify)
    : directory_(std::move(directory)), notify_(notify) {
  remove_drafts_of_killed_imports(directory_);
  known_.read_new_shards(directory_, notify, [&](const GameRecord& game) { known_.insert(game); });
}

ImportFolder::~ImportFolder() = default;

bool ImportFolder::abandon() {
  const std::scoped_lock lock(mutex_);
  if (is_published_) return false;
  draft_.reset();
  return is_abandoned_ = true;
}

void ImportFolder::check_wanted() const {
  if (is_abandoned_) throw Error("stopped: nothing was imported");
}

void ImportFolder::add(GameRecord&& game) {
  const std::scoped_lock lock(mutex_);
  check_wanted();
  if (!known_.insert(game)) return;
  if (!draft_) {
    std::error_code reported_by_the_draft;
    fs::create_directories(directory_, reported_by_the_draft);
    const Descriptor turn = take_turn(directory_);
    draft_ = std::make_unique<Draft>(directory_);
  }
  draft_->shards().add(std::move(game));
}

void ImportFolder::leave_out_what_others_added() {
  ImportedGames in_both;
  known_.read_new_shards(directory_, notify_, [&](const GameRecord& game) {
    if (known_.contains(game)) in_both.insert(game);
  });
  if (in_both.empty()) return;
  auto rest = std::make_unique<Draft>(directory_);
  for (const fs::path& shard : find_shards(draft_->path())) {
    for (GameRecord& game : read_shard(shard)) {
      if (!in_both.contains(game)) rest->shards().add(std::move(game));
    }
  }
  rest->finish();
  draft_ = std::move(rest);
}

ImportFolder::Added ImportFolder::publish() {
  const std::scoped_lock lock(mutex_);
  check_wanted();
  if (!draft_) return {.directory = directory_};
  draft_->finish();
  const Descriptor turn = take_turn(directory_);
  leave_out_what_others_added();
  is_published_ = true;
  const ShardWriter::Totals totals = draft_->shards().published();
  if (totals.games == 0) return {.directory = directory_};

  ::fsync(opened(draft_->path(), O_RDONLY).get());
  const fs::path folder =
      worker_directory(directory_, RunDirectory::numbered(claim_worker(directory_)));
  fs::rename(draft_->path(), folder);
  ::fsync(opened(folder.parent_path(), O_RDONLY).get());
  return {totals.games, totals.positions, folder};
}

}  // namespace shahmat
