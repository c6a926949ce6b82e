#include "nn/cuda/device_network.h"

#include "base/error.h"
#include "nn/batching/retrying_lane.h"
#include "nn/cuda/device_lane.h"
#include "nn/models/model.h"
#include "nn/probe/lane_trial.h"
#include "nn/probe/probe.h"
#include "nn/torch/transfers.h"

namespace shahmat {
namespace {

constexpr size_t kRetryRows = 8;
// A prime, so that a batch which repeats them shows a row that is taken for another.
constexpr size_t kCheckedPositions = 23;
// A trained network's sharper outputs move further.
constexpr double kRoomForTheRealNetwork = 4;
// With more, fp32 would be faster.
constexpr double kMostRetriedShare = 0.125;

double checked_error(const LaneTrial& trial, double bar) {
  if (!std::isfinite(trial.error)) throw Error("its outputs are not finite");
  if (trial.error > bar)
    throw Error("its outputs differ from the CPU's by ", trial.error, ", where ", bar,
                " is allowed");
  if (trial.retried_share > kMostRetriedShare)
    throw Error("it overflows on ", std::lround(100 * trial.retried_share), "% of the positions");
  return trial.error;
}

// Rounding adds up over a network's layers. On an H100, fp16 moves the probe of `pieces` 20x384 by
// 0.008 in stock operators.
double room_for_size(const Architecture& shape) {
  constexpr size_t kManyWeights = 16'000'000;
  return weight_count(shape) > kManyWeights ? 3 : 1;
}

DevicePath for_retries(const DevicePath& path) {
  return {Precision::Fp32, path.graphs, path.kernels};
}

}  // namespace

// A network on the host, and what it should say.
struct DeviceNetwork::Subject {
  explicit Subject(const Network& given) : network(given) {}

  // What a path needs of it is prepared once, for all the devices.
  std::unique_ptr<DeviceModel> upload(const DevicePath& path, Device device) const {
    FamilyModel::Uploader& uploader = uploaders[{path.fused, path.kernels}];
    if (!uploader) uploader = uploader_for(network, path);
    return uploader(device);
  }

  const Network& network;
  mutable std::map<std::pair<bool, bool>, FamilyModel::Uploader> uploaders;
  std::vector<Leaf> expected;
};

class DeviceNetwork::Placement {
 public:
  Placement(Architecture shape, Device device) : shape_(std::move(shape)), device_(device) {}

  void take_up(const Subject& subject, const DevicePath& path) const { use(upload(subject, path)); }

  std::pair<std::shared_ptr<BatchQueue>, Verdict> set_up(const Subject& probe, const Subject& real,
                                                         const DeviceOptions& options,
                                                         const Notify& notify) const {
    const size_t free_bytes = free_memory(device_);
    std::vector<DevicePath> paths = paths_for(shape_, device_, options.paths);
    const auto batch_for = [&](const DevicePath& path) {
      return batch_that_fits(shape_, path.precision, options.lanes, options.batch_size, free_bytes);
    };
    for (;; paths.erase(paths.begin())) {
      try {
        use({});  // frees the last path's weights
        const Speeds speeds = put_faster_first(paths, probe, options, batch_for(paths[0]));
        const DevicePath& path = paths[0];
        const Candidates candidates{probe, real, upload(probe, path), upload(real, path)};
        auto [queue, error] = within_memory(path, batch_for(path), candidates, options);
        if (queue->batch_size() < options.batch_size) {
          notify(concat(device_.name(), " has too little memory for batches of ",
                        options.batch_size, ": lowering them to ", queue->batch_size()));
        }
        if (!speeds.empty()) {
          notify(concat(device_.name(), " evaluates in ", path.name(), ": a lane makes ",
                        std::llround(speeds[0].evaluations), " evaluations a second, against ",
                        std::llround(speeds[1].evaluations), " in ", speeds[1].path.name()));
        }
        return {queue, {path, error}};
      } catch (const std::exception& error) {
        const std::string failure = concat(device_.name(), " failed its check in ", paths[0].name(),
                                           ": ", split(error.what(), '\n')[0]);
        if (paths.size() == 1) {
          throw Error(failure,
                      ". There is no plainer path. If an earlier one crashed the GPU, set ",
                      kPlainGpuVariable, "=1 to leave it out; or else use --device cpu");
        }
        notify(concat(failure, ". Trying ", paths[1].name()));
      }
    }
  }

 private:
  // The retries cannot use a fused path's weights, which are rounded already.
  struct Weights {
    NewestWeights::Pointer fused, exact;
  };
  struct Candidates {
    const Subject &probe, &real;
    Weights probe_weights, real_weights;
  };
  struct Speed {
    DevicePath path;
    double evaluations;
  };
  using Speeds = std::vector<Speed>;
  using Checked = std::pair<std::shared_ptr<BatchQueue>, double>;

  // On a stream of its own, so that a learner on this GPU is not held up.
  Weights upload(const Subject& subject, const DevicePath& path) const {
    Weights weights;
    try {
      stream_->run([&] {
        if (path.fused) weights.fused = subject.upload(path, device_);
        weights.exact = subject.upload(for_retries(path), device_);
      });
    } catch (const c10::OutOfMemoryError&) {
      throw OutOfDeviceMemory(device_.name(), " has no room for the network's weights");
    }
    return weights;
  }

  void use(const Weights& weights) const {
    newest_fused_->store(weights.fused);
    newest_exact_->store(weights.exact);
  }

