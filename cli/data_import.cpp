#include <fmt/format.h>

#include <iostream>

#include "base/error.h"
#include "base/unpack/input_files.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "nn/v6/v6_games.h"
#include "records/pgn/pgn_games.h"
#include "rundir/heartbeat.h"
#include "rundir/run_directory.h"
#include "training/roles/shard_writer.h"

namespace shahmat::cli {
namespace {

enum class Format : uint8_t { Pgn, V6, Other };

// Archives and directories also hold licences and notes, and macOS adds files of its own.
Format format_of(const InputFile& file) {
  if (looks_like_lc0_records(file.start)) return Format::V6;
  const std::string name = lower_case(file.file_name);
  if (name.ends_with(".v6") || name.ends_with(".v6.gz"))
    return name.starts_with("._") ? Format::Other : Format::V6;
  if (file.was_named || begins_with_tag(trim(without_byte_order_mark(file.start))))
    return Format::Pgn;
  if (name.starts_with("._")) return Format::Other;
  if (name.ends_with(".pgn") || name.find(".pgn.") != std::string::npos) return Format::Pgn;
  return name.ends_with(".gz") ? Format::V6 : Format::Other;
}

template <typename Number>
void check_order(const Bounds<Number>& bounds, std::string_view name) {
  if (bounds.least && bounds.most && *bounds.least > *bounds.most)
    throw InputError("--min-", name, " is above --max-", name);
}

class Importer {
 public:
  Importer(fs::path out, const GameFilter& filter) : out_(std::move(out)), filter_(filter) {}

  void read(const fs::path& path) {
    visit_input_files(path, std::bind_front(&Importer::read_file, this),
                      [&](const std::string& reason) {
                        ++damaged_files_;
                        console_.note("skipped " + reason);
                      });
  }

  int finish(bool json) {
    console_.end_progress();
    const std::string left_out = fmt::format("{} games skipped, {} filtered out, {} files skipped",
                                             skipped_games_, filtered_, damaged_files_);
    if (!shards_) throw InputError("found no game to import, in PGN or V6; ", left_out);
    shards_->flush();
    const ShardWriter::Totals totals = shards_->published();
    if (json) {
      std::cout << to_text({{"games", totals.games},
                            {"positions", totals.positions},
                            {"skipped", skipped_games_ + damaged_files_},
                            {"skipped_games", skipped_games_},
                            {"damaged_files", damaged_files_},
                            {"filtered", filtered_},
                            {"directory", directory_.string()}},
                           2)
                << '\n';
    } else {
      std::cout << fmt::format("{} games, {} positions, in {}; {}\n", totals.games,
                               totals.positions, directory_.string(), left_out);
    }
    return damaged_files_ == 0 ? 0 : 1;
  }

 private:
  void read_file(const InputFile& file) {
    const Format format = format_of(file);
    if (format == Format::Pgn) {
      read_pgn(file.content,
               {.game =
                    [&](const PgnGame& entry) {
                      if (admits_length(entry.game.moves().size())) add(record_of(entry));
                    },
                .skipped =
                    [&](const std::string& note) {
                      ++skipped_games_;
                      console_.note(concat(file.place, ": ", note));
                    },
                .wants = [&](const PgnTags& tags) { return passes(filter_.admits_tags(tags)); }});
    } else if (format == Format::V6) {
      decode_v6(file.content, [&](GameRecord&& game) {
        if (passes(filter_.admits_tags({})) && admits_length(game.moves.size()))
          add(std::move(game));
      });
    }
  }

  bool admits_length(size_t plies) { return passes(filter_.plies.admit(static_cast<int>(plies))); }

  bool passes(bool admitted) {
    if (!admitted && ++filtered_ % 4096 == 0) show_progress();
    return admitted;
  }

  void add(GameRecord&& game) {
    if (!shards_) {
      directory_ = out_ / RunDirectory::numbered(claim_next_number(out_));
      shards_.emplace(directory_, ShardWriter::kLargestShard);
    }
    shards_->add(std::move(game));
    if (++games_ % 4096 == 0) show_progress();
  }

  void show_progress() {
    console_.progress(
        concat(games_, " games", filtered_ > 0 ? concat(", ", filtered_, " filtered out") : ""));
  }

  Console console_;
  fs::path out_, directory_;
  GameFilter filter_;
  std::optional<ShardWriter> shards_;  // made for the first game, so that bad input leaves nothing
  uint64_t games_ = 0, skipped_games_ = 0, damaged_files_ = 0, filtered_ = 0;
};

}  // namespace

int data_import(const Flags& flags) {
  const fs::path out = flags.out.value_or("");
  if (fs::exists(out) && !fs::is_directory(out))
    throw InputError(out.string(), " is a file: --out names a directory");
  for (const std::string& path : flags.paths) {
    if (path != "-" && !fs::exists(path)) throw InputError(path, ": no such file or directory");
  }
  check_order(flags.filter.rating, "rating");
  check_order(flags.filter.seconds, "seconds");
  check_order(flags.filter.plies, "plies");

  Importer importer(out, flags.filter);
  for (const std::string& path : flags.paths) importer.read(path);
  return importer.finish(flags.json);
}

}  // namespace shahmat::cli
