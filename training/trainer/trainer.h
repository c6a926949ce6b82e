#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "nn/device.h"
#include "nn/network.h"
#include "training/trainer_options.h"
#include "training/window/training_batch.h"

namespace shahmat {

// Means over a batch.
struct Losses {
  double policy = 0;        // KL(target, network)
  double value = 0;         // KL(target, network) over win, draw and loss
  double moves_left = 0;    // Huber, in kPliesPerUnit
  double value_spread = 0;  // the deviation of the network's win minus loss
  double gradient_norm = 0;
  double move_accuracy = 0;  // how often its first choice is the target's; only from validate()
  std::map<std::string, double> others{};  // that a user's step reports
};

Losses mean_of(std::span<const Losses> all);

// All that training has learned and remembers.
struct TrainerState {
  Architecture shape = Architecture();
  TensorValues weights, averaged;
  TensorValues first_moments, second_moments;  // of AdamW; the first are also Muon's momentum
  uint64_t updates = 0;
  std::string optimiser{};  // of a user's model, in place of the moments: any optimiser's state

  static TrainerState starting_from(const Network& network);
};

// The training step: losses, clipping, the optimiser and the moving average of the weights.
class Trainer {
 public:
  virtual ~Trainer() = default;

  // Its batches may be by this, which can be cheaper than the network's own.
  virtual const Encoder& encoder() const = 0;

  // The passes of a step and of validate(), which change nothing. cuDNN times its plans in them, so
  // call it while the GPU is still quiet. Throws OutOfDeviceMemory if the batch is too large.
  virtual void rehearse(const TrainingBatch& batch) = 0;

  // These four are for choose_step(). After capture(), which takes steps on the example, steps of
  // one part of its size replay a graph.
  virtual bool can_capture() const { return false; }
  virtual void capture(const TrainingBatch& /*example*/) {}
  virtual void drop_graph() {}
  // Makes it as if it had been made from this state, with no steps unfinished.
  virtual void restore(const TrainerState& /*state*/) {}

  // Queues one step on the mean gradient of the parts, and does not wait for a GPU. The parts are
  // not needed afterwards. Throws OutOfDeviceMemory if they are too large. With several ranks,
  // `whole_batch` is the number of positions that they have between them.
  virtual void begin_step(std::span<const TrainingBatch> parts, double learning_rate,
                          size_t whole_batch = 0) = 0;
  // Waits for the steps begun, and returns their losses. A step whose loss or gradient was not
  // finite has none, and has changed nothing.
  virtual std::vector<std::optional<Losses>> finish_steps() = 0;
  virtual size_t unfinished_steps() const = 0;
  // Both, for one batch.
  std::optional<Losses> step(const TrainingBatch& batch, double learning_rate);
  // Of the averaged weights. It too can throw OutOfDeviceMemory.
  virtual Losses validate(const TrainingBatch& batch) const = 0;

  // Gives every rank the state of rank 0. Returns how many had another.
  virtual int align() = 0;

  // These two only copy from the device. What they return does the rest, on any thread.
  virtual std::function<Network()> averaged_snapshot() const = 0;
  virtual std::function<TrainerState()> state_snapshot() const = 0;
  Network averaged_network() const { return averaged_snapshot()(); }
  TrainerState state() const { return state_snapshot()(); }
};

class AllReduce;
using TrainerMaker =
    std::function<std::unique_ptr<Trainer>(const TrainerState&, const TrainerOptions&, AllReduce*)>;

}  // namespace shahmat
