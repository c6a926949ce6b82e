#include "base/archive/gzip.h"
#include "base/error.h"
#include "base/unpack/tar_writer.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/output.h"
#include "nn/v6/v6_games.h"
#include "records/file/shard.h"
#include "records/json/game_json.h"
#include "records/pgn/pgn_games.h"

namespace shahmat::cli {
namespace {

class Exporter {
 public:
  explicit Exporter(const Flags& flags) : shards_(shards_in(flags.paths)) {}

  void write_text(const std::optional<std::string>& path, const OutputKind& kind,
                  std::string (*text_of)(const GameRecord&)) {
    Output output(path, kind, shards_);
    for_each_game([&](const GameRecord& game) { output.write(text_of(game)); });
    output.finish();
  }

  // Lc0's trainer wants a gzip file for each game.
  void write_v6_files(const fs::path& directory) {
    for_each_game([&](const GameRecord& game) {
      if (!fits_v6(game)) return;
      // No shard passes for V6, so they need not be compared with each file.
      Output output(directory / v6_name(game), kV6Output, {});
      output.write(gzip(encode_v6(game)));
      output.finish(Durability::Volatile);
    });
  }

  void write_v6_stream(const std::optional<std::string>& path) {
    const std::string name = lower_case(path.value_or(""));
    const bool in_tar =
        name.ends_with(".tar") || name.ends_with(".tar.gz") || name.ends_with(".tgz");
    const bool packed = !name.ends_with(".tar") && !name.ends_with(".v6");
    Output output(path, kV6Output, shards_);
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

  int report() {
    console_.note(concat(
        "exported ", games_ - left_out_, " games",
        left_out_ > 0
            ? concat("; left out ", left_out_, " with no result or no target, which V6 needs")
            : "",
        damaged_ > 0 ? concat("; ", damaged_, " damaged shards were skipped") : ""));
    return damaged_ == 0 ? 0 : 1;
  }

 private:
  bool fits_v6(const GameRecord& game) {
    const bool fits = (!game.policy.empty() || game.trained_positions() > 0) && game.known_result();
    left_out_ += fits ? 0 : 1;
    return fits;
  }

  static std::string v6_name(const GameRecord& game) {
    return concat("training.", to_text(game.id), ".gz");
  }

  std::vector<GameRecord> whole_games_of(const fs::path& shard) {
    try {
      return read_checked_shard(shard);
    } catch (const InputError& error) {
      if (++damaged_ == shards_.size()) throw;
      console_.note(concat("skipped ", error.what()));
      return {};
    }
  }

  void for_each_game(const std::function<void(const GameRecord&)>& visit) {
    for (const fs::path& shard : shards_) {
      for (const GameRecord& game : whole_games_of(shard)) {
        visit(game);
        if (++games_ % 256 == 0) console_.progress(concat(games_, " games"));
      }
    }
  }

  Console console_;
  std::vector<fs::path> shards_;
  uint64_t games_ = 0, damaged_ = 0, left_out_ = 0;
};

}  // namespace

int data_export(const Flags& flags) {
  Exporter exporter(flags);
  if (flags.format == "pgn") {
    exporter.write_text(flags.out, kPgnOutput, pgn_of);
  } else if (flags.format == "json") {
    exporter.write_text(flags.out, kJsonOutput, json_line_of);
  } else if (flags.out && (flags.out->ends_with('/') || fs::is_directory(*flags.out))) {
    exporter.write_v6_files(*flags.out);
  } else {
    exporter.write_v6_stream(flags.out);
  }
  return exporter.report();
}

}  // namespace shahmat::cli
