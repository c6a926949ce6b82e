#include "selfplay/selfplay_game.h"

#include <cmath>

#include "records/game/policy_code.h"

namespace shahmat {
namespace {

std::unique_ptr<RootPolicy> make_root_policy(const SelfplayOptions& options) {
  if (options.root == RootKind::Puct)
    return std::make_unique<PuctRoot>(options.puct, options.simulations);
  return std::make_unique<GumbelRoot>(options.gumbel, options.simulations);
}

SearchOptions for_selfplay(SearchOptions options) {
  options.any_repeat_draws = true;
  return options;
}

// By its id, so that a game which another worker takes over stays what it was.
bool is_among(const GameId& id, float share) {
  return Random(derive_seed(id.number, id.stream)).chance(share);
}

float surprise_of(const Decision& decision) {
  float divergence = 0;
  for (size_t i = 0; i < decision.moves.size(); ++i) {
    const float target = decision.target[i];
    if (target > 1e-4F)
      divergence += target * std::log(target / std::max(decision.moves[i].prior, 1e-12F));
  }
  return std::max(divergence, 0.0F);
}

void append_policy(const Decision& decision, std::vector<uint8_t>& codes) {
  MoveList moves;
  for (const MoveStats& stats : decision.moves) moves.push_back(stats.move);
  const auto ranks = canonical_ranks(moves);
  std::array<float, kMaxMoves> sorted;
  for (size_t i = 0; i < moves.size(); ++i) sorted[ranks[i]] = decision.target[i];
  codes.resize(codes.size() + moves.size());
  encode_policy({sorted.data(), moves.size()}, &codes[codes.size() - moves.size()]);
}

}  // namespace

SelfplayGame::SelfplayGame(const SelfplayOptions& options)
    : options_(options),
      search_(for_selfplay(options.search), Search::bytes_for(options.simulations)),
      root_policy_(make_root_policy(options)) {}

Leaf* SelfplayGame::begin(GameId id, float resign_threshold, uint64_t seed) {
  random_ = Random(seed);
  record_ = {};
  record_.id = id;
  record_.played_out = resign_threshold == Resignation::kNever;
  if (options_.start_positions && random_.chance(options_.start_share)) {
    record_.start = (*options_.start_positions)[random_.below(options_.start_positions->size())];
    record_.from_zero = false;
  } else if (options_.start) {
    record_.start = *options_.start;
  } else if (random_.chance(options_.chess960_share)) {
    record_.start = Position::chess960(static_cast<int>(random_.below(960)));
  }
  resign_threshold_ = resign_threshold;
  spoiled_ = false;
  game_.restart(record_.start);
  play_random_moves(game_, static_cast<int>(random_.below(options_.random_plies + 1)), random_);
  for (const Move move : game_.moves()) record_.moves.push_back({.move = move});
  probe_tables();
  return start_search();
}

Leaf* SelfplayGame::take_over(GameRecord unfinished, float resign_threshold, uint64_t seed) {
  random_ = Random(seed);
  record_ = std::move(unfinished);
  resign_threshold_ = record_.played_out ? Resignation::kNever : resign_threshold;
  spoiled_ = false;
  game_.restart(record_.start);
  for (const MoveRecord& entry : record_.moves) game_.play(entry.move);
  probe_tables();
  return start_search();
}

Leaf* SelfplayGame::start_search() { return pending_root_ = &search_.start(game_.history()); }

Leaf* SelfplayGame::resume() {
  if (pending_root_ != nullptr) {
    // As the tree and the cache round them, so that it makes no odds which of them answered.
    for (float& prior : std::span(pending_root_->priors).first(pending_root_->moves.size()))
      prior = std::isfinite(prior) ? Edge::of(Move::none(), prior).prior() : prior;
    root_policy_->begin(*pending_root_, static_cast<int>(record_.moves.size()), random_);
    pending_root_ = nullptr;
  }
  spoiled_ = !search_.accept_evaluation();
  if (spoiled_) return nullptr;
  if (Leaf* leaf = root_policy_->advance(search_)) return leaf;
  play_searched_move();
  return conclude() ? nullptr : start_search();
}

void SelfplayGame::play_searched_move() {
  Decision decision;
  root_policy_->decide(search_, random_, decision);
  append_policy(decision, record_.policy);
  if (exact_) decision.value = Wdl::from_value(static_cast<float>(*exact_), *exact_ == 0 ? 1 : 0);
  record_.moves.push_back({.move = decision.played,
                           .policy_size = static_cast<uint8_t>(decision.moves.size()),
                           .train = true,
                           .simulations = search_.simulations(),
                           .value = decision.value,
                           .surprise = surprise_of(decision)});
  game_.play(decision.played);
  ++searches_;
}

double SelfplayGame::moves_searched() const {
  const double simulations = pending_root_ != nullptr ? 0 : search_.simulations();
  return static_cast<double>(searches_) + simulations / options_.simulations;
}

void SelfplayGame::probe_tables() {
  exact_.reset();
  if (!options_.tablebase) return;
  if (game_.position().halfmove_clock() == 0) {
    exact_ = options_.tablebase->value(game_.position());
  } else {
    // Slower, but it knows the fifty-move count.
    for (const Tablebase::RootMove& move : options_.tablebase->root_moves(game_.history()))
      exact_ = std::max(exact_.value_or(-1), move.value);
  }
  record_.from_zero = record_.from_zero && !exact_;
}

bool SelfplayGame::conclude() {
  record_.ending = game_.ending();
  if (record_.ending == Ending::None) probe_tables();
  if (record_.ending != Ending::None) {
    record_.result = game_.result();
  } else if (exact_ && is_among(record_.id, options_.tablebase_share)) {
    record_.ending = Ending::Adjudication;
    record_.result = static_cast<Result>(game_.position().mover() == White ? *exact_ : -*exact_);
  } else if (despair(record_.moves) >= resign_threshold_) {
    record_.ending = Ending::Resignation;
    record_.result = loss_for(~game_.position().mover());
  } else if (std::ssize(record_.moves) >= options_.max_plies) {
    record_.ending = Ending::LengthLimit;
  }
  return record_.ending != Ending::None;
}

}  // namespace shahmat
