#include "cli/commands.h"

#include "base/host/system.h"
#include "base/output/destination.h"
#include "nn/host/network_host.h"

namespace shahmat::cli {

std::string examples_text(std::initializer_list<std::string_view> examples) {
  return "Examples:\n  shahmat " + join(examples, "\n  shahmat ");
}

void ComputeFlags::declare(CLI::App& command) {
  command.add_option("--threads", threads, "Default: the cores granted")
      ->check(CLI::Range(1, 4096));
  command.add_option("--device", device, "auto, cpu, cuda or cuda:N,N,...");
  declare_precision_and_seed(command);
}

void ComputeFlags::declare_precision_and_seed(CLI::App& command) {
  command.add_option("--precision", precision,
                     "Of evaluating a deep network: auto, fp32, fp16, bf16 or int16");
  command.add_option("--seed", seed, "Of every random choice")
      ->check(CLI::Range(int64_t{0}, INT64_MAX));
  // Python takes its own flags first.
  command.add_option_function<std::string>(
      "--model", [](const std::string&) { refuse_users_code(); },
      "FILE.py:NAME of a PyTorch module, with ./run or python -m shahmat; also --step and "
      "--compile");
}

int ComputeFlags::threads_or_cores() const { return threads.value_or(granted_cores()); }

EvaluatorFactory NetworkFlags::load_for_analysis() const {
  const Compute compute = choose();
  return NetworkHost(compute, engine_batch_size(compute), threads_or_cores(), note)
      .load(open_network(network, note));
}

void RunFlags::declare(CLI::App& command) {
  command.add_option("--run", directory, "The run directory")->capture_default_str();
}

void RunFlags::declare_json(CLI::App& command) {
  declare(command);
  command.add_flag("--json", json, "Print JSON");
}

void declare_settings(CLI::App& command, SettingChoices& settings) {
  command.add_option_function<std::string>(
      "--config", [&settings](const std::string& name) { settings.config.emplace(name); },
      "A preset of configs/, or a TOML file");
  command.add_option("--set", settings.texts, "KEY=VALUE, changing one setting")
      ->allow_extra_args(false);
  auto* minutes =
      command.add_option("--minutes", settings.minutes, "The total budget in minutes; 0 for none");
  command
      .add_option("--positions", settings.positions, "The total budget in positions; 0 for none")
      ->excludes(minutes);
}

void declare_init(CLI::App& command, std::optional<std::string>& init) {
  command.add_option("--init", init, "The network that a new run starts from");
}

void declare_concurrency(CLI::App& command, std::optional<int>& games_at_once) {
  command.add_option("--concurrency", games_at_once, "Games at once; default: by --threads")
      ->check(CLI::Range(1, 4096));
}

std::stop_token stop_for_output(const std::optional<std::string>& out) {
  return out && *out != "-" && !is_stream(*out) ? catch_signals() : std::stop_token();
}

}  // namespace shahmat::cli
