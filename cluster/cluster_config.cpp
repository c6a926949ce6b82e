#include "cluster/cluster_config.h"

#include <algorithm>

#include "base/text.h"
#include "cluster/gpu_options.h"

namespace shahmat {
namespace {

constexpr int kUsualGpusANode = 8;

// They go into #SBATCH lines, and a second line would be shell code.
void check_single_lines(const Settings& settings) {
  std::vector<std::string> keys{"cluster.account", "cluster.gpu_type"};
  for (const char* role : {"", "learner_", "worker_", "rater_"}) {
    for (const char* key : {"partition", "time", "options"})
      keys.push_back(concat("cluster.", role, key));
  }
  for (const std::string& key : keys) {
    if (std::ranges::any_of(std::get<std::string>(settings.value_of(key)),
                            [](unsigned char c) { return c < ' '; })) {
      settings.refuse(key, "it must be one line");
    }
  }
}

// An estimate, which docs/cluster.md explains. A power of two divides among nodes.
int ranks_to_keep_up(const RunConfig& config) {
  constexpr double kUncachedShare = 0.75;
  constexpr double kEvaluationsASample = 6;
  constexpr size_t kLeastBatchARank = 256;
  const double playing_gpus = config.cluster.workers * config.cluster.worker.gpus;
  const double evaluations_a_position = kUncachedShare * config.worker.games.simulations;
  const double wanted =
      playing_gpus * config.learner.reuse * kEvaluationsASample / evaluations_a_position;
  const auto most = static_cast<int>(config.learner.batch / kLeastBatchARank);
  int ranks = 1;
  while (ranks < wanted && 2 * ranks <= std::min(most, kMostOfAJob)) ranks *= 2;
  return ranks;
}

// All but its GPUs, as a job of one task.
JobRequest request_of(const JobOptions& own, const ClusterOptions& common) {
  JobRequest request{.partition = own.partition.empty() ? common.partition : own.partition,
                     .time = own.time.empty() ? common.time : own.time,
                     .options = own.options,
                     .given = {},
                     .cpus_a_task = own.cpus,
                     .memory_gb = own.memory_gb};
  request.given.add_line(common.options);
  request.given.add_line(own.options);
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

JobRequest spread(JobRequest request, int nodes, int tasks_a_node, int gpus_a_node) {
  request.nodes = nodes;
  request.tasks_a_node = tasks_a_node;
  request.gpus_a_node = gpus_a_node;
  request.memory_gb *= request.tasks_a_node;
  follow_cpus_per_gpu(request);
  return request;
}

std::vector<JobRequest> read_learner_layouts(const Settings& settings, const RunConfig& config) {
  const JobRequest one_rank = request_of(config.cluster.learner, config.cluster);
  int nodes = config.cluster.learner_nodes;
  if (nodes == 0) nodes = std::clamp(one_rank.given.number("nodes").value_or(0), 0, kMostOfAJob);
  const int fewest = std::max(nodes, 1);
  int gpus = config.cluster.learner.gpus;
  if (gpus < 0) gpus = (ranks_to_keep_up(config) + fewest - 1) / fewest * fewest;
  if (gpus % fewest != 0) {
    settings.refuse("cluster.learner_gpus",
                    concat("it must be a multiple of cluster.learner_nodes, ", nodes));
  }

  const auto on_nodes = [&](int count) {
    return spread(one_rank, count, std::max(gpus / count, 1), gpus / count);
  };
  std::vector<JobRequest> layouts;
  for (int count = fewest; count <= (nodes > 0 ? nodes : std::max(gpus, 1)); ++count) {
    if (gpus % count != 0) continue;
    if (JobRequest layout = on_nodes(count); shortfall_of(layout).empty())
      layouts.push_back(std::move(layout));
  }
  if (layouts.empty()) settings.refuse("cluster.learner_gpus", shortfall_of(on_nodes(fewest)));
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

ClusterConfig::ClusterConfig(const Settings& settings, const RunConfig& config)
    : ClusterOptions(config.cluster) {
  check_single_lines(settings);
  const auto one_process = [&](Role role, const JobOptions& job) {
    const JobRequest request = spread(request_of(job, *this), 1, 1, job.gpus);
    if (const std::string why = shortfall_of(request); !why.empty())
      settings.refuse(concat("cluster.", name_of(role), "_gpus"), why);
    return request;
  };
  learner_layouts = read_learner_layouts(settings, config);
  requests = {likeliest_of(learner_layouts), one_process(Role::Worker, worker),
              one_process(Role::Rater, rater)};
}

int ClusterConfig::jobs_wanted(Role role) const {
  if (role == Role::Worker) return workers;
  return role == Role::Learner || has_rater ? 1 : 0;
}

bool ClusterConfig::uses_gpus() const {
  return std::ranges::any_of(requests, [](const JobRequest& job) { return job.gpus_a_node > 0; });
}

}  // namespace shahmat
