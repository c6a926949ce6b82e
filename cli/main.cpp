#include <unistd.h>

#include <CLI/CLI.hpp>
#include <cstring>
#include <iostream>

#include "base/error.h"
#include "base/system.h"
#include "base/typed_text.h"
#include "cli/commands.h"
#include "cli/help_examples.h"
#include "cli/version.h"

namespace shahmat::cli {
namespace {

using Command = int (*)(const Flags&);

constexpr const char* kNetworkHelp =
    "A network file (ours or Lc0's), a run directory (its newest) or builtin";

class Parser {
 public:
  Parser() {
    flags_.threads = granted_cores();
    app_.set_version_flag("--version", program_version());
    app_.require_subcommand(0, 1);
    declare_training();
    declare_cluster();
    declare_rating();
    declare_match();
    declare_playing();
    declare_files();
    declare_tools();
    app_.get_formatter()->enable_footer_formatting(false);
    finish(app_, "");
  }

  int run(int argc, char** argv) {
    std::vector<char*> words(argv, argv + argc);
    // lichess-bot can pass --key=value, but no command before it.
    std::string implied = "uci";
    if (argc > 1 && std::string_view(argv[1]).starts_with("--")) {
      const std::string name(argv[1], std::strcspn(argv[1], "="));
      if (name != "--help" && app_.get_subcommand(implied)->get_option_no_throw(name) != nullptr)
        words.insert(words.begin() + 1, implied.data());
    }
    refuse_unknown_command(app_, std::span(words).subspan(1));
    try {
      app_.parse(static_cast<int>(words.size()), words.data());
    } catch (const CLI::ParseError& error) {
      return app_.exit(error) == 0 ? 0 : 2;
    }
    if (chosen_ != nullptr) return chosen_(flags_);
    // A chess GUI starts the program with no arguments.
    if (isatty(STDIN_FILENO) == 0) return uci(flags_);
    std::cerr << app_.help();
    return 2;
  }

