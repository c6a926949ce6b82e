#include "base/error.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/networks/open_network.h"
#include "cli/output.h"
#include "nn/families/resnet/lc0/lc0_network.h"
#include "nn/file/network_file.h"
#include "rundir/run_directory.h"

namespace shahmat::cli {

int net_export(const Flags& flags) {
  Console console;
  const std::string name = flags.network.value_or(std::string(kBuiltinNetwork));
  const Network network = open_network(name, console.notifier());
  const std::string bytes = naming(name, [&] {
    return flags.format == "lc0" ? encode_lc0_network(network) : encode_network(network);
  });
  std::vector<fs::path> inputs;
  if (name != kBuiltinNetwork) {
    inputs.emplace_back(name);
    for (const Publication& each : RunDirectory(name).list_networks()) inputs.push_back(each.path);
  }
  Output output(flags.out, flags.format == "lc0" ? kLc0NetworkOutput : kNetworkOutput, inputs);
  output.write(bytes);
  output.finish();
  return 0;
}

}  // namespace shahmat::cli
