#include <iostream>
#include <random>

#include "cli/commands.h"
#include "engine/uci/uci_engine.h"

namespace shahmat::cli {
namespace {

int speak_uci(const NetworkFlags& flags) {
  parse_precision(flags.precision);
  const auto open = [&](const NetworkChoice& choice, const Notify& notify) {
    const Compute compute = choose_compute(choice.device, flags.precision, notify);
    return NetworkHost(compute.on_a_clock(), engine_batch_size(compute, choice.batch_size),
                       choice.threads, notify)
        .load(open_network(choice.network, notify));
  };
  // A device that was named on the command line is wrong usage if it is not there.
  if (flags.device != "auto") flags.choose();
  run_uci(std::cin, std::cout, {flags.network, flags.device, flags.threads.value_or(1)}, open,
          flags.seed.value_or(std::random_device()()));
  return 0;
}

}  // namespace

void declare_uci(CLI::App& app) {
  const auto [command, flags] =
      add_command(app, "uci", "Speak UCI", speak_uci, {"uci --net runs/default"});
  command.add_option("--net", flags.network, kNetworkHelp);
  flags.declare(command);
}

}  // namespace shahmat::cli
