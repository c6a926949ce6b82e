#include "training/run/selfplay.h"

#include <fmt/format.h>

#include "cli/commands.h"

namespace shahmat::cli {
namespace {

struct SelfplayFlags {
  SelfplayJob given;
  RunFlags run;
  ComputeFlags compute;
  std::optional<std::string> network;
  std::string out;
};

void print_shift(const ShiftReport& shift) {
  print(fmt::format("{} games, {} positions, in {}", shift.published.games,
                    shift.published.positions, shift.directory.string()));
  if (!shift.devices.empty()) print("Devices" + device_text(shift.devices));
  if (const Resignation::Report& report = shift.resignation; report.cases > 0) {
    print(
        fmt::format("Of {} sides that would have resigned in games played out, {} drew or won; {}",
                    report.cases, report.errors,
                    report.threshold == Resignation::kNever
                        ? "resignation is off"
                        : fmt::format("the threshold is {:.2f}", report.threshold)));
  }
  if (shift.dropped_games > 0)
    print(concat(shift.dropped_games, " games were dropped: the network's output was not finite"));
}

int run_selfplay(const SelfplayFlags& flags) {
  SelfplayJob job = flags.given;
  job.settings.seed = flags.compute.seed;
  job.compute = flags.compute.choose();
  job.threads = flags.compute.threads_or_cores();
  const std::stop_token stop = catch_signals();
  const std::optional<ShiftReport> shift =
      flags.network ? selfplay_with(*flags.network, flags.out, job, stop, console())
                    : selfplay_for(RunDirectory(flags.run.directory), job, stop, console());
  if (shift) print_shift(*shift);
  return 0;
}

}  // namespace

void declare_selfplay(CLI::App& app) {
  const auto [command, flags] = add_command(
      app, "selfplay", "Play games for a run, or from a fixed network", run_selfplay,
      {"selfplay --run runs/default", "selfplay --net builtin --games 1000 --out games"});
  flags.run.declare(command);
  declare_settings(command, flags.given.settings);
  flags.compute.declare(command);
  auto* network = command.add_option("--net", flags.network, kNetworkHelp)->excludes("--run");
  network->needs(
      command.add_option("--out", flags.out, "Where the games of --net go")->needs(network));
  command.add_option("--games", flags.given.games, "Stop after so many games")
      ->check(CLI::Range(1, INT32_MAX));
}

}  // namespace shahmat::cli
