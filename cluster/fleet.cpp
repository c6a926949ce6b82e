#include "cluster/fleet.h"

#include <algorithm>
#include <set>

#include "base/error.h"
#include "base/host/process.h"
#include "base/host/system.h"
#include "base/stopwatch.h"

namespace shahmat {
namespace {

// Slurm's default MaxArraySize allows no more.
constexpr int kLargestArray = 1000;
constexpr double kPollSeconds = 1;
constexpr double kSecondsToDie = 120;

std::vector<std::string> scripts_for(const JobPlan& plan, Role role, int count) {
  std::vector<std::string> scripts;
  for (; count > 0; count -= kLargestArray)
    scripts.push_back(job_script(plan, role, std::min(count, kLargestArray)));
  return scripts;
}

// The others would only hold their GPUs while the learner queues.
std::vector<std::string> waiting_options(Role role, const std::string& learner) {
  if (role == Role::Learner) return {};
  return {concat("--dependency=", role == Role::Rater ? "singleton," : "", "after:", learner)};
}

std::vector<Job> those_of(Role role, std::vector<Job> jobs) {
  std::erase_if(jobs, [&](const Job& job) { return job.role != role; });
  return jobs;
}

// A job that was about to requeue comes back as pending, and is then cancelled.
void stop_jobs(const RunDirectory& run, const std::function<bool(const Job&)>& is_meant,
               double seconds) {
  std::set<std::pair<std::string, std::string>> asked;
  for (const Stopwatch waited;; sleep_for_seconds(kPollSeconds)) {
    std::vector<Job> left = list_jobs(run);
    std::erase_if(left, std::not_fn(is_meant));
    if (left.empty()) return;
    if (waited.seconds() > seconds + kSecondsToDie)
      throw Error("Slurm still lists job ", left[0].id, " as ", left[0].state);
    if (waited.seconds() > seconds) cancel(left);
    std::erase_if(left, [&](const Job& job) {
      return job.state == "COMPLETING" ||
             (!asked.emplace(job.id, job.state).second && !job.is_pending());
    });
    ask_to_stop(left);
  }
}

}  // namespace

void fit_learner_to_nodes(JobPlan& plan) {
  if (plan.config.learner_layouts.size() == 1) return;
  JobPlan trial = plan;
  for (const JobRequest& layout : plan.config.learner_layouts) {
    trial.config.requests[static_cast<size_t>(Role::Learner)] = layout;
    if (would_accept(job_script(trial, Role::Learner, 1))) {
      plan.config.requests = trial.config.requests;
      return;
    }
  }
}

std::vector<std::string> all_scripts(const JobPlan& plan) {
  std::vector<std::string> scripts;
  for (const Role role : kRoles)
    std::ranges::move(scripts_for(plan, role, plan.config.jobs_wanted(role)),
                      std::back_inserter(scripts));
  return scripts;
}

std::vector<std::string> all_commands(const JobPlan& plan) {
  std::vector<std::string> lines;
  int file = 0;
  for (const Role role : kRoles) {
    for (const std::string& script : scripts_for(plan, role, plan.config.jobs_wanted(role))) {
      std::string line;
      for (const std::string& word : submit_command(script)) line += shell_word(word) + ' ';
      for (const std::string& option : waiting_options(role, "$learner")) line += option + ' ';
      line += concat(++file, ".sh");
      lines.push_back(role == Role::Learner ? concat("learner=$(", line, ')') : line);
    }
  }
  return lines;
}

void bring_to_strength(const JobPlan& plan, const std::vector<Job>& existing,
                       const Notify& notify) {
  std::string learner;
  for (const Role role : kRoles) {
    std::vector<Job> jobs = those_of(role, existing);
    const int wanted = plan.config.jobs_wanted(role);
    const int present = static_cast<int>(jobs.size());
    std::string text = concat(name_of(role), role == Role::Worker ? "s: " : ": ",
                              std::min(present, wanted), " kept");
    if (role == Role::Learner && present > 0) learner = jobs[0].id;

    for (const std::string& script : scripts_for(plan, role, wanted - present)) {
      const std::string id = submit_script(script, waiting_options(role, learner));
      if (role == Role::Learner) learner = id;
      text += ", job " + id + " submitted";
    }
    if (present > wanted) {
      std::ranges::stable_partition(jobs, [](const Job& job) { return job.state == "RUNNING"; });
      std::set<std::string> surplus;
      for (int i = wanted; i < present; ++i) surplus.insert(jobs[i].id);
      stop_jobs(
          plan.run, [&](const Job& job) { return surplus.contains(job.id); },
          plan.config.warning_seconds);
      text += concat(", ", surplus.size(), " stopped");
    }
    notify(concat(text, "; ", wanted, " in all"));
  }
}

void stop_all(const RunDirectory& run, const Notify& notify) {
  const size_t count = list_jobs(run).size();
  const auto stored = run.newest_config();
  // The jobs of a run that has been deleted can still be stopped.
  if (!stored && count == 0) throw InputError("there is no run in ", run.root().string());
  const RunConfig config = stored ? RunConfig(Settings::stored_in(*stored)) : RunConfig();
  if (count == 0) {
    notify(run.root().string() + " has no jobs");
    return;
  }
  stop_jobs(run, [](const Job& /*job*/) { return true; }, config.cluster.warning_seconds);
  notify(concat(count, " jobs have ended"));
}

}  // namespace shahmat
