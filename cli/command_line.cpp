#include "cli/command_line.h"

#include <unistd.h>

#include <iostream>

#include "base/typed_text.h"
#include "base/version/version.h"
#include "cli/commands.h"

namespace shahmat::cli {
namespace {

Program present_program;

std::vector<CLI::App*> commands_of(CLI::App& parent) {
  return parent.get_subcommands([](CLI::App*) { return true; });
}

void refuse_unknown_command(CLI::App& parent, std::span<char* const> words) {
  const auto commands = commands_of(parent);
  if (commands.empty() || words.empty() || words[0][0] == '-') return;
  const std::string typed = std::string(words[0]).substr(0, 100);
  CLI::App* nearest = *std::ranges::min_element(commands, {}, [&](const CLI::App* command) {
    return edit_distance(lower_case(typed), command->get_name());
  });
  if (nearest->get_name() != typed) {
    throw InputError("there is no command ", in_quotes(typed), "; did you mean '",
                     nearest->get_name(), "'? --help lists them");
  }
  refuse_unknown_command(*nearest, words.subspan(1));
}

// Whole numbers may be typed as 1e6 or 1_000_000, and a group shows its commands' examples.
void finish(CLI::App& command) {
  for (CLI::Option* option : command.get_options()) {
    const std::string type = option->get_type_name();
    if (!type.starts_with("INT") && !type.starts_with("UINT")) continue;
    option->transform([](const std::string& text) {
      const auto number = parse_typed_integer(text);
      return number ? std::to_string(*number) : text;
    });
  }
  std::string examples = "Examples:";
  for (CLI::App* inner : commands_of(command)) {
    finish(*inner);
    examples += inner->get_footer().substr(examples.find(':') + 1);
  }
  if (command.get_footer().empty()) command.footer(examples);
}

int run(std::vector<char*> words, const Program& program) {
  CLI::App app{"Shahmat learns chess from the rules alone.", program.name};
  app.set_version_flag("--version", program_version());
  app.require_subcommand(0, 1);
  app.get_formatter()->enable_footer_formatting(false);
  for (const auto declare : {declare_train, declare_selfplay, declare_status, declare_cluster,
                             declare_rate, declare_match, declare_study, declare_book, declare_uci,
                             declare_eval, declare_play, declare_data, declare_net}) {
    declare(app);
  }
  if (program.declare_more) program.declare_more(app);
  app.footer(examples_text({"train --minutes 10", "match runs/default builtin --games 100", "play",
                            "data import lichess.pgn.zst --min-rating 2000 --out games"}));
  finish(app);

  // A chess GUI starts the program with no arguments, and lichess-bot with --key=value alone.
  std::string implied = "uci";
  const std::string first(words.size() > 1 ? split(words[1], '=').front() : "");
  const bool is_flag_of_uci = first.starts_with("--") && first != "--help" &&
                              app.get_subcommand(implied)->get_option_no_throw(first) != nullptr;
  if (is_flag_of_uci || (words.size() == 1 && isatty(STDIN_FILENO) == 0))
    words.insert(words.begin() + 1, implied.data());
  refuse_unknown_command(app, std::span(words).subspan(1));
  try {
    app.parse(static_cast<int>(words.size()), words.data());
  } catch (const CLI::RuntimeError& ending) {
    return ending.get_exit_code();
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  if (!app.get_subcommands().empty()) return 0;
  std::cerr << app.help();
  return 2;
}

}  // namespace

int run_command_line(const Program& program, std::vector<char*> words) {
  present_program = program;
  try {
    const int status = run(std::move(words), program);
    end_progress();
    if (!std::cout.flush()) throw Error("cannot write to standard output");
    return status;
  } catch (const std::exception& error) {
    note(concat("shahmat: ", error.what()));
    return dynamic_cast<const InputError*>(&error) != nullptr ? 2 : 1;
  }
}

const Program& this_program() { return present_program; }

}  // namespace shahmat::cli
