#pragma once

#include <functional>
#include <limits>
#include <memory>
#include <vector>

#include "engine/search/evaluation_cache.h"
#include "selfplay/selfplay_game.h"

namespace shahmat {

// A network as self-play sees it.
struct PlayingNetwork {
  EvaluatorFactory make_evaluator;
  uint64_t id = 0;
  bool from_zero = true;
};

// One thread's self-play: a group of games for each batch that the evaluator wants in flight, and
// one leaf from each game. While one group is searched, the others are being evaluated.
// A search meets much of the tree of the move before, whose leaves a cache answers.
class Selfplayer {
 public:
  static constexpr uint64_t kEndless = std::numeric_limits<uint64_t>::max();

  // Plays `games` games to their ends, so that short ones are not favoured, and no more.
  Selfplayer(const SelfplayOptions& options, Resignation& resignation, uint64_t seed, GameSink sink,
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
  struct Seat {
    std::unique_ptr<SelfplayGame> game;
    std::optional<EvaluationCache::Key> key{};  // of its leaf, if that is to be cached
  };
  struct Group {
    std::vector<Seat> seats;
    std::vector<Leaf*> leaves;  // one from each game
    enum : uint8_t { Unsent, InFlight, Evaluated } state = Unsent;
  };

  void fill_groups();
  void renew_cache();
  void reconsider_cache(double seconds, double seconds_waited);
  void send(Group& group);
  void receive(Group& group);
  void advance(Group& group);
  Leaf* next_unknown(Seat& seat);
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
  std::vector<Group> groups_;
  std::unique_ptr<EvaluationCache> cache_;
  std::tuple<size_t, int, size_t> cache_made_for_;
  bool uses_cache_ = options_.cache != CacheUse::Never;
  struct {
    size_t batches = 0;
    double seconds = 0, seconds_waited = 0;
  } since_reconsidering_;
  size_t next_group_ = 0;
  size_t games_under_way_ = 0;
  // After the groups, so that it has let go of their leaves before they are destroyed.
  std::unique_ptr<Evaluator> evaluator_;
  uint64_t dropped_games_ = 0;
  size_t dropped_in_a_row_ = 0;
};

}  // namespace shahmat
