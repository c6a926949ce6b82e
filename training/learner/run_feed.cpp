#include "training/learner/run_feed.h"

#include <algorithm>

#include "rundir/workers.h"

namespace shahmat {
namespace {

constexpr double kShortestPause = 1;
// On a slow file system, looks are spaced out to keep to this share of the time.
constexpr double kMostShareOfTime = 0.02;
constexpr double kLongestPause = 30;
constexpr double kShareOfSilence = 0.125;
constexpr double kLongestProbePause = 300;
// Listings find what follows a gap that someone has made by hand.
constexpr double kListingSeconds = 60;
constexpr uint64_t kShardsInTheMean = 64;

}  // namespace

RunFeed::Source& RunFeed::source_of(const std::string& worker) {
  const auto [entry, is_new] = sources_.try_emplace(worker);
  if (is_new) entry->second = {.end = cursors_[worker], .last_news = clock_.seconds()};
  return entry->second;
}

void RunFeed::look_for_workers() {
  if (clock_.seconds() >= next_worker_listing_) {
    for (const std::string& worker : list_workers(run_.games())) {
      source_of(worker);
      highest_worker_ = std::max(highest_worker_, parse_number<uint64_t>(worker).value_or(0));
    }
    // The more there are, the less often, so that old workers cost no more and more.
    next_worker_listing_ =
        clock_.seconds() + kListingSeconds * (1 + static_cast<double>(sources_.size()) / 1000);
  }
  for (;; ++highest_worker_) {
    const std::string worker = RunDirectory::numbered(highest_worker_ + 1);
    if (!fs::exists(worker_directory(run_.games(), worker))) break;
    source_of(worker);
  }
}

void RunFeed::look_for_shards(const std::string& worker, Source& source) {
  const double now = clock_.seconds();
  const fs::path directory = worker_directory(run_.games(), worker);
  uint64_t& cursor = cursors_[worker];
  const bool had_its_turn = cursor == source.end;
  uint64_t end = source.end;
  if (now >= source.next_listing) {
    const std::vector<uint64_t> listed = list_shards(directory, end);
    if (!listed.empty() && had_its_turn) cursor = source.end = listed.front();
    if (!listed.empty()) end = listed.back() + 1;
    source.next_listing = now + std::max(kListingSeconds, now - source.last_news);
  }
  for (std::error_code ignored; fs::exists(shard_path(directory, end), ignored);) ++end;

  if (end > source.end) {
    if (had_its_turn) turns_.push_back(worker);
    waiting_ += end - std::exchange(source.end, end);
    source.last_news = now;
    source.next_listing = now + kListingSeconds;
  }
  source.next_probe =
      now + std::min(kLongestProbePause, kShareOfSilence * (now - source.last_news));
}

void RunFeed::look_at(const std::string& worker) { look_for_shards(worker, source_of(worker)); }

void RunFeed::poll() {
  const double start = clock_.seconds();
  if (start < next_look_) return;
  look_for_workers();
  for (auto& [worker, source] : sources_) {
    if (start >= source.next_probe) look_for_shards(worker, source);
  }
  const double now = clock_.seconds();
  next_look_ = now + std::clamp((now - start) / kMostShareOfTime, kShortestPause, kLongestPause);
}

// The time from one shard to the next, while there is no waiting for them.
void RunFeed::time_reading() {
  const double now = clock_.seconds();
  if (busy_since_) {
    seconds_a_shard_ += (now - *busy_since_ - seconds_a_shard_) /
                        static_cast<double>(std::min(++timed_shards_, kShardsInTheMean));
  }
  busy_since_ = waiting_ > 0 ? std::optional(now) : std::nullopt;
}

std::optional<fs::path> RunFeed::next() {
  poll();
  while (!turns_.empty()) {
    const std::string worker = turns_.front();
    turns_.pop_front();
    fs::path shard = run_shard(worker, cursors_[worker]++);
    if (cursors_[worker] < sources_[worker].end) turns_.push_back(worker);
    --waiting_;
    time_reading();
    // One that cannot even be looked at is for the reader to report.
    if (std::error_code error; fs::exists(run_.root() / shard, error) || error) return shard;
  }
  return std::nullopt;
}

}  // namespace shahmat
