#include "selfplay/selfplayer.h"

#include "base/error.h"

namespace shahmat {
namespace {

// An entry should outlast its own search and the next, in a table where any newer one may evict it.
constexpr size_t kCachedSearches = 8;
constexpr size_t kLeastCacheBytes = size_t{256} << 10, kMostCacheBytes = size_t{64} << 20;

}  // namespace

Selfplayer::Selfplayer(const SelfplayOptions& options, Resignation& resignation, uint64_t seed,
                       GameSink sink, uint64_t games)
    : options_(options),
      resignation_(resignation),
      sink_(std::move(sink)),
      random_(seed),
      next_id_{random_(), 0},
      games_to_begin_(games) {}

void Selfplayer::use_network(const PlayingNetwork& network) {
  for (size_t i = 0; i < groups_.size(); ++i) receive(groups_[(next_group_ + i) % groups_.size()]);
  network_ = network;
  evaluator_ = network.make_evaluator();
  for (const Group& group : groups_) {
    for (const auto& game : group.games) note_network(game->record());
  }
  fill_groups();
  renew_cache();
}

void Selfplayer::renew_cache() {
  cache_.reset();
  // What the last network evaluated is not to be stored.
  for (Group& group : groups_) group.keys.assign(group.games.size(), {});
  // A thread that feeds a device has no time to spare.
  if (evaluator_->batches_in_flight() > 1) return;
  const size_t entries = kCachedSearches * games_under_way_ * options_.simulations;
  const size_t bytes =
      std::clamp(entries * EvaluationCache::kEntryBytes, kLeastCacheBytes, kMostCacheBytes);
  cache_ = std::make_unique<EvaluationCache>(bytes, evaluator_->clock_step());
}

void Selfplayer::fill_groups() {
  groups_.resize(std::max(groups_.size(), evaluator_->batches_in_flight()));
  for (Group& group : groups_) {
    while (group.state == Group::Unsent && group.games.size() < evaluator_->batch_size() &&
           games_to_begin_ > 0) {
      group.games.push_back(std::make_unique<SelfplayGame>(options_));
      group.leaves.push_back(begin(*group.games.back()));
      ++games_under_way_;
    }
  }
}

void Selfplayer::note_network(GameRecord& record) const {
  record.networks.push_back(network_.id);
  record.from_zero = record.from_zero && network_.from_zero;
}

Leaf* Selfplayer::begin(SelfplayGame& game) {
  if (games_to_begin_ == 0) return nullptr;
  --games_to_begin_;
  const float threshold = resignation_.draw_threshold(random_);
  Leaf* leaf = nullptr;
  if (taken_over_.empty()) {
    leaf = game.begin(next_id_, threshold, random_);
    ++next_id_.number;
  } else {
    leaf = game.take_over(std::move(taken_over_.back()), threshold);
    taken_over_.pop_back();
  }
  note_network(game.record());
  return leaf;
}

std::vector<GameRecord> Selfplayer::unfinished_games() const {
  std::vector<GameRecord> games = taken_over_;
  for (const Group& group : groups_) {
    for (const auto& game : group.games) games.push_back(game->record());
  }
  return games;
}

void Selfplayer::hand_over(SelfplayGame& game) {
  if (game.spoiled()) {
    ++dropped_games_;
    if (games_to_begin_ < kEndless) ++games_to_begin_;
    if (++dropped_in_a_row_ > 100 + games_under_way_) {
      throw Error("the network's outputs are not finite: ", dropped_in_a_row_,
                  " games in a row were dropped");
    }
    return;
  }
  dropped_in_a_row_ = 0;
  if (game.record().played_out) resignation_.observe_played_out(game.record());
  sink_(std::move(game.record()));
}

void Selfplayer::send(Group& group) {
  if (group.state != Group::Unsent || group.games.empty()) return;
  evaluator_->submit(group.leaves);
  group.state = Group::InFlight;
}

// Groups are sent, and so must be received, in turn.
void Selfplayer::receive(Group& group) {
  if (group.state != Group::InFlight) return;
  group.state = Group::Evaluated;
  evaluator_->collect();
}

Leaf* Selfplayer::next_unknown(SelfplayGame& game, std::optional<EvaluationCache::Key>& key) {
  for (;;) {
    key.reset();
    Leaf* leaf = game.resume(random_);
    if (leaf == nullptr || !cache_) return leaf;
    key = cache_->key_of(*leaf);
    if (!cache_->find_alone(*leaf, *key)) return leaf;
  }
}

void Selfplayer::advance(Group& group) {
  auto& [games, leaves, keys, state] = group;
  state = Group::Unsent;
  for (size_t i = games.size(); i-- > 0;) {
    if (i >= 2) {
      games[i - 2]->search().prefetch_leaf();
      games[i - 1]->search().prefetch_path();
    }
    auto& key = keys[i];
    if (key) cache_->store_alone(*leaves[i], *key);
    leaves[i] = next_unknown(*games[i], key);
    if (leaves[i] != nullptr) continue;
    hand_over(*games[i]);
    leaves[i] = begin(*games[i]);
    if (leaves[i] != nullptr) continue;
    std::swap(games[i], games.back());
    std::swap(leaves[i], leaves.back());
    std::swap(keys[i], keys.back());
    games.pop_back();
    keys.pop_back();
    leaves.pop_back();
    --games_under_way_;
  }
}

size_t Selfplayer::play() {
  // An evaluator that wants single leaves is a fast one.
  const size_t evaluations = evaluator_ && evaluator_->batch_size() == 1 ? 2048 : 1;
  // At the start, every group is yet to be sent.
  for (size_t i = 0; i < groups_.size(); ++i) send(groups_[(next_group_ + i) % groups_.size()]);
  size_t done = 0;
  while (done < evaluations && games_under_way_ > 0) {
    Group& group = groups_[next_group_];
    if (++next_group_ == groups_.size()) next_group_ = 0;
    receive(group);
    done += group.leaves.size();
    advance(group);
    send(group);
  }
  return done;
}

}  // namespace shahmat
