#include "training/learner/ancestry.h"

#include "base/error.h"
#include "nn/file/network_file.h"

namespace shahmat {

uint64_t guess_inherited_positions(const RunDirectory& run) {
  constexpr uint64_t kPositionsIfUnknown = 100'000'000;
  const std::vector<Publication> networks = run.list_networks();
  try {
    const bool began_untrained =
        !networks.empty() && is_untrained(read_network(networks.back().path));
    return began_untrained ? 0 : kPositionsIfUnknown;
  } catch (const InputError&) {
    return kPositionsIfUnknown;
  }
}

void guess_ancestry_if_unrecorded(Network& network, const fs::path& origin) {
  if (!network.provenance.program.empty() || network.inherited_positions > 0 ||
      is_untrained(network))
    return;
  const fs::path folder = fs::absolute(origin).parent_path();
  const bool is_in_a_run = folder.filename() == "nets" && parse_network_name(origin.filename());
  network.inherited_positions =
      guess_inherited_positions(RunDirectory(is_in_a_run ? folder.parent_path() : origin));
}

}  // namespace shahmat
