#pragma once

#include <CLI/CLI.hpp>

#include "base/error.h"
#include "cli/command_line.h"
#include "cli/console.h"
#include "cli/signals.h"
#include "nn/host/compute_choice.h"
#include "nn/sources/open_network.h"
#include "training/config/settings.h"

// A command's flags are parsed into the library's options, and what that returns is printed.
namespace shahmat::cli {

void declare_train(CLI::App& app);  // and learn, and settings
void declare_selfplay(CLI::App& app);
void declare_status(CLI::App& app);  // and exclude
void declare_cluster(CLI::App& app);
void declare_rate(CLI::App& app);
void declare_match(CLI::App& app);
void declare_study(CLI::App& app);  // suite and annotate
void declare_book(CLI::App& app);
void declare_uci(CLI::App& app);
void declare_eval(CLI::App& app);
void declare_play(CLI::App& app);
void declare_data(CLI::App& app);
void declare_net(CLI::App& app);

std::string examples_text(std::initializer_list<std::string_view> examples);

// `run` returns the exit status, or throws.
template <typename Flags>
std::pair<CLI::App&, Flags&> add_command(CLI::App& parent, const char* name, const char* help,
                                         int (*run)(const Flags&),
                                         std::initializer_list<std::string_view> examples) {
  const auto flags = std::make_shared<Flags>();
  CLI::App& command = *parent.add_subcommand(name, help)->footer(examples_text(examples));
  command.callback([=] {
    if (const int status = run(*flags); status != 0) throw CLI::RuntimeError(status);
  });
  return {command, *flags};
}

struct ComputeFlags {
  void declare(CLI::App& command);
  void declare_precision_and_seed(CLI::App& command);
  Compute choose() const { return choose_compute(device, precision, note); }
  int threads_or_cores() const;

  std::optional<int> threads;
  std::string device = "auto", precision = "auto";
  std::optional<int64_t> seed;
};

struct NetworkFlags : ComputeFlags {
  EvaluatorFactory load_for_analysis() const;

  std::string network{kBuiltinNetwork};
};

struct RunFlags {
  void declare(CLI::App& command);
  void declare_json(CLI::App& command);

  std::string directory = "runs/default";
  bool json = false;
};

void declare_settings(CLI::App& command, SettingChoices& settings);
void declare_init(CLI::App& command, std::optional<std::string>& init);
void declare_concurrency(CLI::App& command, std::optional<int>& games_at_once);
// Only a file has an unfinished part to clear away; a stream may end at once.
std::stop_token stop_for_output(const std::optional<std::string>& out);

// What `status` prints, from what `status --json` does.
void print_status(const Json& state);

}  // namespace shahmat::cli
