// shahmat-engine: the UCI engine alone, without LibTorch.
#include <CLI/CLI.hpp>
#include <iostream>
#include <random>

#include "base/version/version.h"
#include "engine/play/signature.h"
#include "engine/uci/uci_engine.h"
#include "nn/sources/open_network.h"

namespace shahmat {
namespace {

int run(int argc, char** argv) {
  NetworkChoice evaluation{std::string(kBuiltinNetwork)};
  uint64_t seed = std::random_device()();
  std::string precision = "auto";
  CLI::App app("Shahmat's UCI chess engine.", "shahmat-engine");
  app.set_version_flag("--version", shahmat::program_version());
  app.add_option("--net", evaluation.network, kNetworkHelp);
  app.add_option("--threads", evaluation.threads, "Default: 1")->check(CLI::Range(1, 4096));
  app.add_option("--seed", seed, "Of the chance in play at a limited strength");
  app.add_option("--precision", precision, "Of evaluating a deep network")
      ->check(CLI::IsMember({"auto", "fp32", "int16"}));
  const CLI::Option* signatures =
      app.add_flag("--signatures", "Print the search's signatures, to compare two builds, and end");
  app.get_formatter()->enable_footer_formatting(false);
  app.footer(
      "Examples:\n"
      "  shahmat-engine\n"
      "  shahmat-engine --net runs/default --threads 2");
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  if (signatures->count() > 0) {
    const auto [adaptive, plain, gumbel, puct_root] = search_signatures();
    std::cout << adaptive << ' ' << plain << ' ' << gumbel << ' ' << puct_root << '\n';
    return 0;
  }
  const auto open = [&](const NetworkChoice& choice, const Notify& notify) {
    return cpu_evaluators(open_network(choice.network, notify), parse_precision(precision));
  };
  run_uci(std::cin, std::cout, evaluation, open, seed);
  return 0;
}

}  // namespace
}  // namespace shahmat

int main(int argc, char** argv) {
  try {
    return shahmat::run(argc, argv);
  } catch (const std::exception& error) {
    std::cerr << "shahmat-engine: " << error.what() << '\n';
    return 1;
  }
}
