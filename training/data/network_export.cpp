#include "base/error.h"
#include "base/output/output.h"
#include "base/sealed/sealed.h"
#include "nn/file/network_file.h"
#include "nn/lc0/lc0_network.h"
#include "nn/sources/open_network.h"
#include "rundir/run_directory.h"
#include "training/data/exports.h"

namespace shahmat {
namespace {

bool holds_network(const fs::path& file) { return start_of(file).find("shahmat network") == 2; }

bool holds_lc0_network(const fs::path& file) {
  // Only reading it tells it from other gzip files.
  return looks_like_lc0_network(start_of(file)) &&
         !decode_lc0_network(read_file(file, kMaxSealedBytes)).tensors.empty();
}

constexpr OutputKind kNetworkOutput{"a Shahmat network", true, holds_network};
constexpr OutputKind kLc0NetworkOutput{"an Lc0 network", true, holds_lc0_network};

}  // namespace

void export_network(const std::string& name, NetworkFormat format,
                    const std::optional<std::string>& out, const std::stop_token& stop,
                    const Notify& notify) {
  const bool for_lc0 = format == NetworkFormat::Lc0;
  const Network network = open_network(name, notify);
  const WeightBits bits =
      format == NetworkFormat::Shahmat16 ? WeightBits::Sixteen : WeightBits::ThirtyTwo;
  const std::string bytes = naming(
      name, [&] { return for_lc0 ? encode_lc0_network(network) : encode_network(network, bits); });
  std::vector<fs::path> inputs;
  if (name != kBuiltinNetwork) {
    inputs.emplace_back(name);
    for (const Publication& each : RunDirectory(name).list_networks()) inputs.push_back(each.path);
  }
  Output output(out, for_lc0 ? kLc0NetworkOutput : kNetworkOutput, inputs, stop);
  output.write(bytes);
  output.finish();
}

}  // namespace shahmat
