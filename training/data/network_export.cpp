#include "base/error.h"
#include "base/output/output.h"
#include "base/sealed/sealed.h"
#include "nn/file/network_file.h"
#include "nn/host/backend.h"
#include "nn/lc0/lc0_network.h"
#include "nn/sources/open_network.h"
#include "rundir/layout/run_directory.h"
#include "training/data/exports.h"

namespace shahmat {
namespace {

bool holds_network(const fs::path& file) { return start_of(file).find("shahmat network") == 2; }

bool holds_lc0_network(const fs::path& file) {
  // Only reading it tells it from other gzip files.
  return looks_like_lc0_network(start_of(file)) &&
         !decode_lc0_network(read_file(file, kMaxSealedBytes)).tensors.empty();
}

// Its producer's name follows the two bytes of its version, a tag and a length.
bool holds_onnx(const fs::path& file) { return start_of(file).find("\x12\x07shahmat") == 2; }

constexpr OutputKind kNetworkOutput{"a Shahmat network", true, holds_network};
constexpr OutputKind kLc0NetworkOutput{"an Lc0 network", true, holds_lc0_network};
constexpr OutputKind kOnnxOutput{"an ONNX model of ours", true, holds_onnx};

std::string encoded(const Network& network, NetworkFormat format) {
  if (format == NetworkFormat::Lc0) return encode_lc0_network(network);
  if (format == NetworkFormat::Onnx) return backend().to_onnx(network);
  return encode_network(
      network, format == NetworkFormat::Shahmat16 ? WeightBits::Sixteen : WeightBits::ThirtyTwo);
}

const OutputKind& kind_of(NetworkFormat format) {
  if (format == NetworkFormat::Lc0) return kLc0NetworkOutput;
  return format == NetworkFormat::Onnx ? kOnnxOutput : kNetworkOutput;
}

}  // namespace

const std::map<std::string, NetworkFormat>& network_formats() {
  static const std::map<std::string, NetworkFormat> all{{"lc0", NetworkFormat::Lc0},
                                                        {"onnx", NetworkFormat::Onnx},
                                                        {"shahmat", NetworkFormat::Shahmat},
                                                        {"shahmat16", NetworkFormat::Shahmat16}};
  return all;
}

void export_network(const std::string& name, NetworkFormat format,
                    const std::optional<std::string>& out, const std::stop_token& stop,
                    const Notify& notify) {
  const Network network = open_network(name, notify);
  const std::string bytes = naming(name, [&] { return encoded(network, format); });
  std::vector<fs::path> inputs;
  if (!is_builtin(name)) {
    inputs.emplace_back(name);
    for (const Publication& each : RunDirectory(name).list_networks()) inputs.push_back(each.path);
  }
  Output output(out, kind_of(format), inputs, stop);
  output.write(bytes);
  output.finish();
}

}  // namespace shahmat
