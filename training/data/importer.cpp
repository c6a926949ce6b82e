#include "training/data/importer.h"

#include "base/error.h"
#include "base/text_source.h"
#include "nn/v6/v6_games.h"
#include "records/file/shard.h"
#include "records/pgn/pgn_games.h"

namespace shahmat {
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
  if (looks_like_lc0_records(file.start) || name.ends_with(".v6.") || name.ends_with(".v6.gz."))
    return Format::V6;
  if (file.was_named || file.has_suffix(".pgn") || begins_as_pgn(file.start)) return Format::Pgn;
  return name.ends_with(".gz.") ? Format::V6 : Format::Other;
}

template <typename Number>
void check_order(const Bounds<Number>& bounds, std::string_view name) {
  if (bounds.least && bounds.most && *bounds.least > *bounds.most)
    throw InputError("--min-", name, " is above --max-", name);
}

fs::path checked(const fs::path& out, const GameFilter& filter) {
  if (fs::exists(out) && !fs::is_directory(out))
    throw InputError(out.string(), " is a file: --out names a directory");
  check_order(filter.rating, "rating");
  check_order(filter.seconds, "seconds");
  check_order(filter.plies, "plies");
  return out;
}

}  // namespace

std::string ImportReport::left_out() const {
  return concat(skipped_games, " games skipped, ", filtered, " filtered out, ", damaged_files,
                " files skipped");
}

void Importer::Examples::add(const std::string& kind) {
  constexpr size_t kMostKinds = 10;
  ++count;
  if (kinds.size() < kMostKinds || kinds.contains(kind)) ++kinds[kind];
}

std::string Importer::Examples::text() const {
  std::string text;
  uint64_t unnamed = count;
  for (const auto& [kind, times] : kinds) {
    text += concat(text.empty() ? "" : ", ", kind, times > 1 ? concat(" (", times, ")") : "");
    unnamed -= times;
  }
  return unnamed > 0 ? concat(text, " and ", unnamed, " more") : text;
}

Importer::Importer(const fs::path& out, const GameFilter& filter, Observer observer)
    : observer_(std::move(observer)),
      filter_(filter),
      folder_(checked(out, filter), observer_.note) {}

void Importer::read(const fs::path& path) {
  visit_input_files(path, std::bind_front(&Importer::read_file, this),
                    [&](const std::string& reason) {
                      ++report_.damaged_files;
                      observer_.note("skipped " + reason);
                    });
}

ImportReport Importer::publish() {
  if (other_files_.count > 0)
    observer_.note("passed over, as neither PGN nor V6: " + other_files_.text());
  if (unread_tags_.count > 0) {
    observer_.note(
        concat(unread_tags_.count,
               " games were filtered out for a tag that is not understood: ", unread_tags_.text()));
  }
  if (games_ == 0) throw InputError("found no game to import, in PGN or V6; ", report_.left_out());
  report_.added = folder_.publish();
  report_.duplicates = games_ - report_.added.games;
  report_.unread_tags = unread_tags_.count;
  return report_;
}

void Importer::read_file(const InputFile& file) {
  const Format format = format_of(file);
  if (format == Format::Pgn) {
    const Notify note = [&](const std::string& text) {
      observer_.note(concat(file.place, ": ", text));
    };
    read_pgn(file.content, {.game =
                                [&](const PgnGame& entry) {
                                  if (admits_length(entry.game.moves().size()))
                                    add(record_of(entry));
                                },
                            .skipped =
                                [&](const std::string& text) {
                                  ++report_.skipped_games;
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

bool Importer::admits_tags(const PgnTags& tags) {
  if (passes(filter_.admits_tags(tags))) return true;
  if (const std::string_view name = filter_.unread_tag(tags); !name.empty())
    unread_tags_.add(concat(name, ' ', in_quotes(tag_value(tags, name))));
  return false;
}

bool Importer::admits_length(size_t plies) {
  return passes(filter_.plies.admit(static_cast<int>(plies)));
}

bool Importer::passes(bool admitted) {
  if (!admitted && ++report_.filtered % 4096 == 0) show_progress();
  return admitted;
}

void Importer::add(GameRecord&& game) {
  folder_.add(std::move(game));
  if (++games_ % 4096 == 0) show_progress();
}

void Importer::show_progress() const {
  observer_.progress(
      concat(games_, " games",
             report_.filtered > 0 ? concat(", ", report_.filtered, " filtered out") : ""));
}

}  // namespace shahmat
