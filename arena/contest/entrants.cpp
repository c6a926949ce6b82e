#include "arena/contest/entrants.h"

#include <algorithm>

#include "arena/contest/contest.h"
#include "arena/contest/search_settings.h"
#include "arena/uci_player.h"
#include "base/host/process.h"
#include "base/typed_text.h"
#include "nn/host/network_host.h"
#include "nn/sources/open_network.h"
#include "rundir/layout/run_directory.h"

namespace shahmat {
namespace {

constexpr uint64_t kDefaultNodes = 1000;
// For a player on a clock, which cannot wait for other games to fill a GPU's batches.
constexpr size_t kTimedGpuBatch = 256;

uint64_t whole_number(std::string_view key, std::string_view value, uint64_t most) {
  const uint64_t number = std::max<int64_t>(parse_typed_integer(value).value_or(0), 0);
  if (number < 1 || number > most)
    throw InputError(key, " must be from 1 to ", most, ", not ", in_quotes(value));
  return number;
}

std::string program_of(const std::string& command) {
  const std::string whole = find_program(command);
  const auto words = split_words(command);
  return whole.empty() && !words.empty() ? find_program(std::string(words[0])) : whole;
}

// Changes when the file does, or a run's newest network.
std::string stamp_of(fs::path file) {
  if (const auto networks = RunDirectory(file).list_networks(); !networks.empty())
    file = networks[0].path;
  std::error_code missing;
  return concat(size_or_zero(file), ' ',
                fs::last_write_time(file, missing).time_since_epoch().count());
}

// As Shahmat, Stockfish and Lc0 call it.
bool is_network_option(const std::string& key) {
  const std::string name = lower_case(key);
  return name == "network" || name == "evalfile" || name == "weightsfile";
}

PlayerFactory open_outside_engine(const PlayerSpec& spec, const ContestOptions& contest) {
  const UciPlayerOptions options{spec.name.substr(4), spec.options, spec.limit,
                                 contest.patience_seconds, contest.rules.margin_seconds};
  make_uci_player(options);  // which refuses bad options
  return [options] { return make_uci_player(options); };
}

Precision precision_of(const PlayerSpec& spec, const ContestOptions& contest) {
  Precision precision = contest.compute.precision;
  for (const auto& [key, value] : spec.options) {
    if (lower_case(key) == "precision") precision = parse_precision(value);
  }
  return precision;
}

Network network_of(const PlayerSpec& spec, const Notify& notify) {
  if (!spec.is_network()) return {};
  try {
    return open_network(spec.name, notify);
  } catch (const InputError& error) {
    if (program_of(spec.name).empty() && fs::exists(spec.name)) throw;
    throw InputError(error.what(), ". If it is an outside engine, write ",
                     shell_word("uci:" + spec.name));
  }
}

}  // namespace

// A comma with no equals sign after it belongs to what stands before.
PlayerSpec PlayerSpec::parse(std::string text, const MoveLimit& usual) {
  PlayerSpec spec;
  for (std::error_code too_long; !fs::exists(text, too_long);) {
    const size_t equals = text.rfind('=');
    const size_t comma = equals == std::string::npos ? equals : text.rfind(',', equals);
    if (comma == std::string::npos) break;
    const std::string key = text.substr(comma + 1, equals - comma - 1);
    const std::string value = text.substr(equals + 1);
    text.resize(comma);
    if (key == "tc") {
      spec.limit.clock = TimeControl::parse(value);
    } else if (key == "nodes" || key == "movetime") {
      (key == "nodes" ? spec.limit.nodes : spec.limit.milliseconds) =
          whole_number(key, value, 1000000000);
    } else {
      spec.options.emplace(spec.options.begin(), key, value);
    }
  }
  spec.name = text;
  if (!spec.limit.is_set()) spec.limit = usual.is_set() ? usual : MoveLimit{kDefaultNodes};
  return spec;
}

int PlayerSpec::threads() const {
  for (const auto& [key, value] : options) {
    if (lower_case(key) == "threads") return static_cast<int>(whole_number(key, value, 4096));
  }
  return 1;
}

Contestant::Contestant(std::string text, const MoveLimit& usual, const Notify& notify)
    : name(std::move(text)),
      spec(PlayerSpec::parse(name, usual)),
      network(network_of(spec, notify)) {}

std::string identity_of(const Contestant& contestant, const ContestOptions& contest) {
  const PlayerSpec& spec = contestant.spec;
  if (spec.is_network())
    return concat(contestant.network.id(), ' ', name_of(precision_of(spec, contest)));
  if (!spec.is_outside_engine()) return "";
  std::string identity = stamp_of(program_of(spec.name.substr(4)));
  for (const auto& [key, value] : spec.options) {
    if (is_network_option(key)) identity += ' ' + stamp_of(value);
  }
  return identity;
}

int games_at_once_for(std::span<const Contestant* const> players, const ContestOptions& contest) {
  // Enough for one leaf from each to fill the batches of a GPU, or of PyTorch.
  constexpr int kManyGames = 256;
  if (contest.games_at_once) return *contest.games_at_once;
  bool all_can_wait = true;
  bool gains = contest.compute.has_gpu();
  int most_threads = 1;
  for (const Contestant* each : players) {
    all_can_wait = all_can_wait && !each->spec.is_outside_engine() && !each->spec.limit.is_timed();
    gains = gains || (each->spec.is_network() && each->network.shape.family->is_users_code);
    most_threads = std::max(most_threads, each->spec.threads());
  }
  return all_can_wait && gains ? kManyGames : std::max(1, contest.threads / most_threads);
}

PlayerFactory open_player(const Contestant& contestant, const ContestOptions& contest,
                          int games_at_once, uint64_t seed, const Notify& notify) {
  const PlayerSpec& spec = contestant.spec;
  const Network& network = contestant.network;
  if (spec.is_outside_engine()) return open_outside_engine(spec, contest);
  Compute compute = contest.compute;
  compute.precision = precision_of(spec, contest);
  SearchPlayerOptions options{spec.threads()};
  SearchSettings search_settings;
  for (const auto& [key, value] : spec.options) {
    const std::string name = lower_case(key);
    if (name == "hash") {
      options.bytes = whole_number(key, value, Tree::kMaxBytes >> 20) << 20;
    } else if (std::ranges::count(search_setting_names(), name) > 0) {
      search_settings.emplace_back(name, value);
    } else if (name != "threads" && name != "precision") {
      throw InputError(in_quotes(spec.name),
                       " takes only nodes, movetime, tc, threads, hash, precision, ",
                       join(search_setting_names(), ", "), ", not ", in_quotes(key));
    }
  }
  if (!spec.is_network()) return [seed] { return make_random_player(seed); };

  const size_t askers = static_cast<size_t>(games_at_once) * options.threads;
  const bool own_batches = compute.has_gpu() && spec.limit.is_timed();
  // Games that share threads take turns in groups, and a batch need hold only one group's leaves.
  const size_t parts = options.threads > 1 || spec.limit.is_timed() ? 1 : kLanesPerDevice + 1;
  const size_t batch_size = own_batches ? kTimedGpuBatch : (askers + parts - 1) / parts;
  const EvaluatorFactory evaluators =
      NetworkHost(spec.limit.is_timed() ? compute.on_a_clock() : compute, batch_size, askers,
                  notify)
          .load(network);
  options.search = search_with(network.shape.family->advice, search_settings);
  return [=, limit = spec.limit] { return make_search_player(evaluators, limit, options); };
}

}  // namespace shahmat
