#include "training/learner/replica.h"

#include <ranges>

#include "base/error.h"
#include "base/host/system.h"
#include "base/stopwatch.h"
#include "records/file/shard.h"
#include "rundir/workers.h"
#include "training/trainer/probe_batch.h"
#include "training/trainer/step_choice.h"

namespace shahmat {
namespace {

// NFS may hide a new file from another host for a minute.
constexpr double kSecondsForAShardToShow = 120;

BatchOptions batch_options(const RunConfig& config, const LearnerHardware& hardware,
                           const Encoder& encoder) {
  const LearnerOptions& options = config.learner;
  const Placement place = hardware.ranks != nullptr ? hardware.ranks->place() : Placement();
  options.check_ranks(place.size);
  const size_t first = options.batch * place.rank / place.size;
  const int usual_threads = hardware.device.is_gpu() ? kBatchThreadsForAGpu : 0;
  return {.encoder = &encoder,
          .size = options.batch * (place.rank + 1) / place.size - first,
          .parts = options.accumulation,
          .augment = options.augment,
          .threads = static_cast<size_t>(options.batch_threads >= 0 ? options.batch_threads
                                                                    : usual_threads),
          .first = first};
}

std::vector<GameRecord> read_what_rank_0_has_read(const fs::path& shard) {
  for (const Stopwatch waited;; sleep_for_seconds(0.5)) {
    try {
      return read_shard(shard);
    } catch (const InputError& error) {
      if (waited.seconds() > kSecondsForAShardToShow)
        throw Error("this rank cannot read a shard that rank 0 has read: ", error.what());
    }
  }
}

}  // namespace

Replica::Replica(const RunConfig& config, const TrainerState& state, uint64_t random_state,
                 const LearnerHardware& hardware, Notify notify)
    : config_(config),
      ranks_(hardware.ranks),
      threads_(hardware.device.is_gpu() ? 1 : hardware.threads),
      notify_(std::move(notify)),
      trainer_(training_backend().trainer(state, config, hardware, notify_)),
      window_(config.window),
      batches_(window_, batch_options(config, hardware, trainer_->encoder()), random_state) {
  backend().use_threads(threads_);
  keep_freed_memory();
  if (hardware.device.is_gpu()) {
    within_memory([&] {
      const BatchOptions& options = batches_.options();
      trainer_->rehearse(probe_batch(*options.encoder, options.size / options.parts));
    });
    // Launches are little of the time of a step that needs several parts or ranks.
    if (ranks_ == nullptr && batches_.options().parts == 1)
      choose_step(*trainer_, batches_.options().size, hardware.device, notify_);
  }
  trainer_->align();
}

void Replica::pass_on(const Json& order) {
  if (ranks_ != nullptr && ranks_->place().rank == 0) ranks_->tell(Json::to_cbor(order));
}

void Replica::add(const std::string& shard, std::vector<GameRecord>& games,
                  const std::vector<size_t>& left_out) {
  pass_on({{"add", shard}, {"without", left_out}});
  for (const size_t place : left_out | std::views::reverse) games.erase(games.begin() + place);
  window_.add(shard, games);
}

void Replica::trim(uint64_t positions_so_far) {
  pass_on({{"trim", positions_so_far}});
  window_.trim(positions_so_far);
}

void Replica::leave_out(const std::set<std::string>& workers) {
  pass_on({{"leave_out", workers}});
  // The games of a warm start or of --data have workers of their own.
  window_.remove_if([&](const std::string& shard) {
    return shard.starts_with("games/") && workers.contains(worker_of(shard));
  });
}

void Replica::begin_step(double learning_rate, size_t certain) {
  pass_on({{"step", learning_rate}, {"certain", certain}});
  backend().use_threads(threads_);
  within_memory(
      [&] { trainer_->begin_step(batches_.take(certain), learning_rate, config_.learner.batch); });
}

int Replica::align() {
  pass_on({{"align", true}});
  return trainer_->align();
}

void Replica::begin_anew(Ranks& ranks) { ranks.tell(Json::to_cbor({{"anew", true}})); }

bool Replica::follow(const fs::path& root) {
  for (Ranks::Message message; !(message = ranks_->listen()).empty();) {
    const Json order = Json::from_cbor(message);
    if (order.contains("anew")) return true;
    obey(order, root);
  }
  return false;
}

void Replica::obey(const Json& order, const fs::path& root) {
  if (order.contains("step")) {
    begin_step(order["step"], order["certain"]);
    if (trainer_->unfinished_steps() >= kMostUnfinishedSteps) trainer_->finish_steps();
  } else if (order.contains("add")) {
    const std::string shard = order["add"];
    std::vector<GameRecord> games = read_what_rank_0_has_read(root / shard);
    try {
      add(shard, games, order["without"]);
    } catch (const InputError&) {
      return;  // rank 0 finds the same fault, and reports it
    }
  } else if (order.contains("trim")) {
    trim(order["trim"]);
  } else if (order.contains("leave_out")) {
    leave_out(order["leave_out"]);
  } else {
    align();
  }
}

void Replica::within_memory(const std::function<void()>& work) {
  while (true) {
    try {
      work();
      return;
    } catch (const OutOfDeviceMemory& error) {
      if (!batches_.halve_parts()) throw;
      notify_(concat(error.what(), ": each batch is now taken in ", batches_.options().parts,
                     " parts (learner.accumulation)"));
    }
  }
}

Losses Replica::held_out_losses(uint64_t seed, size_t batches) {
  backend().use_threads(threads_);
  std::vector<Losses> each;
  within_memory([&] {
    // Its own random numbers, so that validating never changes what is learned.
    Random random(seed);
    const BatchOptions& options = batches_.options();
    each.resize(batches * options.parts);
    TrainingBatch batch(*options.encoder);
    for (Losses& losses : each) {
      window_.sample(HeldOut, options.size / options.parts, false, random, batch);
      losses = trainer_->validate(batch);
    }
  });
  return mean_of(each);
}

}  // namespace shahmat
