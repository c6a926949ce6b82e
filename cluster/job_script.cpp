#include "cluster/job_script.h"

#include <fmt/format.h>

#include "base/error.h"
#include "base/host/process.h"
#include "base/random.h"
#include "cluster/gpu_options.h"

namespace shahmat {
namespace {

using Words = std::vector<std::string>;

// sbatch reads these lines itself, with quotes and backslashes of its own.
std::string directive(std::string_view name, const std::string& value) {
  if (value.empty()) return "";
  if (value.find_first_of("\n\r") != std::string::npos)
    throw InputError("Slurm cannot be given a line break, as in ", in_quotes(value));
  if (shell_word(value) == value) return concat("#SBATCH --", name, '=', value, '\n');
  std::string escaped;
  for (const char letter : value)
    escaped += concat(letter == '"' || letter == '\\' ? "\\" : "", letter);
  return concat("#SBATCH --", name, "=\"", escaped, "\"\n");
}

// Slurm takes the whole path for a pattern, even the part that it has from --chdir.
std::string log_pattern(const RunDirectory& run, Role role) {
  const std::string directory = job_logs(run);
  if (directory.find('\\') != std::string::npos)
    throw InputError("Slurm cannot write its logs under a path with a backslash: ", directory);
  return concat(join(split(directory, '%'), "%%"), '/', name_of(role),
                role == Role::Worker ? "-%A_%a.log" : "-%j.log");
}

std::string directives(const JobPlan& plan, Role role, int count) {
  const ClusterConfig& config = plan.config;
  const JobRequest& request = config.request(role);
  std::string text = directive("partition", request.partition) +
                     directive("account", config.account) + directive("time", request.time) +
                     directive("nodes", concat(request.nodes));
  // Slurm refuses each of these together with its rival.
  text += request.given.has("ntasks-per-gpu")
              ? directive("ntasks", concat(request.nodes * request.tasks_a_node))
              : directive("ntasks-per-node", concat(request.tasks_a_node));
  if (!request.given.has("cpus-per-gpu"))
    text += directive("cpus-per-task", concat(request.cpus_a_task));
  if (request.memory_gb > 0) text += directive("mem", concat(request.memory_gb, 'G'));
  if (role == Role::Worker) {
    text += directive("array", concat("0-", count - 1));
  } else {
    text += directive("dependency", "singleton");
  }
  // The user's options override those above; the jobs depend on those below.
  for (const std::string& options : {config.options, request.options}) {
    if (!options.empty()) text += concat("#SBATCH ", options, '\n');
  }
  for (const auto& [name, value] : gpu_options(request, config.gpu_type))
    text += directive(name, value);

  return text + directive("job-name", job_name(plan.run, role)) +
         directive("chdir", plan.run.root()) + directive("output", log_pattern(plan.run, role)) +
         directive("open-mode", "append") +
         directive("signal", concat("B:USR1@", config.warning_seconds)) + "#SBATCH --requeue\n";
}

// Named one by one, so that a job whose GPUs are missing fails, and one with none takes none.
std::string devices(int gpus) {
  std::string text = gpus == 0 ? "cpu" : "cuda:0";
  for (int gpu = 1; gpu < gpus; ++gpu) text += concat(',', gpu);
  return text;
}

// As a line of CSV, since --bind cannot take a path with a comma or a colon.
std::string bind_mount(const std::string& path) {
  const std::string escaped = join(split(path, '"'), R"("")");
  return concat(R"(type=bind,"source=)", escaped, R"(","destination=)", escaped, '"');
}

Words program(const JobPlan& plan, bool with_gpus) {
  if (plan.config.container.empty()) return {plan.program};
  Words words{"apptainer", "exec", "--mount", bind_mount(plan.run.root()), plan.program, "shahmat"};
  if (with_gpus) words.insert(words.begin() + 2, "--nv");
  return words;
}

Words command(const JobPlan& plan, Role role) {
  const JobRequest& request = plan.config.request(role);
  Words words = program(plan, request.gpus_a_node > 0);
  const auto add = [&](const Words& more) { words.insert(words.end(), more.begin(), more.end()); };
  add({std::array{"learn", "selfplay", "rate"}[static_cast<size_t>(role)], "--run", plan.run.root(),
       "--device", devices(request.gpus_a_node)});
  if (role == Role::Worker && plan.precision != "auto") add({"--precision", plan.precision});
  if (role == Role::Rater) add({"--follow"});
  if (role == Role::Learner && plan.first_network) add({"--init", *plan.first_network});
  if (const int ranks = request.nodes * request.tasks_a_node; ranks > 1) {
    // Since Slurm 22.05, srun does not inherit --cpus-per-task.
    words.insert(words.begin(), {"srun", concat("--ntasks=", ranks),
                                 concat("--cpus-per-task=", request.cpus_a_task),
                                 "--kill-on-bad-exit", "--export=ALL"});
  }
  return words;
}

std::string shell_array(std::string_view name, Words words) {
  for (std::string& word : words) word = shell_word(word);
  return concat(name, "=(", join(std::vector<std::string_view>(words.begin(), words.end())), ")\n");
}

}  // namespace

std::string job_name(const RunDirectory& run, Role role) {
  const std::string path = fs::weakly_canonical(fs::absolute(run.root()) / "config");
  return fmt::format("{}-shahmat-{:010x}", name_of(role), hash_text(path) >> 24);
}

std::string job_script(const JobPlan& plan, Role role, int count) {
  // The learner's job ends the others when they have nothing more to work for.
  const auto dependant = [&](Role other) {
    return role == Role::Learner ? job_name(plan.run, other) : "";
  };
  return concat("#!/bin/bash\n", directives(plan, role, count), '\n',
                shell_array("command", command(plan, role)),
                shell_array("program", program(plan, false)), "workers=", dependant(Role::Worker),
                "\nrater=", dependant(Role::Rater), "\nmost_failures=", plan.config.most_failures,
                "\nset_up() {\n  ", trim(plan.config.setup).empty() ? ":" : plan.config.setup,
                "\n}\n\n", job_supervisor());
}

}  // namespace shahmat
