#include "selfplay/selfplayer.h"

#include "base/error.h"
#include "base/stopwatch.h"

namespace shahmat {
namespace {

constexpr size_t kFastSlice = 2048;  // evaluations; of a slow network, one batch is enough
// An entry should outlast its own search and the next two.
constexpr size_t kCachedSearches = 4;
constexpr size_t kLeastCacheBytes = size_t{256} << 10, kMostCacheBytes = size_t{64} << 20;
// A cache takes a search to fill, so it is judged over several.
constexpr size_t kSearchesBetweenChoices = 4;
// Of a thread's time, spent waiting for its device. The cache costs about the difference.
constexpr double kWaitingToTakeUp = 0.2, kWaitingToGiveUp = 0.08;

}  // namespace

Selfplayer::Selfplayer(SelfplayOptions options, Resignation& resignation, uint64_t seed,
                       GameSink sink, uint64_t games)
    : options_(std::move(options)),
      resignation_(resignation),
      sink_(std::move(sink)),
      random_(seed),
      next_id_{random_(), 0},
      games_to_begin_(games) {}

void Selfplayer::use_network(const PlayingNetwork& network) {
  // One seed gives other games with another network, and those need other ids.
  if (!network_.make_evaluator) next_id_.stream ^= network.id;
  network_ = network;
  scheduler_.use(network.make_evaluator());
  for (Seat& seat : seats_) {
    if (seat.leaf != nullptr) note_network(seat.game.record());
  }
  const size_t batch_size = scheduler_.evaluator().batch_size();
  while (seats_.size() < scheduler_.groups_wanted() * batch_size && games_to_begin_ > 0) {
    Seat& seat = seats_.emplace_back(*this);
    seat.leaf = begin(seat.game);
    scheduler_.add(seat, (seats_.size() - 1) / batch_size);
    ++games_under_way_;
  }
  renew_cache();
}

void Selfplayer::renew_cache() {
  if (options_.cache == CacheUse::Never) return;
  if (!scheduler_.is_asynchronous()) uses_cache_ = true;
  const size_t entries = kCachedSearches * games_under_way_ * options_.simulations;
  const std::tuple wanted{
      std::clamp(entries * EvaluationCache::kEntryBytes, kLeastCacheBytes, kMostCacheBytes),
      scheduler_.evaluator().clock_step(), scheduler_.evaluator().history_length()};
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
  if (++since.batches < kSearchesBetweenChoices * options_.simulations * scheduler_.groups_wanted())
    return;
  uses_cache_ =
      since.seconds_waited > (uses_cache_ ? kWaitingToGiveUp : kWaitingToTakeUp) * since.seconds;
  since = {};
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
  for (const Seat& seat : seats_) {
    if (seat.leaf != nullptr) games.push_back(seat.game.record());
  }
  return games;
}

double Selfplayer::moves_searched() const {
  double moves = 0;
  for (const Seat& seat : seats_) moves += seat.game.moves_searched();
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

LeafRequest Selfplayer::Seat::resume() {
  if (leaf == nullptr) return {};
  if (!std::exchange(has_asked, true)) return {{&leaf, 1}};
  leaf = game.resume();
  if (leaf != nullptr) return {{&leaf, 1}, owner.uses_cache_ ? owner.cache_.get() : nullptr};
  owner.hand_over(game);
  // A game's first leaf skips the cache, so that a turn ends even if the cache knows whole games.
  leaf = owner.begin(game);
  if (leaf != nullptr) return {{&leaf, 1}};
  --owner.games_under_way_;
  return {};
}

size_t Selfplayer::play() {
  if (games_under_way_ == 0) return 0;
  const Evaluator& evaluator = scheduler_.evaluator();
  const Stopwatch clock;
  const double waited_before = evaluator.seconds_waited();
  const size_t slice = evaluator.advice().slow || evaluator.is_asynchronous() ? 1 : kFastSlice;
  size_t done = 0;
  while (done < slice && games_under_way_ > 0) done += scheduler_.turn();
  if (options_.cache == CacheUse::WhenItPays && evaluator.is_asynchronous())
    reconsider_cache(clock.seconds(), evaluator.seconds_waited() - waited_before);
  return done;
}

}  // namespace shahmat
