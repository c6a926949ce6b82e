#include "cluster/totals.h"

#include <fmt/format.h>

#include "base/text.h"
#include "cluster/gpu_options.h"

namespace shahmat {
namespace {

constexpr std::string_view kTotalsRow = "{:<8}{:>7}{:>7}{:>7}{:>11}{:>12}";

struct Totals {
  int64_t jobs = 0, gpus = 0, cpus = 0, memory_gb = 0;
  bool memory_is_known = true;

  void add(const JobRequest& request, int64_t count) {
    const int64_t nodes = count * request.nodes;
    jobs += count;
    gpus += nodes * gpus_granted_a_node(request);
    cpus += nodes * request.tasks_a_node * request.cpus_a_task;
    memory_gb += nodes * request.memory_gb;
    if (count > 0 && request.memory_gb == 0) memory_is_known = false;
  }

  std::string row(std::string_view name, std::string_view nodes_a_job) const {
    const std::string memory = memory_is_known ? concat(memory_gb) : "-";
    return std::string(trim(fmt::format(kTotalsRow, name, jobs, gpus, cpus, memory, nodes_a_job)));
  }
};

}  // namespace

std::string totals_table(const ClusterConfig& config) {
  std::string table =
      fmt::format(kTotalsRow, "", "jobs", "GPUs", "CPUs", "memory GB", "nodes each");
  Totals all;
  for (const Role role : kRoles) {
    const JobRequest& request = config.request(role);
    Totals own;
    own.add(request, config.jobs_wanted(role));
    all.add(request, config.jobs_wanted(role));
    table += concat('\n', own.row(name_of(role), concat(request.nodes)));
  }
  return concat(table, '\n', all.row("in all", ""));
}

}  // namespace shahmat
