#include <fmt/format.h>

#include <iostream>

#include "base/error.h"
#include "cli/networks/open_network.h"
#include "cli/run_setup.h"
#include "cluster/fleet.h"
#include "cluster/snapshot.h"
#include "cluster/totals.h"
#include "nn/file/network_file.h"
#include "rundir/status.h"

namespace shahmat::cli {
namespace {

void print_line(const std::string& line) { std::cout << line << '\n' << std::flush; }

Settings stored_settings(const RunDirectory& run) {
  Settings settings;
  if (const auto stored = run.newest_config()) settings.apply_stored(*stored);
  return settings;
}

// A login node has no GPU, so the default preset goes by those that the jobs ask for.
Settings cluster_settings(const Flags& flags, const RunDirectory& run,
                          const std::optional<Network>& init, Console& console) {
  const auto resolved_for = [&](Device device) {
    Settings settings = settings_for(flags, run, device, init, console);
    if (flags.worker_count) settings.set("cluster.workers", *flags.worker_count, "--workers");
    if (flags.learner_gpus)
      settings.set("cluster.learner_gpus", *flags.learner_gpus, "--learner-gpus");
    return settings;
  };
  const Settings settings = resolved_for({});
  return !init && ClusterConfig(settings).uses_gpus() ? resolved_for({0}) : settings;
}

// What would otherwise fail only after hours in the queue.
void check_plan(const JobPlan& plan, const RunConfig& config) {
  if (!plan.run.list_checkpoints().empty())
    check_same_shape(plan.run, RunConfig(stored_settings(plan.run)).shape, config.shape);
  const JobRequest& learner = plan.config.request(Role::Learner);
  config.learner.check_ranks(learner.nodes * learner.tasks_a_node);
  parse_precision(plan.precision);
}

}  // namespace

int cluster_submit(const Flags& flags) {
  Console console;
  const RunDirectory run(fs::weakly_canonical(fs::absolute(flags.run) / "config").parent_path());
  const std::optional<Network> init = initial_network(flags, run, console);
  Settings settings = cluster_settings(flags, run, init, console);
  const fs::path program = fs::read_symlink("/proc/self/exe");
  fs::path image = settings.text("cluster.container");
  if (!image.empty()) {
    image = fs::absolute(image);
    settings.set("cluster.container", image.string(), "cluster.container");
  }
  const fs::path copy =
      image.empty() ? snapshot_path(run, program) : unpacked_image_path(run, image);
  JobPlan plan{run, ClusterConfig(settings), copy, {}, flags.precision};
  const fs::path first_network = run.cluster() / "first.net";
  if (init || (run.list_checkpoints().empty() && fs::exists(first_network)))
    plan.first_network = first_network;
  check_plan(plan, RunConfig(settings));
  fit_learner_to_nodes(plan);

  const std::vector<std::string> scripts = all_scripts(plan);
  if (flags.dry_run) {
    for (const std::string& script : scripts) print_line(script);
    console.note(totals_table(plan.config));
    console.note("Once the run is set up, the scripts (here 1.sh, 2.sh, ...) are submitted by:");
    for (const std::string& command : all_commands(plan)) console.note("  " + command);
    return 0;
  }
  if (plan.config.uses_gpus() && plan.config.container.empty() && !built_with_cuda()) {
    throw InputError(
        "the jobs ask for GPUs, but this build has no CUDA. Build one with "
        "./run --variant cuda13 build (or cuda12)");
  }
  for (const std::string& script : scripts) check_script(script);
  const std::vector<Job> existing = list_jobs(run);

  if (init) write_atomically(first_network, encode_network(*init));
  // The jobs play their own games.
  const RunSources stored = RunSources::read(run);
  RunSources sources = stored;
  if (init) sources.set_parent(flags.init.value_or(""), *init);
  sources.set_data({});
  sources.teacher.reset();
  if (sources != stored) sources.store(run);
  if (differs_from_stored(settings, run)) store_settings(settings, run, console);
  if (is_finished(run, read_learner_state(run))) {
    print_line(flags.run + " is finished: give a larger --minutes or --positions to extend it");
    return 0;
  }
  if (image.empty()) {
    take_snapshot(run, program);
  } else {
    if (!fs::exists(copy)) console.note("Unpacking the image for the run's jobs");
    unpack_image(run, image, plan.config.setup);
  }
  if (existing.empty()) remove_snapshots_except(run, plan.program);
  claim_directory(job_logs(run));
  bring_to_strength(plan, existing, print_line);
  if (existing.empty()) {
    print_line(totals_table(plan.config));
  } else {
    print_line(
        "Jobs that were kept take up a new budget at once, and other settings when they "
        "next start.\nFor other resources or a new build, stop them first.");
  }
  print_line(concat("Watch it:  ", launcher(), " cluster status --run ", shell_word(flags.run)));
  return 0;
}

int cluster_status(const Flags& flags) {
  const RunDirectory run(flags.run);
  Json state = read_status(run);
  const std::vector<Job> jobs = list_jobs(run);
  if (flags.json) {
    state["jobs"] = Json::array();
    for (const Job& job : jobs) {
      state["jobs"].push_back({{"id", job.id},
                               {"role", name_of(job.role)},
                               {"state", job.state},
                               {"time_used", job.time_used},
                               {"time_limit", job.time_limit},
                               {"place", job.place}});
    }
    print_line(to_text(state, 2));
    return 0;
  }

  print_status(state);
  std::map<std::pair<Role, std::string>, int> counts;
  for (const Job& job : jobs) {
    const std::string text = lower_case(job.state) + (job.is_pending() ? ' ' + job.place : "");
    ++counts[{job.role, job.role == Role::Worker ? text : concat(text, ", job ", job.id)}];
  }
  print_line(fmt::format("{:<10} {} in Slurm, with their logs in {}", "jobs", jobs.size(),
                         job_logs(run).string()));
  for (const auto& [kind, count] : counts)
    print_line(fmt::format("{:<10} {} {}: {}", "", count, name_of(kind.first), kind.second));
  if (!state["finished"] && std::ranges::count(jobs, Role::Learner, &Job::role) == 0)
    print_line("warning    the run is not finished, and has no learner's job: submit it again");
  return 0;
}

int cluster_stop(const Flags& flags) {
  const RunDirectory run(flags.run);
  // The jobs of a run that has been deleted can still be stopped.
  if (!run.exists() && list_jobs(run).empty()) throw InputError("there is no run in ", flags.run);
  stop_all(run, ClusterConfig(stored_settings(run)).warning_seconds, print_line);
  return 0;
}

}  // namespace shahmat::cli
