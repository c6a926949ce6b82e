#include <iostream>

#include "base/error.h"
#include "base/text_source.h"
#include "base/typed_text.h"
#include "cli/compute.h"
#include "cli/networks/open_network.h"
#include "engine/board/movegen.h"
#include "engine/notation/move_text.h"
#include "engine/notation/position_line.h"
#include "nn/models/torch_evaluator.h"
#include "rundir/heartbeat.h"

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

}  // namespace

int eval(const Flags& flags) {
  Console console;
  const Network network =
      open_network(flags.network.value_or(std::string(kBuiltinNetwork)), console.notifier());
  Compute compute = choose_compute(flags, console).first_device_alone();
  if (compute.precision == Precision::Auto) compute.precision = Precision::Fp32;
  const bool by_model = !network.shape.family->cpu_has_fp32 && compute.precision == Precision::Fp32;
  const auto evaluator = by_model ? torch_evaluators(network, compute.devices[0])()
                                  : playing_evaluators(network, compute, 1, console.notifier())();
  LineReader lines(naming("standard input", [] { return text_source(standard_input()); }),
                   kMaxLineBytes);
  bool had_bad_line = false;
  // A bad line has an answer too, so that answers stay in step with lines.
  const auto refuse = [&](const InputError& error) {
    had_bad_line = true;
    console.note(error.what());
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
    std::cout << to_text(answer) << '\n' << std::flush;
  }
}

}  // namespace shahmat::cli