  std::unique_ptr<Lane> lane_of(const DevicePath& path, const std::vector<size_t>& buckets,
                                const DeviceOptions& options) const {
    std::unique_ptr<Lane> lane = std::make_unique<DeviceLane>(
        device_, encoder_for(shape_, path.operators()), path.fused ? newest_fused_ : newest_exact_,
        path, buckets, options.waiting);
    if (options.wrap_lane) lane = options.wrap_lane(path, std::move(lane));
    return lane;
  }

  // If the first path is fused, times it against the next one that is not and that runs, and
  // returns the two, the faster first. Throws if the fused one does not run.
  Speeds put_faster_first(std::vector<DevicePath>& paths, const Subject& probe,
                          const DeviceOptions& options, size_t batch) const {
    if (!paths[0].fused || !options.reference) return {};
    const auto timed = [&](const DevicePath& path) -> Speed {
      take_up(probe, path);
      return {path, lane_speed(*lane_of(path, {batch}, options), probe.expected)};
    };
    const Speed fused = timed(paths[0]);
    for (auto rival = paths.begin(); rival != paths.end(); ++rival) {
      if (rival->fused) continue;
      try {
        const Speed plain = timed(*rival);
        if (plain.evaluations < fused.evaluations) return {fused, plain};
        std::rotate(paths.begin(), rival, rival + 1);
        return {plain, fused};
      } catch (const std::exception&) {
        continue;  // the check names it, if it comes to that one
      }
    }
    return {};
  }

  Checked within_memory(const DevicePath& path, size_t batch, const Candidates& candidates,
                        const DeviceOptions& options) const {
    for (;; batch /= 2) {
      try {
        return checked_queue(path, batch, candidates, options);
      } catch (const c10::Error& error) {
        if (batch == 1 || !is_out_of_memory(error)) throw;
      }
    }
  }

  // The lanes that are checked are those that will serve: every graph of each on the probe, and
  // then each on the real network, which also tries a swap of weights.
  Checked checked_queue(const DevicePath& path, size_t batch, const Candidates& candidates,
                        const DeviceOptions& options) const {
    use(candidates.probe_weights);
    double error = 0;
    size_t trials = 0;  // each starts at another position, so that stale outputs are wrong
    const double room = room_for_size(shape_);
    const auto checked_lane = [&](const DevicePath& own, size_t size) {
      std::unique_ptr<Lane> lane = lane_of(own, bucket_sizes(size), options);
      for (const size_t rows : options.reference ? bucket_sizes(size) : std::vector<size_t>()) {
        const LaneTrial trial = try_lane(*lane, candidates.probe.expected, ++trials, rows);
        error = std::max(error, checked_error(trial, room * rounding_bar(own.precision)));
      }
      return lane;
    };
    std::vector<std::unique_ptr<Lane>> lanes(options.lanes);
    for (auto& lane : lanes) lane = checked_lane(path, batch);
    if (path.precision != Precision::Fp32) {
      const auto exact = std::make_shared<ExactLane>();
      exact->lane = checked_lane(for_retries(path), kRetryRows);
      for (auto& lane : lanes) lane = with_retries(std::move(lane), exact);
    }

    use(candidates.real_weights);
    if (options.reference) error = std::max(error, real_error(lanes, path, candidates.real));
    return {std::make_shared<BatchQueue>(std::move(lanes), shape_.family->advice, options.waiting),
            error};
  }

  // The lanes take the positions in turn, until each has had some and all have been seen.
  static double real_error(std::span<const std::unique_ptr<Lane>> lanes, const DevicePath& path,
                           const Subject& real) {
    const size_t rows = std::min(lanes[0]->buffers().rows(), kCheckedPositions);
    const size_t turns = std::max(lanes.size(), (kCheckedPositions + rows - 1) / rows);
    LaneTrial all;
    for (size_t turn = 0; turn < turns; ++turn) {
      const LaneTrial trial =
          try_lane(*lanes[turn % lanes.size()], real.expected, turn * rows, rows);
      all.error = std::max(all.error, trial.error);
      all.retried_share += trial.retried_share / static_cast<double>(turns);
    }
    return checked_error(all, kRoomForTheRealNetwork * rounding_bar(path.precision));
  }

  Architecture shape_;
  Device device_;
  std::unique_ptr<Stream> stream_ = make_stream(device_);
  std::shared_ptr<NewestWeights> newest_fused_ = std::make_shared<NewestWeights>();
  std::shared_ptr<NewestWeights> newest_exact_ = std::make_shared<NewestWeights>();
};

DeviceNetwork::DeviceNetwork(const Network& network, const Devices& devices,
                             const DeviceOptions& options, const Notify& notify)
    : shape_(network.shape) {
  scalar_type(options.paths.at(0).precision);  // bad input is no reason to fall back
  const ProbePositions positions(kCheckedPositions);
  const Network probe_weights = probe_network(shape_);
  Subject probe(probe_weights);
  Subject real(network);
  for (Subject* subject : {&probe, &real}) {
    if (options.reference)
      subject->expected = positions.evaluated_by(options.reference(subject->network));
  }
  if (!std::ranges::all_of(real.expected, &Leaf::is_finite))
    throw Error("the network's outputs are not finite, on the CPU too");
  for (const Device device : devices) {
    const auto [queue, verdict] =
        placements_.emplace_back(shape_, device).set_up(probe, real, options, notify);
    queues_.push_back(queue);
    verdicts_.push_back(verdict);
  }
}

DeviceNetwork::~DeviceNetwork() = default;

void DeviceNetwork::swap_weights(const Network& network) {
  const Subject subject(network);
  for (size_t i = 0; i < placements_.size(); ++i)
    placements_[i].take_up(subject, verdicts_[i].path);
}

}  // namespace shahmat
