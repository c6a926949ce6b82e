#include "benchmarks/gpu/lc0_peer.h"

#include <algorithm>

#include "base/error.h"
#include "base/host/process.h"
#include "benchmarks/gpu/child.h"
#ifndef SHAHMAT_CORE_ONLY
#include "nn/lc0/lc0_network.h"
#endif

namespace shahmat::gpu_check {

#ifdef SHAHMAT_CORE_ONLY
double lc0_rate(const Setup& /*setup*/, const Network& /*network*/, size_t /*batches*/) {
  throw Error("the core alone cannot write Lc0's files: use ./run gpu-check");
}
#else
namespace {

double rate_with(const Setup& setup, const std::string& weights,
                 const std::vector<std::string>& flags) {
  std::vector<std::string> command{setup.device_flag,
                                   "--exec",
                                   setup.lc0,
                                   "backendbench",
                                   "--weights=/dev/stdin",
                                   concat("--start-batch-size=", setup.batch()),
                                   concat("--max-batch-size=", setup.batch())};
  command.insert(command.end(), flags.begin(), flags.end());
  const ProgramResult result = run_program(Child::command(command), weights);
  // Its row begins with the batch size, and the mean rate.
  for (const std::string_view line : split(result.output, '\n')) {
    const auto cells = split(line, ',');
    if (cells.size() < 2 || trim(cells[0]) != concat(setup.batch())) continue;
    if (const auto rate = parse_number<double>(trim(cells[1]))) return *rate;
  }
  const std::string_view said = trim(trim(result.errors).empty() ? result.output : result.errors);
  throw Error(setup.lc0, result.succeeded ? " gave no speed" : " failed", said.empty() ? "" : ": ",
              said.substr(said.rfind('\n') + 1));
}

}  // namespace

double lc0_rate(const Setup& setup, const Network& network, size_t batches) {
  const std::string weights = encode_lc0_network(network);
  const std::string count = concat("--batches=", batches);
  if (!setup.on_gpu()) return rate_with(setup, weights, {count});
  // Its threads also encode the positions, so it gets more of them than we have lanes.
  const std::string threads = concat("--threads=", std::min(setup.threads, 8));
  double best = 0;
  for (const char* streams : {"false", "true"}) {
    const std::string options =
        concat("--backend-opts=gpu=", setup.devices[0].gpu, ",multi_stream=", streams);
    best =
        std::max(best, rate_with(setup, weights, {count, threads, "--backend=cuda-fp16", options}));
  }
  return best;
}
#endif

}  // namespace shahmat::gpu_check
