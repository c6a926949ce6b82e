#pragma once

#include <list>
#include <mutex>

#include "engine/play/thinker.h"
#include "web/api/networks.h"
#include "web/api/request.h"

namespace shahmat::web {

// Searches for requests, each on the thread that asked. Trees are kept between requests, so a
// client analyses by asking again and again, and never holds a connection for long.
class Searches {
 public:
  static constexpr int kMostAtOnce = 32;
  static constexpr int kMostMilliseconds = 60000;
  static constexpr size_t kKeptTrees = 8;
  static constexpr size_t kTreeBytes = size_t{128} << 20;

  Searches(Networks& networks, int threads, uint64_t seed)
      : networks_(networks), threads_(threads), seed_(seed) {}

  // Ends early once `abandoned` says so. Throws Busy past the limit.
  Json answer(std::string_view body, const std::function<bool()>& abandoned);
  // Of the last move, by the built-in network: a run's own may be too weak to judge.
  Json review(std::string_view body, const std::function<bool()>& abandoned);
  int under_way() const { return under_way_; }

 private:
  struct KeptTree {
    std::string network;
    bool several_lines;
    size_t plies;
    uint64_t key;  // of the position last searched
    std::unique_ptr<Thinker> thinker;
  };

  std::unique_ptr<Thinker> take_thinker(const OpenNetwork& network, const Game& game,
                                        bool several_lines);
  void keep(KeptTree tree);

  Networks& networks_;
  int threads_;
  uint64_t seed_;
  std::atomic<int> under_way_ = 0;
  std::atomic<uint64_t> draws_ = 0;
  std::mutex mutex_;
  std::list<KeptTree> kept_;  // the last used first
};

}  // namespace shahmat::web
