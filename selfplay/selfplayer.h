#pragma once

#include <deque>
#include <limits>
#include <memory>
#include <vector>

#include "engine/search/scheduler.h"
#include "selfplay/selfplay_game.h"

namespace shahmat {

// A network as self-play sees it.
struct PlayingNetwork {
  EvaluatorFactory make_evaluator;
  uint64_t id = 0;
  bool from_zero = true;
};

// One thread's self-play: as many games as the evaluator wants leaves in flight. A search meets
// much of the tree of the move before, whose leaves a cache answers.
class Selfplayer {
 public:
  static constexpr uint64_t kEndless = std::numeric_limits<uint64_t>::max();

  // Plays `games` games to their ends, so that short ones are not favoured, and no more.
  Selfplayer(SelfplayOptions options, Resignation& resignation, uint64_t seed, GameSink sink,
             uint64_t games = kEndless);

  // Takes effect at once, in the games under way too. Needed before the first play().
  void use_network(const PlayingNetwork& network);

  // A short slice of work. Returns the number of evaluations, which is 0 when all games are played.
  // Throws Error if the network keeps giving outputs that are not finite.
  size_t play();
  uint64_t dropped_games() const { return dropped_games_; }
  // For benchmarks, while its games are endless.
  double moves_searched() const;

  // The games under way, as far as they have got.
  std::vector<GameRecord> unfinished_games() const;
  // Such a game is played on before any new one is begun.
  void take_over(GameRecord unfinished) { taken_over_.push_back(std::move(unfinished)); }

 private:
  // Plays one game after another.
  struct Seat final : SearchJob {
    explicit Seat(Selfplayer& selfplayer) : owner(selfplayer), game(owner.options_) {}

    LeafRequest resume() override;
    void prefetch_self() const override { game.search().prefetch_leaf(); }
    void prefetch_data() const override { game.search().prefetch_path(); }

    Selfplayer& owner;
    Leaf* leaf = nullptr;  // null once there are no more games
    bool has_asked = false;
    SelfplayGame game;
  };

  void renew_cache();
  void reconsider_cache(double seconds, double seconds_waited);
  Leaf* begin(SelfplayGame& game);
  void hand_over(SelfplayGame& game);
  void note_network(GameRecord& record) const;

  SelfplayOptions options_;
  Resignation& resignation_;
  GameSink sink_;
  Random random_;
  GameId next_id_;
  uint64_t games_to_begin_;
  std::vector<GameRecord> taken_over_;
  PlayingNetwork network_;
  std::deque<Seat> seats_;
  std::unique_ptr<EvaluationCache> cache_;
  std::tuple<size_t, int, size_t> cache_made_for_;
  bool uses_cache_ = options_.cache != CacheUse::Never;
  struct {
    size_t batches = 0;
    double seconds = 0, seconds_waited = 0;
  } since_reconsidering_;
  size_t games_under_way_ = 0;
  uint64_t dropped_games_ = 0;
  size_t dropped_in_a_row_ = 0;
  Scheduler scheduler_;  // goes first, since it points to the seats
};

}  // namespace shahmat
