#include "selfplay/worker/worker.h"

#include "rundir/workers.h"
#include "selfplay/worker/outside_knowledge.h"

namespace shahmat {

Worker::Worker(const fs::path& games, const WorkerOptions& options, uint64_t seed,
               const Compute& compute, int threads, const Notify& notify, uint64_t total_games)
    : games_(with_outside_knowledge(options, notify)),
      host_(compute, options.batch, threads, notify),
      number_(claim_worker(games)),
      name_(RunDirectory::numbered(number_)),
      shards_(worker_directory(games, name_)),
      resignation_(options.resignation),
      threads_(threads) {
  for (size_t i = 0; i < threads_.size(); ++i) {
    const uint64_t share =
        total_games / threads_.size() + (i < total_games % threads_.size() ? 1 : 0);
    threads_[i].player = std::make_unique<Selfplayer>(
        games_, resignation_, derive_seed(derive_seed(seed, number_), i),
        [this](GameRecord&& game) { shards_.add(std::move(game)); }, share);
  }
}

void Worker::use_network(const Network& network, const std::string& name) {
  PlayingNetwork playing{host_.load(network), network.id(), network.from_zero};
  const std::scoped_lock lock(network_mutex_);
  network_ = std::move(playing);
  network_name_ = name;
  since_network_.restart();
  ++generation_;
}

size_t Worker::play(int thread) {
  Thread& own = threads_[thread];
  own.turnstile.lock();
  const std::scoped_lock playing(own.playing);
  own.turnstile.unlock();
  if (own.generation != generation_) {
    // Taking it up waits for the batches in flight, which must not hold up the other threads.
    std::unique_lock lock(network_mutex_);
    own.generation = generation_;
    const PlayingNetwork network = network_;
    lock.unlock();
    own.player->use_network(network);
  }
  const size_t evaluations = own.player->play();
  own.dropped_games = own.player->dropped_games();
  own.evaluations += evaluations;
  return evaluations;
}

std::vector<GameRecord> Worker::unfinished_games() {
  std::vector<GameRecord> games;
  for (Thread& thread : threads_) {
    const std::scoped_lock waiting(thread.turnstile);
    const std::scoped_lock visiting(thread.playing);
    std::ranges::move(thread.player->unfinished_games(), std::back_inserter(games));
  }
  return games;
}

void Worker::take_over(std::vector<GameRecord> unfinished) {
  for (size_t i = 0; i < unfinished.size(); ++i)
    threads_[i % threads_.size()].player->take_over(std::move(unfinished[i]));
}

uint64_t Worker::evaluations() const {
  uint64_t total = 0;
  for (const Thread& thread : threads_) total += thread.evaluations;
  return total;
}

uint64_t Worker::dropped_games() const {
  uint64_t dropped = 0;
  for (const Thread& thread : threads_) dropped += thread.dropped_games;
  return dropped;
}

double Worker::positions_per_second() const {
  return static_cast<double>(shards_.played().positions) / std::max(uptime_.seconds(), 1e-3);
}

Json Worker::state() const {
  const ShardWriter::Totals totals = shards_.published();
  const Resignation::Report report = resignation_.report();
  Json device_states = Json::array();
  for (const DeviceReport& device : devices()) {
    device_states.push_back({{"name", device.name},
                             {"path", device.path},
                             {"evaluations_per_second", device.evaluations_per_second},
                             {"batch", device.totals.batch_size},
                             {"batch_fill", device.totals.fill()},
                             {"retried_in_fp32", device.totals.retried}});
  }
  const std::scoped_lock lock(network_mutex_);
  return {
      {"games", totals.games},
      {"positions", totals.positions},
      {"newest_shard",
       totals.shards == 0
           ? Json()
           : Json(shard_path(worker_directory("", name_), totals.shards - 1).string())},
      {"shards", totals.shards},
      {"threads", threads_.size()},
      {"positions_per_second", positions_per_second()},
      {"network", network_name_},
      {"network_seconds", since_network_.seconds()},
      {"waiting_for", generation_ > 0 ? Json() : Json("the learner's first network")},
      {"dropped_games", dropped_games()},
      {"devices", device_states},
      {"resignation",
       {{"threshold", report.threshold == Resignation::kNever ? Json() : Json(report.threshold)},
        {"cases", report.cases},
        {"errors", report.errors}}}};
}

}  // namespace shahmat
