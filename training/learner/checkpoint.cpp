#include "training/learner/checkpoint.h"

#include "base/error.h"
#include "base/sealed/sealed.h"
#include "nn/file/network_file.h"
#include "training/learner/checkpoint.pb.h"

namespace shahmat {
namespace {

// Only a user's module needs version 3, so earlier releases still open the others.
constexpr uint32_t kVersion = 3;
constexpr size_t kMostParts = 4;

size_t parts_for(const Architecture& shape) { return shape.family->is_users_code ? 3 : kMostParts; }

Checkpoint decode_checkpoint(std::string_view bytes) {
  std::vector<std::string_view> parts = detach_all(bytes);
  proto::Checkpoint message;
  if (!message.ParseFromString(unseal("checkpoint", kVersion, bytes)))
    throw InputError("not a Shahmat checkpoint");
  if (!message.weights().empty())
    parts = {message.weights(), message.averaged(), message.first_moments(),
             message.second_moments()};
  const Network weights = parts.empty() ? Network() : decode_network(parts[0]);
  if (parts.empty() || parts.size() != parts_for(weights.shape))
    throw InputError("damaged or cut short");
  const auto tensors_of = [&](std::string_view file, TensorContent content) {
    Network network = decode_network(file, content);
    if (network.shape != weights.shape) throw InputError("its parts differ in shape");
    return std::move(network.tensors);
  };
  TrainerState trainer{
      weights.shape,    weights.tensors, tensors_of(parts[1], TensorContent::Weights), {}, {},
      message.updates()};
  if (weights.shape.family->is_users_code) {
    trainer.optimiser = unseal("optimiser", 1, parts[2]);
  } else {
    trainer.first_moments = tensors_of(parts[2], TensorContent::Moments);
    trainer.second_moments = tensors_of(parts[3], TensorContent::Moments);
  }
  std::vector<ShardSpan> on_disk;
  for (const proto::Checkpoint::Span& span : message.on_disk())
    on_disk.push_back({span.worker(), span.first(), span.end(), span.size()});
  std::vector<ShardHistory::Entry> history;
  for (const auto& reading : message.history())
    history.push_back({reading.shard(), reading.positions()});
  return {.trainer = std::move(trainer),
          .progress = {.steps = message.steps(),
                       .games = message.games(),
                       .positions = message.positions(),
                       .credit = message.credit(),
                       .seconds = message.seconds(),
                       .published_step = message.published_step(),
                       .damaged_shards = message.damaged_shards(),
                       .repeated_games = message.repeated_games(),
                       .from_zero = message.from_zero(),
                       .inherited_positions = message.inherited_positions(),
                       .rate_share = message.has_rate_share() ? std::optional(message.rate_share())
                                                              : std::nullopt,
                       .warm_positions = message.warm_positions()},
          .random_state = message.random_state(),
          .window = {message.window().begin(), message.window().end()},
          .cursors = {message.cursors().begin(), message.cursors().end()},
          .on_disk = on_disk,
          .history = history};
}

}  // namespace

std::string encode_checkpoint(const Checkpoint& checkpoint) {
  const TrainerState& trainer = checkpoint.trainer;
  const LearnerProgress& progress = checkpoint.progress;
  proto::Checkpoint message;
  message.set_updates(trainer.updates);
  message.set_steps(progress.steps);
  message.set_games(progress.games);
  message.set_positions(progress.positions);
  message.set_credit(progress.credit);
  message.set_seconds(progress.seconds);
  message.set_published_step(progress.published_step);
  message.set_damaged_shards(progress.damaged_shards);
  message.set_from_zero(progress.from_zero);
  message.set_repeated_games(progress.repeated_games);
  message.set_inherited_positions(progress.inherited_positions);
  if (progress.rate_share) message.set_rate_share(*progress.rate_share);
  message.set_random_state(checkpoint.random_state);
  message.set_parts(parts_for(trainer.shape));
  message.mutable_window()->Add(checkpoint.window.begin(), checkpoint.window.end());
  message.mutable_cursors()->insert(checkpoint.cursors.begin(), checkpoint.cursors.end());
  for (const ShardSpan& span : checkpoint.on_disk) {
    proto::Checkpoint::Span& stored = *message.add_on_disk();
    stored.set_worker(span.worker);
    stored.set_first(span.first);
    stored.set_end(span.end);
    stored.set_size(span.bytes);
  }
  message.set_warm_positions(progress.warm_positions);
  for (const ShardHistory::Entry& entry : checkpoint.history) {
    proto::Checkpoint::Reading& reading = *message.add_history();
    reading.set_shard(entry.shard);
    reading.set_positions(entry.positions);
  }
  const bool has_moments = !trainer.shape.family->is_users_code;
  std::string bytes = seal("checkpoint", has_moments ? 2 : kVersion, message.SerializeAsString());
  for (const TensorValues* part : {&trainer.weights, &trainer.averaged})
    attach(bytes, encode_network({trainer.shape, *part}));
  if (has_moments) {
    for (const TensorValues* part : {&trainer.first_moments, &trainer.second_moments})
      attach(bytes, encode_network({trainer.shape, *part}));
  } else {
    attach(bytes, seal("optimiser", 1, trainer.optimiser));
  }
  return bytes;
}

Checkpoint read_checkpoint(const fs::path& path) {
  const std::string bytes = read_file(path, kMostParts * kMaxSealedBytes);
  return naming(path.string(), [&] { return decode_checkpoint(bytes); });
}

std::optional<Checkpoint> load_newest_checkpoint(const RunDirectory& run, const Notify& notify) {
  const auto checkpoints = run.list_checkpoints();
  for (const Publication& entry : checkpoints) {
    try {
      return read_checkpoint(entry.path);
    } catch (const InputError& error) {
      notify(concat("skipped a checkpoint: ", error.what()));
    }
  }
  if (checkpoints.empty() && run.list_networks().empty()) return std::nullopt;
  throw Error(
      run.root().string(),
      " has no whole checkpoint. To go on from its newest network, start a new run with --init ",
      run.root().string());
}

}  // namespace shahmat
