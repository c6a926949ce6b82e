#include "engine/uci/uci_session.h"

#include "base/error.h"
#include "base/stopwatch.h"
#include "engine/board/movegen.h"
#include "engine/notation/move_text.h"
#include "engine/play/strength_limit.h"
#include "engine/uci/search_report.h"

namespace shahmat {
namespace {

constexpr std::string_view kNoMove = "bestmove (none)";

// In pieces small enough to heed `stop`.
uint64_t perft_until_stopped(const Position& position, int depth, const SearchSignals& signals) {
  if (depth <= 4) return perft(position, depth);
  uint64_t total = 0;
  for (const Move move : legal_moves(position)) {
    if (!signals.stop) total += perft_until_stopped(position.after(move), depth - 1, signals);
  }
  return total;
}

}  // namespace

UciSession::UciSession(UciOutput& out, const UciOptions& defaults, NetworkOpener open_network,
                       uint64_t seed)
    : out_(out),
      defaults_(defaults),
      options_(defaults),
      open_network_(std::move(open_network)),
      random_(seed) {}

void UciSession::report(const std::exception& error) {
  const bool memory = dynamic_cast<const std::bad_alloc*>(&error) != nullptr;
  out_.note(concat("ERROR ", memory ? "there is not enough memory: lower Hash" : error.what()));
}

void UciSession::execute(std::string_view command, Words arguments) {
  try {
    if (command == "uci") {
      out_.send("id name Shahmat " SHAHMAT_VERSION "\nid author the Shahmat developers");
      for (const std::string& line : declare_options(defaults_)) out_.send(line);
      out_.send("uciok");
    } else if (command == "isready") {
      prepare();
    } else if (command == "setoption") {
      change_option(arguments);
    } else if (command == "position") {
      game_.reset();
      game_ = parse_game_line(arguments);
    } else if (command == "ucinewgame" && thinker_) {
      thinker_->forget();
    }
  } catch (const std::exception& error) {
    report(error);
  }
  if (command == "isready") out_.send("readyok");
}

// Clients send every option again before each game, so a value that stays must cost nothing.
void UciSession::change_option(Words arguments) {
  const UciOptions before = options_;
  if (const auto unknown = set_option(options_, defaults_, arguments))
    out_.note("ignored the option " + in_quotes(*unknown));
  if (options_.evaluation != before.evaluation) evaluators_ = {};
  const bool new_tables = options_.syzygy_path != before.syzygy_path;
  if (!evaluators_ || new_tables || options_.hash_megabytes != before.hash_megabytes ||
      options_.limit_strength != before.limit_strength) {
    thinker_.reset();
  }
  if (new_tables) load_tablebase();
}

void UciSession::load_tablebase() {
  tablebase_.reset();
  const std::string path = std::exchange(options_.syzygy_path, "");
  if (path.empty()) return;
  tablebase_ = std::make_shared<const Tablebase>(path);
  options_.syzygy_path = path;
  out_.note(concat("found Syzygy tables of up to ", tablebase_->most_pieces(), " pieces"));
}

// Loads and warms the network outside the game's clock. Does nothing if that is done.
void UciSession::prepare() {
  if (thinker_) return;
  if (!evaluators_)
    evaluators_ = open_network_(options_.evaluation, [&](const auto& text) { out_.note(text); });
  auto thinker = std::make_unique<Thinker>(
      evaluators_,
      ThinkerOptions{
          .bytes = static_cast<size_t>(options_.hash_megabytes) << 20,
          .threads = options_.evaluation.threads,
          .search = options_.limit_strength ? std::optional(StrengthLimit::kSearch) : std::nullopt,
          .tablebase = tablebase_});
  thinker->think(Game().history(), {.nodes = 2});
  thinker->forget();
  thinker_ = std::move(thinker);
}

std::string UciSession::go(Words arguments, GoControl& control) {
  std::string answer(kNoMove);
  try {
    if (!game_) throw InputError("there is no position to search, since the last was refused");
    const GoCommand command =
        parse_go(arguments, game_->position(), options_.overhead_milliseconds / 1000.0);
    answer = command.perft_depth ? perft(game_->position(), *command.perft_depth, control.signals())
                                 : search(*game_, command.limits, control.signals());
  } catch (const InputError& error) {
    report(error);
  } catch (const std::exception& error) {
    thinker_.reset();
    evaluators_ = {};
    report(error);
  }
  control.wait_for_leave();
  return answer;
}

std::string UciSession::search(const Game& game, SearchLimits limits,
                               const SearchSignals& signals) {
  if (count_legal_moves(game.position()) == 0) {
    out_.send(game.position().in_check() ? "info depth 0 score mate 0" : "info depth 0 score cp 0");
    return std::string(kNoMove);
  }
  if (!thinker_) {
    const Stopwatch loading;
    prepare();
    limits.seconds -= loading.seconds();
    if (limits.clock) limits.clock->remaining -= loading.seconds();
  }

  const SearchWatcher watcher{
      .variations = static_cast<size_t>(options_.variations),
      .on_progress = [&](const Analysis& so_far) { out_.send(info_lines(so_far, options_)); },
      .on_memory_full = [&] { out_.note("Hash is full: the least visited nodes make room"); }};
  const Analysis analysis =
      options_.limit_strength
          ? StrengthLimit::for_elo(options_.elo)
                .think(*thinker_, game.history(), limits, random_, signals, watcher)
                .analysis
          : thinker_->think(game.history(), limits, signals, watcher);
  // A client that was pondering reads only what follows its `ponderhit`, so this may go out twice.
  const std::string info = info_lines(analysis, options_);
  if (signals.untimed && !signals.stop) out_.send(info);
  return info + '\n' + bestmove_line(analysis, game, options_);
}

std::string UciSession::perft(const Position& position, int depth, const SearchSignals& signals) {
  check_perft_depth(depth);
  uint64_t total = 0;
  for (const auto& [move, one] : perft_by_move(position, 1)) {
    const uint64_t count = perft_until_stopped(position.after(move), depth - 1, signals);
    if (signals.stop && depth > 5) return "info string perft was stopped";
    out_.send(concat(to_uci(move, options_.chess960), ": ", count));
    total += count;
  }
  return concat("Nodes searched: ", total);
}

}  // namespace shahmat
