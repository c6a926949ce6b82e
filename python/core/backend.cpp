// Networks are evaluated by the user's PyTorch: see shahmat/_runner.py.
#include "base/error.h"
#include "base/stopwatch.h"
#include "nn/host/network_host.h"
#include "python/core/arrays.h"

namespace shahmat::python {
namespace {

// Calls `take` with each position's number, its values and its priors.
template <typename Take>
void run_model(const Held& runner, InputBatch inputs, const Take& take) {
  const std::vector<uint32_t> starts = inputs.move_starts;
  const size_t columns = kValuesPerPosition + inputs.most_moves;
  PaddedBatch batch(std::move(inputs));
  in_python([&] {
    const auto rows = nb::cast<FloatArray>((*runner)(std::move(batch).into_arrays()));
    if (rows.size() != (starts.size() - 1) * columns)
      throw Error("the model's outputs have the wrong size");
    for (size_t i = 0; i + 1 < starts.size(); ++i) {
      const float* row = rows.data() + i * columns;
      take(i, row, std::span(row + kValuesPerPosition, starts[i + 1] - starts[i]));
    }
  });
}

// On the CPU each search thread calls the model itself, and PyTorch lets go of the GIL.
class ModelEvaluator final : public Evaluator {
 public:
  ModelEvaluator(Held runner, const Architecture& shape)
      : runner_(std::move(runner)),
        encoder_(*shape.encoder),
        advice_(shape.family->advice.but_slow()) {}

  SearchAdvice advice() const override { return advice_; }
  // A call costs so much that, as for a GPU, a batch should come from many games.
  bool is_asynchronous() const override { return true; }
  size_t batch_size() const override { return 128; }
  size_t history_length() const override { return encoder_.history_length; }
  int clock_step() const override { return encoder_.clock_step; }
  double seconds_waited() const override { return waited_; }

  void submit(std::span<Leaf* const> leaves) override {
    InputBatch inputs(encoder_);
    for (const Leaf* leaf : leaves) inputs.add(leaf->history, leaf->moves);
    const Stopwatch clock;
    run_model(runner_, std::move(inputs),
              [&](size_t i, const float* values, std::span<const float> priors) {
                read_results(values, priors, *leaves[i]);
              });
    waited_ += clock.seconds();
  }

 private:
  Held runner_;
  const Encoder& encoder_;
  SearchAdvice advice_;
  double waited_ = 0;
};

class ModelLane final : public Lane {
 public:
  ModelLane(Held runner, const Encoder& encoder, size_t rows)
      : runner_(std::move(runner)),
        encoder_(encoder),
        positions_(rows * encoder.position_bytes),
        moves_(move_capacity(rows) * encoder.move_bytes),
        move_starts_(rows + 1),
        values_(rows * kValuesPerPosition),
        priors_(move_capacity(rows)) {}

  BatchBuffers buffers() override {
    return {&encoder_, positions_, moves_, move_starts_, values_, priors_};
  }

  size_t run(size_t positions) override {
    InputBatch inputs(encoder_);
    inputs.size = static_cast<int64_t>(positions);
    inputs.move_starts.assign(move_starts_.data(), move_starts_.data() + positions + 1);
    for (size_t i = 0; i < positions; ++i)
      inputs.most_moves =
          std::max<int64_t>(inputs.most_moves, move_starts_[i + 1] - move_starts_[i]);
    inputs.positions = taken(positions_, positions * encoder_.position_bytes);
    inputs.moves = taken(moves_, move_starts_[positions] * encoder_.move_bytes);
    run_model(runner_, std::move(inputs),
              [&](size_t i, const float* values, std::span<const float> priors) {
                std::copy_n(values, kValuesPerPosition, &values_[i * kValuesPerPosition]);
                std::ranges::copy(priors, &priors_[move_starts_[i]]);
              });
    return 0;
  }

 private:
  // It leaves zeros, or a model that reads all of a record would see some of the last position's.
  static std::vector<std::byte> taken(std::vector<std::byte>& buffer, size_t bytes) {
    std::vector<std::byte> copy(buffer.data(), buffer.data() + bytes);
    std::fill_n(buffer.data(), bytes, std::byte());
    return copy;
  }

  Held runner_;
  const Encoder& encoder_;
  std::vector<std::byte> positions_, moves_;
  std::vector<uint32_t> move_starts_;
  std::vector<float> values_, priors_;
};

Held runner_of(const Network& network, Device device, Precision precision) {
  return in_python(
      [&] { return hold(backend_function("runner")(network, device.name(), name_of(precision))); });
}

class PlacedByPyTorch final : public PlacedNetwork {
 public:
  PlacedByPyTorch(const Network& network, const Compute& compute, size_t batch_size) {
    for (const Device device : compute.devices) {
      const Held& runner = runners_.emplace_back(runner_of(network, device, compute.precision));
      std::vector<std::unique_ptr<Lane>> lanes(kLanesPerDevice);
      for (auto& lane : lanes) {
        lane = std::make_unique<ModelLane>(in_python([&] { return hold(runner->attr("lane")()); }),
                                           *network.shape.encoder, batch_size);
      }
      queues_.push_back(std::make_shared<BatchQueue>(std::move(lanes), network.shape.family->advice,
                                                     compute.waiting));
      paths_.push_back(in_python([&] { return nb::cast<std::string>(runner->attr("path")); }));
    }
  }

  void swap_weights(const Network& network) override {
    for (const Held& runner : runners_) in_python([&] { runner->attr("take_up")(network); });
  }
  const BatchQueues& queues() const override { return queues_; }
  std::string path_name(size_t device) const override { return paths_[device]; }

 private:
  std::vector<Held> runners_;
  BatchQueues queues_;
  std::vector<std::string> paths_;
};

class PyTorchBackend final : public Backend {
 public:
  std::string lack_of_cuda() const override { return ask<std::string>("lack_of_cuda"); }

  Devices choose_devices(std::string_view text) const override {
    const int gpus = text == "cpu" ? 0 : ask<int>("gpu_count");
    return parse_devices(text, gpus, gpus == 0 && text.starts_with("cuda") ? lack_of_cuda() : "");
  }

  std::string describe(const Devices& devices) const override {
    std::string text;
    for (const Device device : devices) {
      text += concat(text.empty() ? "" : ", ", device.name());
      if (device.is_gpu()) text += concat(" (", ask<std::string>("gpu_name", device.gpu), ')');
    }
    return text;
  }

  void use_threads(int threads) const override {
    in_python([&] { backend_function("use_threads")(threads); });
  }

  EvaluatorFactory model_evaluators(const Network& network) const override {
    return [runner = runner_of(network, {}, Precision::Fp32), shape = network.shape] {
      return std::make_unique<ModelEvaluator>(runner, shape);
    };
  }

  std::unique_ptr<PlacedNetwork> place(const Network& network, const Compute& compute,
                                       size_t batch_size, const Notify& /*notify*/) const override {
    return std::make_unique<PlacedByPyTorch>(network, compute, batch_size);
  }

  std::string to_onnx(const Network& network) const override {
    return in_python([&] {
      const nb::bytes bytes(backend_function("to_onnx")(network));
      return std::string(bytes.c_str(), bytes.size());
    });
  }

 private:
  template <typename Answer, typename... Arguments>
  static Answer ask(const char* function, Arguments... arguments) {
    return in_python([&] { return nb::cast<Answer>(backend_function(function)(arguments...)); });
  }
};

}  // namespace
}  // namespace shahmat::python

const shahmat::Backend& shahmat::backend() {
  static const python::PyTorchBackend own;
  return own;
}
