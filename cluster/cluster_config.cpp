#include "cluster/cluster_config.h"

#include <algorithm>
#include <climits>

#include "base/text.h"
#include "cluster/gpu_options.h"

namespace shahmat {
namespace {

constexpr int kMostOfAJob = 4096;
constexpr int kMostWorkers = 100000;
constexpr int kUsualGpusANode = 8;

int whole(const Settings& settings, const std::string& key, int least, int most) {
  return static_cast<int>(settings.integer("cluster." + key, least, most));
}

// It goes into an #SBATCH line, and a second line would be shell code.
std::string one_line(const Settings& settings, const std::string& key) {
  std::string text = settings.text("cluster." + key);
  if (std::ranges::any_of(text, [](unsigned char c) { return c < ' '; }))
    settings.refuse("cluster." + key, "it must be one line");
  return text;
}

// An estimate, which docs/cluster.md explains. A power of two divides among nodes.
int ranks_to_keep_up(const Settings& settings) {
  constexpr double kUncachedShare = 0.75;
  constexpr double kEvaluationsASample = 6;
  constexpr int64_t kLeastBatchARank = 256;
  const double playing_gpus =
      whole(settings, "workers", 0, kMostWorkers) * whole(settings, "worker_gpus", 0, kMostOfAJob);
  const double evaluations_a_position =
      kUncachedShare * static_cast<double>(settings.integer("search.simulations", 1, INT_MAX));
  const double wanted = playing_gpus * settings.number("learner.reuse", 0, INT_MAX) *
                        kEvaluationsASample / evaluations_a_position;
  const int64_t most = settings.integer("learner.batch", 2, INT_MAX) / kLeastBatchARank;
  int ranks = 1;
  while (ranks < wanted && 2 * ranks <= std::min<int64_t>(most, kMostOfAJob)) ranks *= 2;
  return ranks;
}

// All but its GPUs, as a job of one task.
JobRequest read_request(const Settings& settings, Role role) {
  const std::string prefix = name_of(role) + '_';
  const auto own_or_common = [&](const std::string& key) {
    const std::string own = one_line(settings, prefix + key);
    return own.empty() ? one_line(settings, key) : own;
  };
  JobRequest request{.partition = own_or_common("partition"),
                     .time = own_or_common("time"),
                     .options = one_line(settings, prefix + "options"),
                     .given = {},
                     .cpus_a_task = whole(settings, prefix + "cpus", 1, kMostOfAJob),
                     .memory_gb = whole(settings, prefix + "memory_gb", 0, 1000000)};
  request.given.add_line(one_line(settings, "options"));
  request.given.add_line(request.options);
  if (request.given.asks_for_memory()) request.memory_gb = 0;
  request.cpus_a_task = request.given.number("cpus-per-task").value_or(request.cpus_a_task);
  return request;
}

// Why the job would fail after its wait in the queue; empty if it would not.
std::string shortfall_of(const JobRequest& request) {
  if (const int64_t granted = gpus_granted_a_node(request); granted < request.gpus_a_node) {
    return concat("it needs ", request.gpus_a_node, " GPUs a node, and the options ask for ",
                  granted);
  }
  for (const auto& [name, needed] : {std::pair{"nodes", request.nodes},
                                     {"ntasks-per-node", request.tasks_a_node},
                                     {"ntasks", request.nodes * request.tasks_a_node}}) {
    if (const int given = request.given.number(name).value_or(needed); given < needed)
      return concat("it needs --", name, '=', needed, ", and the options ask for ", given);
  }
  return "";
}

void follow_cpus_per_gpu(JobRequest& request) {
  if (const auto cpus = request.given.number("cpus-per-gpu")) {
    request.cpus_a_task = static_cast<int>(std::clamp<int64_t>(
        *cpus * (gpus_granted_a_node(request) / request.tasks_a_node), 1, kMostOfAJob));
  }
}

JobRequest read_one_process(const Settings& settings, Role role) {
  const std::string key = name_of(role) + "_gpus";
  JobRequest request = read_request(settings, role);
  request.gpus_a_node = whole(settings, key, 0, kMostOfAJob);
  follow_cpus_per_gpu(request);
  if (const std::string why = shortfall_of(request); !why.empty())
    settings.refuse("cluster." + key, why);
  return request;
}

JobRequest spread(JobRequest request, int gpus, int nodes) {
  request.nodes = nodes;
  request.gpus_a_node = gpus / nodes;
  request.tasks_a_node = std::max(request.gpus_a_node, 1);
  request.memory_gb *= request.tasks_a_node;
  follow_cpus_per_gpu(request);
  return request;
}

std::vector<JobRequest> read_learner_layouts(const Settings& settings) {
  const JobRequest one_rank = read_request(settings, Role::Learner);
  int nodes = whole(settings, "learner_nodes", 0, kMostOfAJob);
  if (nodes == 0) nodes = std::clamp(one_rank.given.number("nodes").value_or(0), 0, kMostOfAJob);
  const int fewest = std::max(nodes, 1);
  int gpus = whole(settings, "learner_gpus", -1, kMostOfAJob);
  if (gpus < 0) gpus = (ranks_to_keep_up(settings) + fewest - 1) / fewest * fewest;
  if (gpus % fewest != 0) {
    settings.refuse("cluster.learner_gpus",
                    concat("it must be a multiple of cluster.learner_nodes, ", nodes));
  }

  std::vector<JobRequest> layouts;
  for (int count = fewest; count <= (nodes > 0 ? nodes : std::max(gpus, 1)); ++count) {
    if (gpus % count != 0) continue;
    if (JobRequest layout = spread(one_rank, gpus, count); shortfall_of(layout).empty())
      layouts.push_back(std::move(layout));
  }
  if (layouts.empty())
    settings.refuse("cluster.learner_gpus", shortfall_of(spread(one_rank, gpus, fewest)));
  return layouts;
}

// Until Slurm has been asked.
const JobRequest& likeliest_of(const std::vector<JobRequest>& layouts) {
  const auto usual = std::ranges::find_if(
      layouts, [](const JobRequest& layout) { return layout.gpus_a_node <= kUsualGpusANode; });
  return usual == layouts.end() ? layouts.back() : *usual;
}

}  // namespace

std::string name_of(Role role) {
  return std::array{"learner", "worker", "rater"}[static_cast<size_t>(role)];
}

ClusterConfig::ClusterConfig(const Settings& settings)
    : workers(whole(settings, "workers", 0, kMostWorkers)),
      rater(settings.flag("cluster.rater")),
      account(one_line(settings, "account")),
      gpu_type(one_line(settings, "gpu_type")),
      options(one_line(settings, "options")),
      setup(settings.text("cluster.setup")),
      container(settings.text("cluster.container")),
      warning_seconds(whole(settings, "warning_seconds", 1, 65535)),
      most_failures(whole(settings, "most_failures", 1, 1000000)),
      learner_layouts(read_learner_layouts(settings)),
      requests{likeliest_of(learner_layouts), read_one_process(settings, Role::Worker),
               read_one_process(settings, Role::Rater)} {}

int ClusterConfig::jobs_wanted(Role role) const {
  if (role == Role::Worker) return workers;
  return role == Role::Learner || rater ? 1 : 0;
}

bool ClusterConfig::uses_gpus() const {
  return std::ranges::any_of(requests, [](const JobRequest& job) { return job.gpus_a_node > 0; });
}

}  // namespace shahmat
