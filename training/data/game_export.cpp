#include "arena/contest/pgn_file.h"
#include "base/archive/gzip.h"
#include "base/error.h"
#include "base/host/writing.h"
#include "base/output/output.h"
#include "base/unpack/archive_reader.h"
#include "base/unpack/tar_writer.h"
#include "nn/v6/v6_games.h"
#include "records/file/shard.h"
#include "records/json/game_json.h"
#include "records/pgn/pgn_games.h"
#include "training/data/exports.h"

namespace shahmat {
namespace {

bool holds_json_games(const fs::path& file) {
  const std::string start = start_of(file);
  return start.starts_with(R"({"id":")") && start.find(R"(,"targets":[)") != std::string::npos;
}

bool holds_v6(const fs::path& file) {
  const std::string start = read_up_to(gunzipped(file_source(file)), kTellingBytes);
  if (start == tar_end() || looks_like_lc0_records(start)) return true;
  ArchiveReader archive(prefixed_source(start), ArchiveReader::TarZip);
  return archive.next_member().value_or("").starts_with("training.");
}

constexpr OutputKind kJsonOutput{"games as JSON", false, holds_json_games};
constexpr OutputKind kV6Output{"V6 records", true, holds_v6};

class Exporter {
 public:
  Exporter(const std::vector<std::string>& paths, std::stop_token stop, const Observer& observer)
      : stop_(std::move(stop)), observer_(observer), shards_(shards_in(paths)) {}

  void write_text(const std::optional<std::string>& path, const OutputKind& kind,
                  std::string (*text_of)(const GameRecord&)) {
    Output output(path, kind, shards_, stop_);
    for_each_game([&](const GameRecord& game) { output.write(text_of(game)); });
    output.finish();
  }

  // Lc0's trainer wants a gzip file for each game.
  void write_v6_files(const fs::path& directory) {
    for_each_game([&](const GameRecord& game) {
      if (!fits_v6(game)) return;
      // No shard passes for V6, so they need not be compared with each file.
      Output output(directory / v6_name(game), kV6Output, {}, stop_);
      output.write(gzip(encode_v6(game)));
      output.finish(Durability::Volatile);
    });
  }

  void write_v6_stream(const std::optional<std::string>& path) {
    const std::string name = lower_case(path.value_or(""));
    const bool in_tar =
        name.ends_with(".tar") || name.ends_with(".tar.gz") || name.ends_with(".tgz");
    const bool packed = !name.ends_with(".tar") && !name.ends_with(".v6");
    Output output(path, kV6Output, shards_, stop_);
    const auto write = [&](const std::string& bytes) {
      output.write(packed ? gzip(bytes) : bytes);
    };
    for_each_game([&](const GameRecord& game) {
      if (!fits_v6(game)) return;
      const std::string records = encode_v6(game);
      write(in_tar ? tar_member(v6_name(game), gzip(records)) : records);
    });
    if (in_tar) write(tar_end());
    output.finish();
  }

  ExportReport report;

 private:
  bool fits_v6(const GameRecord& game) {
    const bool fits = (!game.policy.empty() || game.trained_positions() > 0) && game.known_result();
    report.left_out += fits ? 0 : 1;
    return fits;
  }

  static std::string v6_name(const GameRecord& game) {
    return concat("training.", to_text(game.id), ".gz");
  }

  std::vector<GameRecord> whole_games_of(const fs::path& shard) {
    try {
      return read_checked_shard(shard);
    } catch (const InputError& error) {
      if (++report.damaged_shards == shards_.size()) throw;
      observer_.note(concat("skipped ", error.what()));
      return {};
    }
  }

  void for_each_game(const std::function<void(const GameRecord&)>& visit) {
    for (const fs::path& shard : shards_) {
      for (const GameRecord& game : whole_games_of(shard)) {
        visit(game);
        if (++report.games % 256 == 0) observer_.progress(concat(report.games, " games"));
      }
    }
  }

  std::stop_token stop_;
  const Observer& observer_;
  std::vector<fs::path> shards_;
};

}  // namespace

ExportReport export_games(const std::vector<std::string>& paths, GameFormat format,
                          const std::optional<std::string>& out, const std::stop_token& stop,
                          const Observer& observer) {
  Exporter exporter(paths, stop, observer);
  if (format == GameFormat::Pgn) {
    exporter.write_text(out, kPgnOutput, pgn_of);
  } else if (format == GameFormat::JsonLines) {
    exporter.write_text(out, kJsonOutput, json_line_of);
  } else if (out && (out->ends_with('/') || fs::is_directory(*out))) {
    exporter.write_v6_files(*out);
  } else {
    exporter.write_v6_stream(out);
  }
  return exporter.report;
}

}  // namespace shahmat
