#include "base/host/process.h"
#include "cli/commands.h"
#include "cluster/submission.h"
#include "cluster/totals.h"
#include "training/status/status.h"

namespace shahmat::cli {
namespace {

struct SubmitFlags {
  SubmissionOptions given;
  RunFlags run;
  ComputeFlags compute;
  std::optional<int64_t> workers, learner_gpus;
  bool dry_run = false;
};

int run_submit(const SubmitFlags& flags) {
  SubmissionOptions options = flags.given;
  options.directory = flags.run.directory;
  options.precision = flags.compute.precision;
  options.program = this_program().file();
  options.settings.has_model = static_cast<bool>(this_program().model);
  options.settings.seed = flags.compute.seed;
  Assignments& more = options.settings.assignments;
  if (flags.workers) more.push_back({"cluster.workers", *flags.workers, "--workers"});
  if (flags.learner_gpus)
    more.push_back({"cluster.learner_gpus", *flags.learner_gpus, "--learner-gpus"});

  const Submission submission(options, note);
  const JobPlan& plan = submission.plan();
  if (flags.dry_run) {
    for (const std::string& script : all_scripts(plan)) print(script);
    note(totals_table(plan.config));
    note("Once the run is set up, the scripts (here 1.sh, 2.sh, ...) are submitted by:");
    for (const std::string& command : all_commands(plan)) note("  " + command);
    return 0;
  }
  const Submission::Outcome outcome = submission.submit(print);
  if (outcome == Submission::Outcome::RunIsFinished) {
    print(flags.run.directory +
          " is finished: give a larger --minutes or --positions to extend it");
    return 0;
  }
  print(outcome == Submission::Outcome::AllNew
            ? totals_table(plan.config)
            : "Jobs that were kept take up a new budget at once, and other settings when they "
              "next start.\nFor other resources or a new build, stop them first.");
  print_row("Watch it:", concat(this_program().launcher, " cluster status --run ",
                                shell_word(flags.run.directory)));
  return 0;
}

int run_job_status(const RunFlags& flags) {
  const RunDirectory run(flags.directory);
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
    print_json(state);
    return 0;
  }

  print_status(state);
  std::map<std::pair<Role, std::string>, int> counts;
  for (const Job& job : jobs) {
    const std::string text = lower_case(job.state) + (job.is_pending() ? ' ' + job.place : "");
    ++counts[{job.role, job.role == Role::Worker ? text : concat(text, ", job ", job.id)}];
  }
  print_row("jobs", concat(jobs.size(), " in Slurm, with their logs in ", job_logs(run).string()));
  for (const auto& [kind, count] : counts)
    print_row("", concat(count, ' ', name_of(kind.first), ": ", kind.second));
  if (!state["finished"] && std::ranges::count(jobs, Role::Learner, &Job::role) == 0)
    print_row("warning", "the run is not finished, and has no learner's job: submit it again");
  return 0;
}

int run_stop(const RunFlags& flags) {
  stop_all(RunDirectory(flags.directory), print);
  return 0;
}

}  // namespace

void declare_cluster(CLI::App& app) {
  CLI::App& cluster = *app.add_subcommand("cluster", "A run as Slurm jobs")->require_subcommand(1);
  const auto [submit, flags] =
      add_command(cluster, "submit", "Submit what jobs are missing; the same command resumes",
                  run_submit, {"cluster submit --run runs/big --config h100 --workers 8"});
  flags.run.declare(submit);
  declare_settings(submit, flags.given.settings);
  flags.compute.declare_precision_and_seed(submit);
  declare_init(submit, flags.given.init);
  submit.add_option("--workers", flags.workers, "How many there are to be in all");
  submit.add_option("--learner-gpus", flags.learner_gpus, "In all; 0 learns on the CPU");
  submit.add_flag("--dry-run", flags.dry_run, "Print the scripts, and change nothing");

  const auto [status, status_flags] =
      add_command(cluster, "status", "Say how the run and its jobs are doing", run_job_status,
                  {"cluster status --run runs/big"});
  status_flags.declare_json(status);
  const auto [stop, stop_flags] = add_command(cluster, "stop", "Have every job save and end",
                                              run_stop, {"cluster stop --run runs/big"});
  stop_flags.declare(stop);
}

}  // namespace shahmat::cli
