#include <fmt/format.h>

#include <iostream>
#include <map>

#include "base/error.h"
#include "base/text_source.h"
#include "base/unpack/input_files.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/import_folder.h"
#include "nn/v6/v6_games.h"
#include "records/file/shard.h"
#include "records/pgn/pgn_games.h"
#include "rundir/heartbeat.h"

namespace shahmat::cli {
namespace {

enum class Format : uint8_t { Pgn, V6, Other };

bool begins_as_pgn(const std::string& start) {
  try {
    const std::string text = read_up_to(text_source(prefixed_source(start)), start.size());
    return begins_with_tag(trim(without_byte_order_mark(text)));
  } catch (const InputError&) {
    return false;
  }
}

// Archives and directories also hold licences and notes.
Format format_of(const InputFile& file) {
  const std::string name = lower_case(file.file_name) + '.';
  const auto has_suffix = [&](const char* suffix) {
    return name.find(suffix) != std::string::npos;
  };
  if (looks_like_lc0_records(file.start) || name.ends_with(".v6.") || name.ends_with(".v6.gz."))
    return Format::V6;
  if (file.was_named || has_suffix(".pgn.") || begins_as_pgn(file.start)) return Format::Pgn;
  return name.ends_with(".gz.") ? Format::V6 : Format::Other;
}

// Counts things that may be many, and names the first few kinds.
class Examples {
 public:
  void add(const std::string& kind) {
    ++count_;
    if (kinds_.size() < kMostKinds || kinds_.contains(kind)) ++kinds_[kind];
  }

  uint64_t count() const { return count_; }

  std::string text() const {
    std::string text;
    uint64_t unnamed = count_;
    for (const auto& [kind, times] : kinds_) {
      text += concat(text.empty() ? "" : ", ", kind, times > 1 ? concat(" (", times, ")") : "");
      unnamed -= times;
    }
    return unnamed > 0 ? concat(text, " and ", unnamed, " more") : text;
  }

 private:
  static constexpr size_t kMostKinds = 10;
  std::map<std::string, uint64_t> kinds_;
  uint64_t count_ = 0;
};

template <typename Number>
void check_order(const Bounds<Number>& bounds, std::string_view name) {
  if (bounds.least && bounds.most && *bounds.least > *bounds.most)
    throw InputError("--min-", name, " is above --max-", name);
}

class Importer {
 public:
  Importer(const fs::path& out, const GameFilter& filter)
      : folder_(out, console_.notifier()), filter_(filter) {}

  void read(const fs::path& path) {
    visit_input_files(path, std::bind_front(&Importer::read_file, this),
                      [&](const std::string& reason) {
                        ++damaged_files_;
                        console_.note("skipped " + reason);
                      });
  }

  int finish(bool json) {
    console_.end_progress();
    if (other_files_.count() > 0)
      console_.note("passed over, as neither PGN nor V6: " + other_files_.text());
    if (unread_tags_.count() > 0) {
      console_.note(concat(
          unread_tags_.count(),
          " games were filtered out for a tag that is not understood: ", unread_tags_.text()));
    }
    const std::string left_out = fmt::format("{} games skipped, {} filtered out, {} files skipped",
                                             skipped_games_, filtered_, damaged_files_);
    if (games_ == 0) throw InputError("found no game to import, in PGN or V6; ", left_out);
    const ImportFolder::Added added = folder_.publish();
    const uint64_t duplicates = games_ - added.games;
    if (json) {
      std::cout << to_text({{"games", added.games},
                            {"positions", added.positions},
                            {"duplicates", duplicates},
                            {"skipped", skipped_games_ + damaged_files_},
                            {"skipped_games", skipped_games_},
                            {"damaged_files", damaged_files_},
                            {"filtered", filtered_},
                            {"unread_tags", unread_tags_.count()},
                            {"directory", added.directory.string()}},
                           2)
                << '\n';
    } else {
      std::cout << fmt::format("{} games, {} positions, in {}; {} already there, {}\n", added.games,
                               added.positions, added.directory.string(), duplicates, left_out);
    }
    return damaged_files_ == 0 ? 0 : 1;
  }

 private:
  void read_file(const InputFile& file) {
    const Format format = format_of(file);
    if (format == Format::Pgn) {
      const Notify note = [&](const std::string& text) {
        console_.note(concat(file.place, ": ", text));
      };
      read_pgn(file.content, {.game =
                                  [&](const PgnGame& entry) {
                                    if (admits_length(entry.game.moves().size()))
                                      add(record_of(entry));
                                  },
                              .skipped =
                                  [&](const std::string& text) {
                                    ++skipped_games_;
                                    note(text);
                                  },
                              .wants = std::bind_front(&Importer::admits_tags, this),
                              .mended = note});
    } else if (format == Format::V6) {
      decode_v6(file.content, [&](GameRecord&& game) {
        if (admits_tags({}) && admits_length(game.moves.size())) add(std::move(game));
      });
    } else if (!file.file_name.ends_with(kShardSuffix)) {
      other_files_.add(file.place);
    }
  }

  bool admits_tags(const PgnTags& tags) {
    if (passes(filter_.admits_tags(tags))) return true;
    if (const std::string_view name = filter_.unread_tag(tags); !name.empty())
      unread_tags_.add(concat(name, ' ', in_quotes(tag_value(tags, name))));
    return false;
  }

  bool admits_length(size_t plies) { return passes(filter_.plies.admit(static_cast<int>(plies))); }

  bool passes(bool admitted) {
    if (!admitted && ++filtered_ % 4096 == 0) show_progress();
    return admitted;
  }

  void add(GameRecord&& game) {
    folder_.add(std::move(game));
    if (++games_ % 4096 == 0) show_progress();
  }

  void show_progress() {
    console_.progress(
        concat(games_, " games", filtered_ > 0 ? concat(", ", filtered_, " filtered out") : ""));
  }

  Console console_;
  ImportFolder folder_;
  GameFilter filter_;
  Examples other_files_, unread_tags_;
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
