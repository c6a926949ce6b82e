#include "selfplay/selfplayer.h"

#include "base/error.h"
#include "base/stopwatch.h"

namespace shahmat {
namespace {

// An entry should outlast its own search and the next two.
constexpr size_t kCachedSearches = 4;
constexpr size_t kLeastCacheBytes = size_t{256} << 10, kMostCacheBytes = size_t{64} << 20;
// A cache takes a search to fill, so it is judged over several.
constexpr size_t kSearchesBetweenChoices = 4;
// Of a thread's time, spent waiting for its device. The cache costs about the difference.
constexpr double kWaitingToTakeUp = 0.2, kWaitingToGiveUp = 0.08;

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
  // One seed gives other games with another network, and those need other ids.
  if (!evaluator_) next_id_.stream ^= network.id;
  network_ = network;
  evaluator_ = network.make_evaluator();
  for (const Group& group : groups_) {
    for (const Seat& seat : group.seats) note_network(seat.game->record());
  }
  fill_groups();
  renew_cache();
}

void Selfplayer::renew_cache() {
  if (options_.cache == CacheUse::Never) return;
  if (evaluator_->batches_in_flight() == 1) uses_cache_ = true;
  // What the last network evaluated is not to be stored.
  for (Group& group : groups_) {
    for (Seat& seat : group.seats) seat.key.reset();
  }
  const size_t entries = kCachedSearches * games_under_way_ * options_.simulations;
  const std::tuple wanted{
      std::clamp(entries * EvaluationCache::kEntryBytes, kLeastCacheBytes, kMostCacheBytes),
      evaluator_->clock_step(), evaluator_->history_length()};
  if (std::exchange(cache_made_for_, wanted) == wanted) {
    cache_->clear();
  } else {
    const auto [bytes, clock_step, history_length] = wanted;
    cache_ = std::make_unique<EvaluationCache>(bytes, clock_step, history_length);
  }
}

// Sparing a device a leaf gains nothing unless the thread would have waited for it.
void Selfplayer::reconsider_cache(double seconds, double seconds_waited) {
  auto& since = since_reconsidering_;
  since.seconds += seconds;
  since.seconds_waited += seconds_waited;
  if (++since.batches < kSearchesBetweenChoices * options_.simulations * groups_.size()) return;
  uses_cache_ =
      since.seconds_waited > (uses_cache_ ? kWaitingToGiveUp : kWaitingToTakeUp) * since.seconds;
  since = {};
}

void Selfplayer::fill_groups() {
  groups_.resize(std::max(groups_.size(), evaluator_->batches_in_flight()));
  for (Group& group : groups_) {
    while (group.state == Group::Unsent && group.seats.size() < evaluator_->batch_size() &&
           games_to_begin_ > 0) {
      group.seats.push_back({std::make_unique<SelfplayGame>(options_)});
      group.leaves.push_back(begin(*group.seats.back().game));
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
    leaf = game.begin(next_id_, threshold, random_());
    ++next_id_.number;
  } else {
    leaf = game.take_over(std::move(taken_over_.back()), threshold, random_());
    taken_over_.pop_back();
  }
  note_network(game.record());
  return leaf;
}

std::vector<GameRecord> Selfplayer::unfinished_games() const {
  std::vector<GameRecord> games = taken_over_;
  for (const Group& group : groups_) {
    for (const Seat& seat : group.seats) games.push_back(seat.game->record());
  }
  return games;
}

double Selfplayer::moves_searched() const {
  double moves = 0;
  for (const Group& group : groups_) {
    for (const Seat& seat : group.seats) moves += seat.game->moves_searched();
  }
  return moves;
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
  if (group.state != Group::Unsent || group.seats.empty()) return;
  evaluator_->submit(group.leaves);
  group.state = Group::InFlight;
}

// Groups are sent, and so must be received, in turn.
void Selfplayer::receive(Group& group) {
  if (group.state != Group::InFlight) return;
  group.state = Group::Evaluated;
  evaluator_->collect();
}

Leaf* Selfplayer::next_unknown(Seat& seat) {
  for (;;) {
    seat.key.reset();
    Leaf* leaf = seat.game->resume();
    if (leaf == nullptr || !uses_cache_) return leaf;
    seat.key = cache_->key_of(*leaf);
    if (!cache_->find_alone(*leaf, *seat.key)) return leaf;
  }
}

void Selfplayer::advance(Group& group) {
  auto& [seats, leaves, state] = group;
  state = Group::Unsent;
  for (size_t i = seats.size(); i-- > 0;) {
    if (i >= 2) {
      seats[i - 2].game->search().prefetch_leaf();
      seats[i - 1].game->search().prefetch_path();
      if (const auto& key = seats[i - 2].key) cache_->prefetch_bucket(*key);
    }
    Seat& seat = seats[i];
    if (seat.key) cache_->store_alone(*leaves[i], *seat.key);
    leaves[i] = next_unknown(seat);
    if (leaves[i] != nullptr) continue;
    hand_over(*seat.game);
    leaves[i] = begin(*seat.game);
    if (leaves[i] != nullptr) continue;
    std::swap(seat, seats.back());
    std::swap(leaves[i], leaves.back());
    seats.pop_back();
    leaves.pop_back();
    --games_under_way_;
  }
}

size_t Selfplayer::play() {
  if (!evaluator_) return 0;
  const Stopwatch clock;
  const double waited_before = evaluator_->seconds_waited();
  // An evaluator that wants single leaves is a fast one.
  const size_t evaluations = evaluator_->batch_size() == 1 ? 2048 : 1;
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
  if (options_.cache == CacheUse::WhenItPays && evaluator_->batches_in_flight() > 1)
    reconsider_cache(clock.seconds(), evaluator_->seconds_waited() - waited_before);
  return done;
}

}  // namespace shahmat
