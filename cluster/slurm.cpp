#include "cluster/slurm.h"

#include <unistd.h>

#include "base/error.h"
#include "base/host/process.h"
#include "cluster/job_script.h"
#include "cluster/stray_variables.h"

namespace shahmat {
namespace {

using Words = std::vector<std::string>;

Words without_stray_variables(const Words& words, std::string_view script) {
  const Words names = stray_variables(SbatchOptions::of_script(script));
  if (names.empty()) return words;
  Words command{"/usr/bin/env"};
  for (const std::string& name : names) command.insert(command.end(), {"-u", name});
  command.insert(command.end(), words.begin(), words.end());
  return command;
}

Words sbatch(Words options) {
  options.insert(options.begin(), {"sbatch", "--parsable"});
  return options;
}

ProgramResult call(const Words& words, std::string_view input = "") {
  if (find_program(words[0]).empty())
    throw InputError("there is no ", words[0], " on PATH: run this on a Slurm login node");
  return run_program(without_stray_variables(words, input), input);
}

std::string output_of(const Words& words, std::string_view input = "") {
  ProgramResult result = call(words, input);
  if (!result.succeeded) throw Error(words[0], " failed: ", trim(result.errors));
  return std::move(result.output);
}

// A job may end meanwhile, so whether it worked is for the next listing to say.
void scancel(Words words, const std::vector<Job>& jobs) {
  if (jobs.empty()) return;
  words.insert(words.begin(), "scancel");
  for (const Job& job : jobs) words.push_back(job.id);
  call(words);
}

}  // namespace

std::vector<Job> list_jobs(const RunDirectory& run) {
  std::map<std::string, Role, std::less<>> roles;
  std::string names;
  for (const Role role : kRoles) {
    roles[job_name(run, role)] = role;
    names += concat(names.empty() ? "" : ",", job_name(run, role));
  }
  const std::string listing =
      output_of({"squeue", "--all", "--array", "--noheader", concat("--user=", ::getuid()),
                 "--name=" + names, "--sort=i", "--format=%i|%j|%T|%M|%l|%R"});
  std::vector<Job> jobs;
  for (const std::string_view line : split_lines(listing)) {
    const std::vector<std::string_view> parts = split(line, '|');
    const Words fields(parts.begin(), parts.end());
    if (fields.size() >= 6 && roles.contains(fields[1]))
      jobs.push_back({fields[0], roles[fields[1]], fields[2], fields[3], fields[4], fields[5]});
  }
  return jobs;
}

bool would_accept(const std::string& script) {
  return !find_program("sbatch").empty() && call({"sbatch", "--test-only"}, script).succeeded;
}

void check_script(const std::string& script) {
  const ProgramResult result = call({"sbatch", "--test-only"}, script);
  if (!result.succeeded) throw InputError("Slurm refuses the job: ", trim(result.errors));
}

std::string submit_script(const std::string& script, const Words& options) {
  const std::string output = output_of(sbatch(options), script);
  // A site's wrapper may print before it, and a federation adds ";CLUSTER".
  const std::string_view last_line = split(trim(output), '\n').back();
  return std::string(split(last_line, ';').front());
}

Words submit_command(const std::string& script) {
  return without_stray_variables(sbatch({}), script);
}

void ask_to_stop(const std::vector<Job>& jobs) {
  std::vector<Job> running;
  std::vector<Job> others;
  for (const Job& job : jobs) (job.state == "RUNNING" ? running : others).push_back(job);
  cancel(others);
  scancel({"--batch", "--signal=USR2"}, running);
}

void cancel(const std::vector<Job>& jobs) { scancel({}, jobs); }

}  // namespace shahmat