 private:
  static void refuse_unknown_command(CLI::App& parent, std::span<char* const> words) {
    const auto commands = parent.get_subcommands([](CLI::App*) { return true; });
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

  // What all commands have: examples, and whole numbers that may be typed as 1e6 or 1_000_000.
  static void finish(CLI::App& command, const std::string& name) {
    command.footer(help_examples(name));
    for (CLI::Option* option : command.get_options()) {
      const std::string type = option->get_type_name();
      if (!type.starts_with("INT") && !type.starts_with("UINT")) continue;
      option->transform([](const std::string& text) {
        const auto number = parse_typed_integer(text);
        return number ? std::to_string(*number) : text;
      });
    }
    for (CLI::App* inner : command.get_subcommands([](CLI::App*) { return true; }))
      finish(*inner, name.empty() ? inner->get_name() : name + ' ' + inner->get_name());
  }

  CLI::App& add(CLI::App& parent, const char* name, const char* help, Command command) {
    return *parent.add_subcommand(name, help)->callback([this, command] { chosen_ = command; });
  }

  void add_precision_and_seed(CLI::App& command) {
    command.add_option("--precision", flags_.precision,
                       "Of evaluating a resnet: auto, fp32, fp16, bf16 or int16");
    command.add_option("--seed", flags_.seed, "Of every random choice")
        ->check(CLI::Range(int64_t{0}, INT64_MAX));
  }

  void add_compute(CLI::App& command) {
    command.add_option("--threads", flags_.threads, "Default: the cores granted")
        ->check(CLI::Range(1, 4096))
        ->each([this](const std::string& /*value*/) { flags_.threads_given = true; });
    command.add_option("--device", flags_.device, "auto, cpu, cuda or cuda:N,N,...");
    add_precision_and_seed(command);
  }

  CLI::App& add_run(CLI::App& command) {
    command.add_option("--run", flags_.run, "The run directory")
        ->capture_default_str()
        ->each([this](const std::string& /*value*/) { flags_.run_given = true; });
    return command;
  }

  void add_settings(CLI::App& command) {
    command.add_option("--config", flags_.config, "A preset of configs/, or a TOML file");
    command.add_option("--set", flags_.assignments, "KEY=VALUE, changing one setting")
        ->allow_extra_args(false);
    auto* minutes =
        command.add_option("--minutes", flags_.minutes, "The total budget in minutes; 0 for none");
    command
        .add_option("--positions", flags_.positions, "The total budget in positions; 0 for none")
        ->excludes(minutes);
  }

  void declare_training() {
    CLI::App& training =
        add(app_, "train", "Play, learn and rate; the same command resumes", train);
    CLI::App& playing =
        add(app_, "selfplay", "Play games for a run, or from a fixed network", selfplay);
    CLI::App& learning =
        add(app_, "learn", "Learn from a run's workers, or from existing games", learn);
    for (CLI::App* command : {&training, &playing, &learning}) {
      add_settings(add_run(*command));
      add_compute(*command);
    }
    for (CLI::App* command : {&training, &learning})
      command->add_option("--init", flags_.init, "The network that a new run starts from");
    learning.add_option("--data", flags_.paths,
                        "Shards, directories of them, or none; default: as before");
    learning.add_option("--teacher", flags_.teacher,
                        "A network whose outputs are blended into the games' targets, or none");

    auto* network = playing.add_option("--net", flags_.network, kNetworkHelp)->excludes("--run");
    network->needs(
        playing.add_option("--out", flags_.out, "Where the games of --net go")->needs(network));
    playing.add_option("--games", flags_.games, "Stop after so many games")
        ->check(CLI::Range(1, INT32_MAX));

    add_run(add(app_, "status", "Say how a run is doing", status))
        .add_flag("--json", flags_.json, "Print JSON");

    CLI::App& leaving_out = add_run(add(app_, "exclude", "Leave workers' games out", exclude));
    leaving_out.add_option("worker", flags_.workers, "As status names them")->required();
    leaving_out.add_flag("--undo", flags_.undo, "Count them again");
  }

  void declare_cluster() {
    CLI::App& cluster =
        *app_.add_subcommand("cluster", "A run as Slurm jobs")->require_subcommand(1);
    CLI::App& submit =
        add_run(add(cluster, "submit", "Submit what jobs are missing; the same command resumes",
                    cluster_submit));
    add_settings(submit);
    add_precision_and_seed(submit);
    submit.add_option("--init", flags_.init, "The network that a new run starts from");
    submit.add_option("--workers", flags_.worker_count, "How many there are to be in all");
    submit.add_option("--learner-gpus", flags_.learner_gpus, "In all; 0 learns on the CPU");
    submit.add_flag("--dry-run", flags_.dry_run, "Print the scripts, and change nothing");

    add_run(add(cluster, "status", "Say how the run and its jobs are doing", cluster_status))
        .add_flag("--json", flags_.json, "Print JSON");
    add_run(add(cluster, "stop", "Have every job save and end", cluster_stop));
  }

  void add_concurrency(CLI::App& command) {
    command.add_option("--concurrency", flags_.concurrency, "Games at once; default: by --threads")
        ->check(CLI::Range(1, 4096));
  }

  void declare_rating() {
    CLI::App& rating = add_run(add(app_, "rate", "Rate all of a run's networks", rate));
    rating.add_option("--nodes", flags_.nodes, "A move; default: the run's rating.nodes")
        ->check(CLI::Range(1, 1000000000));
    rating.add_option("--games", flags_.games, "Of each network; default: the run's rating.games")
        ->check(CLI::Range(1, 100000000));
    rating.add_option("--stockfish", flags_.stockfish,
                      "To rate beside them, or none; default: from PATH");
    rating
        .add_option("--references", flags_.players,
                    "Measure the fixed references anew, through these NET[,nodes=N]")
        ->excludes("--run", "--nodes");
    rating.add_flag("--follow", flags_.follow, "Rate new networks until the run is finished");
    rating.add_flag("--json", flags_.json, "Print JSON");
    add_concurrency(rating);
    add_compute(rating);
  }

  void declare_match() {
    CLI::App& contest = add(app_, "match", "Play two players against each other", match);
    contest
        .add_option("players", flags_.players,
                    "Two of: NET, random, uci:COMMAND; each may end in ,nodes=N ,movetime=MS "
                    ",tc=T ,threads=N ,hash=MB ,precision=P or ,Option=V")
        ->expected(2)
        ->required();
    contest.add_option("--games", flags_.games, "Default: 100, or with --sprt as many as it takes")
        ->check(CLI::Range(1, 100000000));
    auto* nodes = contest.add_option("--nodes", flags_.nodes, "A move; default: 1000")
                      ->check(CLI::Range(1, 1000000000));
    auto* movetime = contest.add_option("--movetime", flags_.movetime, "Milliseconds a move")
                         ->check(CLI::Range(1, 1000000000))
                         ->excludes(nodes);
    contest.add_option("--tc", flags_.time_control, "Clocks: [MOVES/]SECONDS[+INCREMENT]")
        ->excludes(nodes, movetime);
    contest.add_option("--time-margin", flags_.time_margin, "Milliseconds of grace on a clock")
        ->check(CLI::Range(0, 1000000));
    contest.add_option("--patience", flags_.patience, "Seconds before a silent engine forfeits")
        ->capture_default_str()
        ->check(CLI::Range(0.001, 1e6));
    contest.add_option("--book", flags_.book,
                       "Openings, as EPD or PGN; plain, gzip, zstd, xz, bzip2 or zip");
    contest.add_flag("--chess960", flags_.chess960, "Play Chess960");
    contest.add_option("--pgn", flags_.pgn, "Add the games to this file");
    auto* sprt = contest.add_option("--sprt", flags_.sprt, "ELO0,ELO1: play until one is accepted");
    contest.add_option("--sprt-errors", flags_.sprt_errors, "ALPHA,BETA")
        ->capture_default_str()
        ->needs(sprt);
    contest.add_option("--sprt-model", flags_.sprt_model, "The kind of Elo of the bounds")
        ->capture_default_str()
        ->check(CLI::IsMember({"logistic", "normalized"}))
        ->needs(sprt);
    contest.add_flag("--adjudicate", flags_.adjudicate, "--resign 500,4 --draw 10,8,40");
    contest.add_option("--resign", flags_.resign, "CENTIPAWNS,MOVES: a win that both see");
    contest.add_option("--draw", flags_.draw, "CENTIPAWNS,MOVES,FROM_MOVE: a draw that both see");
    contest.add_option("--max-moves", flags_.max_moves, "A draw after so many moves")
        ->check(CLI::Range(1, 9000));
    contest.add_option("--syzygy", flags_.syzygy, "Tables that end a game once it reaches them");
    contest.add_flag("--restart", flags_.restart, "Do not resume an unfinished attempt");
    contest.add_flag("--json", flags_.json, "Print JSON");
    add_concurrency(contest);
    add_compute(contest);
  }

  void declare_playing() {
    CLI::App& engine = add(app_, "uci", "Speak UCI", uci);
    CLI::App& evaluation = add(
        app_, "eval",
        "Print a network's outputs for each line: FEN, EPD or 'startpos|fen F [moves ...]'", eval);
    CLI::App& browser =
        add_run(add(app_, "play", "Play, learn the rules and watch a run, in a browser", play));
    for (CLI::App* command : {&engine, &evaluation, &browser}) {
      command->add_option("--net", flags_.network, kNetworkHelp);
      add_compute(*command);
    }
    browser
        .add_option("--host", flags_.host,
                    "On any but a loopback address, everyone needs the token")
        ->capture_default_str();
    browser.add_option("--port", flags_.port, "0 takes a free one")
        ->capture_default_str()
        ->check(CLI::Range(0, 65535));
    browser.add_option(
        "--token", flags_.token,
        "Default: $SHAHMAT_TOKEN, or a random one that your own programs do not need");
    browser.add_option("--allow-host", flags_.allowed_hosts, "Another name by which it is reached");
    browser.add_flag("--no-browser", flags_.no_browser, "Only print the address");
  }

  template <typename Number>
  static void add_bounds(CLI::App& command, const std::string& name, Bounds<Number>& bounds,
                         const char* help) {
    const CLI::Range range(Number{0}, Number{1000000000});
    command.add_option("--min-" + name, bounds.least, help)->check(range);
    command.add_option("--max-" + name, bounds.most, help)->check(range);
  }

  void declare_files() {
    CLI::App& data = *app_.add_subcommand("data", "Work with game records")->require_subcommand(1);
    CLI::App& check = add(data, "check", "Exit with 0 only if every file is whole", data_check);
    check.add_option("path", flags_.paths, "Shards, directories of them, or runs")->required();
    check.add_flag("--json", flags_.json, "Print JSON");

    CLI::App& reading =
        add(data, "import", "Turn PGN, or Lc0's V6 records, into shards", data_import);
    reading
        .add_option("path", flags_.paths,
                    "Files (plain, gzip, zstd, xz or bzip2), tar or zip archives, directories, or "
                    "- for standard input")
        ->required();
    reading.add_option("--out", flags_.out, "The directory for the shards")->required();
    add_bounds(reading, "rating", flags_.filter.rating, "Of the lower-rated player");
    add_bounds(reading, "seconds", flags_.filter.seconds,
               "On a player's clock, with 40 increments");
    add_bounds(reading, "plies", flags_.filter.plies, "Of a game");
    reading.add_flag("--json", flags_.json, "Print JSON");

    CLI::App& writing = add(data, "export", "Write games in another format", data_export);
    writing.add_option("path", flags_.paths, "Shards, directories of them, or runs")->required();
    writing.add_option("--format", flags_.format)
        ->check(CLI::IsMember({"pgn", "json", "v6"}))
        ->required();
    writing.add_option(
        "--out", flags_.out,
        "Default: standard output. For v6: X.gz, X.v6, X.tar, X.tar.gz or DIRECTORY/");

    CLI::App& net = *app_.add_subcommand("net", "Work with networks")->require_subcommand(1);
    CLI::App& info = add(net, "info", "Describe a network", net_info);
    info.add_option("net", flags_.network, kNetworkHelp)->required();
    info.add_flag("--json", flags_.json, "Print JSON");

    CLI::App& converting =
        add(net, "export", "Write a network in Lc0's format, or in ours", net_export);
    converting.add_option("net,--net", flags_.network, kNetworkHelp)->required();
    converting.add_option("--format", flags_.format)
        ->check(CLI::IsMember({"lc0", "shahmat"}))
        ->required();
    converting.add_option("--out", flags_.out, "Default: standard output");
  }

  void declare_tools() {
    CLI::App& counting = add(app_, "perft", "Count move sequences", perft);
    counting.add_option("--fen", flags_.fen, "Default: the starting position");
    counting.add_option("--depth", flags_.depth, "In plies")->required();

    CLI::App& timing =
        add(app_, "bench", "Measure speeds, and print the search's signature", bench);
    timing
        .add_option("parts", flags_.parts, "Default: all but cache and beside, which take minutes")
        ->check(CLI::IsMember({"signature", "perft", "search", "selfplay", "learner", "resnet",
                               "feed", "cache", "beside"}));
    timing.add_option("--net", flags_.network, kNetworkHelp);
    timing.add_flag("--json", flags_.json, "Print JSON");

    CLI::App& checking =
        add(app_, "doctor", "Say what this computer has, and check its GPUs", doctor);
    checking.add_option("--device", flags_.device, "auto, cpu, cuda or cuda:N,N,...");
    checking.add_option("--precision", flags_.precision, "To check: auto, fp32, fp16 or bf16");
  }

  CLI::App app_{"Shahmat learns chess from the rules alone.", "shahmat"};
  Flags flags_;
  Command chosen_ = nullptr;
};

}  // namespace
}  // namespace shahmat::cli

int main(int argc, char** argv) {
  try {
    const int status = shahmat::cli::Parser().run(argc, argv);
    if (!std::cout.flush()) throw shahmat::Error("cannot write to standard output");
    return status;
  } catch (const std::exception& error) {
    std::cerr << "shahmat: " << error.what() << '\n';
    return dynamic_cast<const shahmat::InputError*>(&error) != nullptr ? 2 : 1;
  }
}
