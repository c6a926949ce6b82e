#include "base/decoding.h"
#include "base/text_source.h"
#include "cli/commands.h"
#include "engine/board/movegen.h"
#include "engine/notation/move_text.h"
#include "engine/notation/position_line.h"

namespace shahmat::cli {
namespace {

constexpr size_t kMaxLineBytes = 1 << 20;

Json evaluate(Evaluator& evaluator, const Game& game) {
  Leaf leaf;
  leaf.history = game.history();
  leaf.moves = legal_moves(game.position());
  if (leaf.moves.empty()) {
    leaf.wdl = game.position().in_check() ? Wdl{0, 0, 1} : Wdl{0, 1, 0};
  } else {
    evaluator.evaluate(leaf);
  }
  Json policy = Json::object();
  float total = leaf.wdl.value();
  for (size_t i = 0; i < leaf.moves.size(); ++i) {
    policy[to_uci(leaf.moves[i], game.start().needs_chess960())] = leaf.priors[i];
    total += leaf.priors[i];
  }
  if (!std::isfinite(total)) throw Error("the network's output is not finite");
  return {{"wdl", {leaf.wdl.win, leaf.wdl.draw, leaf.wdl.loss}},
          {"policy", policy},
          {"moves_left", leaf.moves_left}};
}

int run_eval(const NetworkFlags& flags) {
  const Network network = open_network(flags.network, note);
  Compute compute = flags.choose().first_device_alone();
  if (compute.precision == Precision::Auto) compute.precision = Precision::Fp32;
  const auto evaluator =
      compute.precision == Precision::Fp32 && !compute.shares_batches(network.shape)
          ? exact_evaluators(network)()
          : playing_evaluators(network, compute, 1, note)();
  LineReader lines(naming("standard input", [] { return text_source(standard_input()); }),
                   kMaxLineBytes);
  bool had_bad_line = false;
  // A bad line has an answer too, so that answers stay in step with lines.
  const auto refuse = [&](const InputError& error) {
    had_bad_line = true;
    note(error.what());
    return Json{{"error", as_utf8(error.what())}, {"line", lines.number()}};
  };
  while (true) {
    Json answer;
    std::optional<std::string_view> line;
    try {
      line = lines.next();
      if (!line) return had_bad_line ? 2 : 0;
      const auto game =
          naming(concat("line ", lines.number()), [&] { return parse_position_line(*line); });
      if (!game) continue;
      answer = evaluate(*evaluator, *game);
    } catch (const InputError& error) {
      if (!line && !lines.was_too_long()) throw;
      answer = refuse(error);
    }
    print(to_text(answer));
  }
}

}  // namespace

void declare_eval(CLI::App& app) {
  const auto [command, flags] = add_command(
      app, "eval",
      "Print a network's outputs for each line: FEN, EPD or 'startpos|fen F [moves ...]'", run_eval,
      {"eval --net builtin < positions.txt"});
  command.add_option("--net", flags.network, kNetworkHelp);
  flags.declare(command);
}

}  // namespace shahmat::cli
