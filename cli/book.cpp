#include "arena/book_maker/book_maker.h"
#include "base/output/output.h"
#include "cli/commands.h"
#include "engine/notation/pgn.h"

namespace shahmat::cli {
namespace {

struct BookFlags : NetworkFlags {
  BookRecipe given;
  std::optional<std::string> out;
};

// Not any PGN file, which may hold someone's games.
constexpr const char* kBookEvent = "Shahmat book";
const OutputKind kBookOutput{
    "a book of ours", false, [](const fs::path& file) {
      return start_of(file).starts_with(concat("[Event \"", kBookEvent, '"'));
    }};

int run_book(const BookFlags& flags) {
  BookRecipe recipe = flags.given;
  recipe.seed = flags.seed.value_or(recipe.seed);
  recipe.threads = flags.threads_or_cores();
  const EvaluatorFactory evaluators = flags.load_for_analysis();
  const std::stop_token stop = stop_for_output(flags.out);
  Output output(flags.out, kBookOutput, {}, stop);
  const std::vector<Game> openings = make_book(evaluators, recipe, stop, console());
  if (stop.stop_requested()) throw Error("stopped; no book is written");
  if (openings.empty()) throw InputError("no opening is within --margin and --balance");
  PgnTags tags{{"Event", kBookEvent}};
  for (const Game& opening : openings)
    output.write(to_pgn(opening, std::exchange(tags, {}), std::nullopt, false, ""));
  output.finish();
  note(concat(
      "wrote ", openings.size(), " openings",
      openings.size() < recipe.openings ? "; more need more --plies, or a wider --margin" : ""));
  return 0;
}

}  // namespace

void declare_book(CLI::App& app) {
  const auto [command, flags] =
      add_command(app, "book", "Make a book of balanced openings, as PGN", run_book,
                  {"book --net runs/default --openings 2000 --out openings.pgn"});
  command.add_option("--out", flags.out, "Default: standard output");
  command.add_option("--net", flags.network, kNetworkHelp);
  const auto add_number = [&](const char* name, auto& number, const char* help, int least,
                              int most) {
    command.add_option(name, number, help)->capture_default_str()->check(CLI::Range(least, most));
  };
  add_number("--openings", flags.given.openings, "At most", 1, 100000);
  add_number("--plies", flags.given.plies, "Of each", 1, 40);
  add_number("--nodes", flags.given.nodes, "Of each search", 20, 100000000);
  add_number("--margin", flags.given.margin, "Centipawns that a move may be worse than the best", 0,
             10000);
  add_number("--balance", flags.given.balance, "Centipawns that either side may be ahead", 0,
             10000);
  flags.declare(command);
}

}  // namespace shahmat::cli
