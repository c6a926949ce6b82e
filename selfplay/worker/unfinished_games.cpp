#include "selfplay/worker/unfinished_games.h"

#include <fstream>

#include "base/error.h"
#include "base/host/writing.h"
#include "base/sealed/sealed.h"
#include "records/file/shard.h"
#include "rundir/life.h"
#include "rundir/workers.h"

namespace shahmat {
namespace {

constexpr std::string_view kKind = "unfinished games";
constexpr uint32_t kVersion = 1;
constexpr double kSecondsToBeTakenForDead = 300;

// The payload is a line, "WORKER SEQUENCE", and a shard. Any of its games that the worker went on
// to finish are in its shards from that sequence number on.
std::string encode(const std::string& worker, uint64_t sequence, std::vector<GameRecord> games) {
  for (GameRecord& game : games) game.ending = Ending::LengthLimit;
  return seal(kKind, kVersion, concat(worker, ' ', sequence, '\n', encode_shard(games)));
}

std::set<GameId> games_published(const RunDirectory& run, const std::string& worker,
                                 uint64_t first) {
  const std::vector<uint64_t> listed = list_shards(worker_directory(run.games(), worker), first);
  const uint64_t end =
      std::max(listed.empty() ? 0 : listed.back() + 1,
               read_heartbeat(run.workers() / worker).value("shards", uint64_t{0}));
  std::set<GameId> ids;
  for (uint64_t sequence = first; sequence < end; ++sequence) {
    for (const GameRecord& game : read_shard(run.root() / run_shard(worker, sequence)))
      ids.insert(game.id);
  }
  return ids;
}

std::vector<GameRecord> read_still_unfinished(const RunDirectory& run, const fs::path& file) {
  const std::string payload = unseal(kKind, kVersion, read_file(file, kMaxSealedBytes));
  const size_t line_end = payload.find('\n');
  const auto words = split_words(std::string_view(payload).substr(0, line_end));
  const auto sequence = words.size() == 2 ? parse_number<uint64_t>(words[1]) : std::nullopt;
  if (!sequence) throw InputError("its first line is damaged");

  const std::set<GameId> finished = games_published(run, std::string(words[0]), *sequence);
  std::vector<GameRecord> games = decode_shard(std::string_view(payload).substr(line_end + 1));
  std::erase_if(games, [&](const GameRecord& game) { return finished.contains(game.id); });
  for (GameRecord& record : games) {
    replay(record);
    Game game(record.start);
    for (const MoveRecord& entry : record.moves) game.play(entry.move);
    if (game.ending() != Ending::None) throw InputError("a game is over");
    record.ending = Ending::None;
  }
  return games;
}

// Returns whose they were, or nothing. Of several who rename one file, one succeeds.
std::optional<std::string> claim_orphans(const RunDirectory& run, const fs::path& own_file) {
  const FileClock clock(run.workers());
  const std::set<std::string> excluded = excluded_workers(run);
  for (const std::string& name : list_names(run.unfinished())) {
    const Sighting owner(run.workers() / name, clock);
    if (owner.shows_life(kSecondsToBeTakenForDead) && !is_from_an_earlier_start(owner.state))
      continue;
    std::error_code error;
    if (excluded.contains(name)) {
      fs::remove(run.unfinished() / name, error);
      continue;
    }
    fs::rename(run.unfinished() / name, own_file, error);
    if (!error) return name;
  }
  return std::nullopt;
}

void confirm_owner(const fs::path& file) {
  if (!std::ifstream(file))
    throw Error("another worker has taken this one for dead, and plays its games on");
}

}  // namespace

UnfinishedGames::UnfinishedGames(RunDirectory run, Worker& worker, const Notify& notify)
    : run_(std::move(run)), worker_(worker), file_(run_.unfinished() / worker.name()) {
  std::vector<GameRecord> games;
  if (const auto owner = claim_orphans(run_, file_)) {
    remove_temporary_files(newest_bucket(run_.games(), *owner));
    try {
      games = read_still_unfinished(run_, file_);
      notify(concat("playing on ", games.size(), " games of worker ", *owner));
    } catch (const InputError& error) {
      notify(concat("dropped the unfinished games of worker ", *owner, ": ", error.what()));
    }
  }
  write_atomically(file_, encode(worker.name(), 0, games));
  worker.take_over(std::move(games));
  worker.shards().guard_with([file = file_] { confirm_owner(file); });
}

void UnfinishedGames::save() {
  const uint64_t sequence = worker_.shards().published().shards;
  std::vector<GameRecord> games = worker_.unfinished_games();
  worker_.shards().flush();
  worker_.shards().confirm_directory();
  confirm_owner(file_);
  write_atomically(file_, encode(worker_.name(), sequence, std::move(games)));
}

}  // namespace shahmat
