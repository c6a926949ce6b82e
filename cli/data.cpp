#include <fmt/format.h>

#include "cli/commands.h"
#include "training/data/exports.h"
#include "training/data/file_check.h"
#include "training/data/importer.h"

namespace shahmat::cli {
namespace {

struct DataFlags {
  std::vector<std::string> paths;
  std::optional<std::string> out;
  std::string format;
  GameFilter filter;
  bool json = false;
};

int run_check(const DataFlags& flags) {
  const FileCheck found = check_files(flags.paths, console());
  if (flags.json) {
    print_json({{"files", found.files},
                {"games", found.games},
                {"positions", found.positions},
                {"shard_bytes", found.shard_bytes},
                {"duplicate_games", found.duplicate_games},
                {"damaged", found.damage}});
  } else {
    for (const std::string& line : found.damage) print(line);
    print(fmt::format(
        "{} files, {} damaged; {} games, {} of them duplicates; {} positions, {:.1f} bytes each",
        found.files, found.damage.size(), found.games, found.duplicate_games, found.positions,
        static_cast<double>(found.shard_bytes) /
            static_cast<double>(std::max<uint64_t>(found.positions, 1))));
  }
  return found.damage.empty() ? 0 : 1;
}

int run_import(const DataFlags& flags) {
  for (const std::string& path : flags.paths) {
    if (path != "-" && !fs::exists(path)) throw InputError(path, ": no such file or directory");
  }
  Importer importer(flags.out.value_or(""), flags.filter, console());
  const std::stop_callback on_stop(catch_signals(), [&] {
    if (!importer.abandon()) return;
    note("stopped: nothing was imported");
    std::_Exit(1);
  });
  for (const std::string& path : flags.paths) importer.read(path);
  // Ctrl-C also ends the program that feeds a pipe, which looks like the end of its games.
  heed_signals();
  const ImportReport report = importer.publish();
  const auto& [games, positions, directory] = report.added;
  if (flags.json) {
    print_json({{"games", games},
                {"positions", positions},
                {"duplicates", report.duplicates},
                {"skipped", report.skipped_games + report.damaged_files},
                {"skipped_games", report.skipped_games},
                {"damaged_files", report.damaged_files},
                {"filtered", report.filtered},
                {"unread_tags", report.unread_tags},
                {"directory", directory.string()}});
  } else {
    print(fmt::format("{} games, {} positions, in {}; {} already there, {}", games, positions,
                      directory.string(), report.duplicates, report.left_out()));
  }
  return report.damaged_files == 0 ? 0 : 1;
}

int run_export(const DataFlags& flags) {
  const std::map<std::string, GameFormat> formats{
      {"pgn", GameFormat::Pgn}, {"json", GameFormat::JsonLines}, {"v6", GameFormat::V6}};
  const auto [games, damaged, left_out] = export_games(
      flags.paths, formats.at(flags.format), flags.out, stop_for_output(flags.out), console());
  note(concat("exported ", games - left_out, " games",
              left_out > 0
                  ? concat("; left out ", left_out, " with no result or no target, which V6 needs")
                  : "",
              damaged > 0 ? concat("; ", damaged, " damaged shards were skipped") : ""));
  return damaged == 0 ? 0 : 1;
}

template <typename Number>
void declare_bounds(CLI::App& command, const std::string& name, Bounds<Number>& bounds,
                    const char* help) {
  const CLI::Range range(Number{0}, Number{1000000000});
  command.add_option("--min-" + name, bounds.least, help)->check(range);
  command.add_option("--max-" + name, bounds.most, help)->check(range);
}

}  // namespace

void declare_data(CLI::App& app) {
  constexpr const char* kShardsHelp = "Shards, directories of them, or runs";
  CLI::App& data = *app.add_subcommand("data", "Work with game records")->require_subcommand(1);
  const auto [check, check_flags] = add_command(
      data, "check", "Exit with 0 only if every file is whole", run_check, {"data check games"});
  check.add_option("path", check_flags.paths, kShardsHelp)->required();
  check.add_flag("--json", check_flags.json, "Print JSON");

  const auto [reading, flags] =
      add_command(data, "import", "Turn PGN, or Lc0's V6 records, into shards", run_import,
                  {"data import lichess.pgn.zst --min-rating 2000 --out games",
                   "data import - --min-seconds 300 --min-plies 20 --out games < a.pgn"});
  reading
      .add_option("path", flags.paths,
                  "Files (plain, gzip, zstd, xz or bzip2), tar or zip archives, directories, or "
                  "- for standard input")
      ->required();
  reading.add_option("--out", flags.out, "The directory for the shards")->required();
  declare_bounds(reading, "rating", flags.filter.rating, "Of the lower-rated player");
  declare_bounds(reading, "seconds", flags.filter.seconds,
                 "On a player's clock, with 40 increments");
  declare_bounds(reading, "plies", flags.filter.plies, "Of a game");
  reading.add_flag("--json", flags.json, "Print JSON");

  const auto [writing, export_flags] = add_command(
      data, "export", "Write games in another format", run_export,
      {"data export runs/default --format pgn --out games.pgn", "data export games --format json"});
  writing.add_option("path", export_flags.paths, kShardsHelp)->required();
  writing.add_option("--format", export_flags.format)
      ->check(CLI::IsMember({"pgn", "json", "v6"}))
      ->required();
  writing.add_option("--out", export_flags.out,
                     "Default: standard output. For v6: X.gz, X.v6, X.tar, X.tar.gz or DIRECTORY/");
}

}  // namespace shahmat::cli
