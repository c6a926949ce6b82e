#pragma once

#include <optional>
#include <set>

#include "base/text.h"
#include "nn/network.h"
#include "rundir/layout/run_directory.h"

namespace shahmat {

struct PublishedNetwork {
  fs::path path;
  Network network;
};

// Follows a run's newest whole network.
class NetworkFeed {
 public:
  NetworkFeed(RunDirectory run, Notify notify) : run_(std::move(run)), notify_(std::move(notify)) {}

  // Nothing if it is the one returned before, or there is none. A damaged one is reported once.
  std::optional<PublishedNetwork> next();

 private:
  RunDirectory run_;
  Notify notify_;
  fs::path current_;
  std::set<fs::path> damaged_;
};

}  // namespace shahmat
