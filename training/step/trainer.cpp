#include "training/step/trainer.h"

#include <ATen/ATen.h>
#include <c10/core/DeviceGuard.h>
#include <c10/core/GradMode.h>
#include <torch/csrc/autograd/autograd.h>

#include "base/error.h"
#include "nn/torch/operations.h"
#include "training/step/gradient_buckets.h"
#include "training/step/losses.h"
#include "training/step/muon.h"

namespace shahmat {
namespace {

constexpr double kBeta1 = 0.9;
constexpr double kBeta2 = 0.99;
constexpr double kEpsilon = 1e-8;
constexpr double kScalarRateFactor = 4;
// In fp16 the loss is scaled up, or small gradients would vanish. An overflow halves the scale,
// which doubles again in a thousand good steps.
constexpr double kLargestLossScale = 4096;
constexpr double kLossScaleGrowth = 1.0007;

// The moments of rows that are seldom used decay into subnormal numbers, which are very slow.
class FlushSubnormals {
 public:
  FlushSubnormals() { at::Context::setFlushDenormal(true); }
  ~FlushSubnormals() { at::Context::setFlushDenormal(false); }
};

at::ScalarType training_type(Family family, Precision precision, Device device) {
  if (family == Family::Sparse) return at::kFloat;
  if (precision != Precision::Auto) return scalar_type(precision);
  if (!device.is_gpu()) return at::kFloat;
  return has_fast_bf16(device) ? at::kBFloat16 : at::kHalf;
}

// A network that was trained elsewhere has statistics of other games, or none if it came folded.
bool needs_calibration(const TrainerState& state) {
  return state.updates == 0 && state.shape.family == Family::Resnet &&
         std::ranges::any_of(Network{state.shape, state.weights}.tensor("stem.beta"),
                             [](float beta) { return beta != 0; });
}

Losses losses_of(const float* figures, double gradient_norm) {
  return {figures[0], figures[1], figures[2], figures[3], gradient_norm};
}

}  // namespace

// Every decision of a step, whether to clip and whether to skip, is taken on the device.
class Trainer::Implementation {
 public:
  Implementation(const TrainerState& state, const TrainerOptions& options, Device device,
                 std::optional<RowKernels> kernels, AllReduce* ranks)
      : options_(options),
        ranks_(ranks),
        type_(training_type(state.shape.family, options.precision, device)),
        model_({state.shape, state.weights}, device, kernels),
        averaged_({state.shape, state.averaged}, device, kernels),
        first_moments_(state.shape, model_.device(), state.first_moments),
        second_moments_(state.shape, model_.device(), state.second_moments),
        gradient_(state.shape, model_.device()),
        updates_(at::full({}, static_cast<int64_t>(state.updates),
                          at::device(model_.device()).dtype(at::kLong))),
        loss_scale_(at::full({}, type_ == at::kHalf ? kLargestLossScale : 1.0,
                             at::device(model_.device()).dtype(at::kFloat))),
        needs_calibration_(needs_calibration(state)) {
    for (const at::Tensor& tensor : model_.weights().each_learned()) tensor.set_requires_grad(true);
    if (ranks != nullptr)
      buckets_ = std::make_unique<GradientBuckets>(model_.weights(), gradient_, *ranks,
                                                   options.bucket_floats);
  }

  void begin_step(std::span<const TrainingBatch> parts, double learning_rate, size_t whole_batch) {
    double own_positions = 0;
    for (const TrainingBatch& part : parts) own_positions += static_cast<double>(part.inputs.size);
    const double positions = whole_batch > 0 ? static_cast<double>(whole_batch) : own_positions;
    const FlushSubnormals flush;
    const c10::DeviceGuard guard(model_.device());
    const at::Tensor statistics = model_.weights().with_role(TensorSpec::Statistic);
    at::Tensor statistics_before;
    at::Tensor figures;
    try {
      if (needs_calibration_) calibrate(parts[0]);
      statistics_before = statistics.clone();
      figures = accumulate_gradient(parts, positions);
    } catch (const c10::OutOfMemoryError&) {
      if (statistics_before.defined()) statistics.copy_(statistics_before);
      refuse_too_large(parts[0]);
    }

    const c10::NoGradGuard no_grad;
    if (ranks_ != nullptr) {
      ranks_->begin_sum(figures);
      if (statistics.numel() > 0) ranks_->begin_sum(statistics.mul_(own_positions / positions));
      ranks_->finish();
    }
    const at::Tensor norm = gradient_.all().dot(gradient_.all()).sqrt_() / loss_scale_;
    const at::Tensor finite = (norm + figures.sum()).isfinite();
    gradient_.all().mul_((options_.clip_norm / norm).clamp_max_(1) / loss_scale_);
    update_weights(learning_rate, finite);
    statistics.copy_(at::where(finite, statistics, statistics_before));
    // Early on the average is short, or it would hold on to the random first weights.
    const at::Tensor share = (9.0 / (updates_ + 9.0)).clamp_min_(1 - options_.average_decay);
    averaged_.weights().all().lerp_(model_.weights().all(), share * finite);
    if (type_ == at::kHalf) {
      loss_scale_ = at::where(finite, loss_scale_ * kLossScaleGrowth, loss_scale_ / 2)
                        .clamp_(1, kLargestLossScale);
    }
    reports_.push_back(at::cat({figures, norm.view(1), finite.to(at::kFloat).view(1)}));
  }

  std::vector<std::optional<Losses>> finish_steps() {
    if (reports_.empty()) return {};
    const at::Tensor reports = at::stack(std::exchange(reports_, {})).cpu();
    std::vector<std::optional<Losses>> steps(reports.size(0));
    const auto* row = reports.const_data_ptr<float>();
    for (std::optional<Losses>& losses : steps) {
      if (row[5] != 0) losses = losses_of(row, row[4]);
      row += reports.size(1);
    }
    return steps;
  }

  size_t unfinished_steps() const { return reports_.size(); }

  Losses validate(const TrainingBatch& batch) const {
    const c10::NoGradGuard no_grad;
    try {
      const ModelOutputs outputs = outputs_of(averaged_, batch, Pass::Evaluate);
      const at::Tensor figures = compute_loss(outputs, batch, options_).figures.cpu();
      Losses losses = losses_of(figures.const_data_ptr<float>(), 0);
      losses.move_accuracy = move_accuracy(outputs, batch);
      return losses;
    } catch (const c10::OutOfMemoryError&) {
      refuse_too_large(batch);
    }
  }

  int align() {
    if (ranks_ == nullptr) return 0;
    const c10::DeviceGuard guard(model_.device());
    const c10::NoGradGuard no_grad;
    // In two halves, which a float holds exactly.
    constexpr int64_t kHalf = 1 << 20;
    const auto updates = updates_.item<int64_t>();
    const at::Tensor counts =
        at::tensor({updates / kHalf, updates % kHalf, static_cast<int64_t>(needs_calibration_)})
            .to(model_.device(), at::kFloat);
    const at::Tensor differed = at::zeros({1}, counts.options());
    for (const at::Tensor& block : {model_.weights().all(), averaged_.weights().all(),
                                    first_moments_.all(), second_moments_.all(), counts}) {
      const at::Tensor leaders = ranks_->rank() == 0 ? block.clone() : at::zeros_like(block);
      ranks_->begin_sum(leaders);
      ranks_->finish();
      if (!leaders.equal(block)) differed.fill_(1);
      block.copy_(leaders);
    }
    updates_.fill_(counts[0].item<int64_t>() * kHalf + counts[1].item<int64_t>());
    needs_calibration_ = counts[2].item<bool>();
    ranks_->begin_sum(differed);
    ranks_->finish();
    return differed.item<int>();
  }

  Network averaged_network() const { return {averaged_.shape(), averaged_.weights().values()}; }

  TrainerState state() const {
    return {model_.shape(),
            model_.weights().values(),
            averaged_.weights().values(),
            first_moments_.values(),
            second_moments_.values(),
            static_cast<uint64_t>(updates_.item<int64_t>())};
  }

 private:
  [[noreturn]] void refuse_too_large(const TrainingBatch& batch) const {
    throw OutOfDeviceMemory(model_.device().str(), " ran out of memory training on ",
                            batch.inputs.size, " positions at a time");
  }

  ModelOutputs outputs_of(const Model& model, const TrainingBatch& batch, Pass pass) const {
    const Autocast autocast(model.device().type(), type_);
    return model.forward(batch.inputs, pass);
  }

  void calibrate(const TrainingBatch& batch) {
    const c10::NoGradGuard no_grad;
    model_.forward(batch.inputs, Pass::Calibrate);
    averaged_.weights().all().copy_(model_.weights().all());
    needs_calibration_ = false;
    align();
  }

  // Leaves this rank's share of the scaled loss's gradient in gradient_, on its way to being
  // summed, and returns its share of the mean figures.
  at::Tensor accumulate_gradient(std::span<const TrainingBatch> parts, double positions) {
    gradient_.all().zero_();
    at::Tensor figures;
    for (const TrainingBatch& part : parts) {
      const double share = static_cast<double>(part.inputs.size) / positions;
      const BatchLoss loss = compute_loss(outputs_of(model_, part, Pass::Train), part, options_);
      figures = figures.defined() ? figures.add(loss.figures, share) : loss.figures * share;
      const auto backward = [&] {
        return torch::autograd::grad({loss.total}, model_.weights().each_learned(),
                                     {loss_scale_ * share});
      };
      if (buckets_ && &part == &parts.back()) {
        buckets_->during(backward);
      } else {
        add_gradients(gradient_.each_learned(), backward());
      }
    }
    return figures;
  }

  void update_weights(double learning_rate, const at::Tensor& finite) {
    updates_.add_(finite);
    const at::Tensor step = updates_.to(at::kFloat);
    const at::Tensor skip = finite.logical_not().to(at::kFloat);
    const auto update = [&](TensorSpec::Role role, double rate, double weight_decay) {
      if (gradient_.with_role(role).numel() == 0) return;
      at::_fused_adamw_({model_.weights().with_role(role)}, {gradient_.with_role(role)},
                        {first_moments_.with_role(role)}, {second_moments_.with_role(role)}, {},
                        {step}, rate, kBeta1, kBeta2, weight_decay, kEpsilon, /*amsgrad=*/false,
                        /*maximize=*/false, /*grad_scale=*/std::nullopt, /*found_inf=*/skip);
    };
    update(TensorSpec::Weight, learning_rate, options_.weight_decay);
    if (options_.muon && model_.shape().family == Family::Resnet) {
      muon_step(model_.shape(), model_.weights(), gradient_, first_moments_, learning_rate,
                options_.weight_decay, finite);
    } else {
      update(TensorSpec::Hidden, learning_rate, options_.weight_decay);
    }
    update(TensorSpec::Bias, learning_rate, 0);
    update(TensorSpec::Scalar, learning_rate * kScalarRateFactor, 0);
  }

  TrainerOptions options_;
  AllReduce* ranks_;
  at::ScalarType type_;
  Model model_, averaged_;
  FlatTensors first_moments_, second_moments_, gradient_;
  std::unique_ptr<GradientBuckets> buckets_;
  at::Tensor updates_, loss_scale_;
  bool needs_calibration_;
  Tensors reports_;  // of each unfinished step: its figures, its gradient's norm, and 1 if finite
};

Losses mean_of(std::span<const Losses> all) {
  Losses mean;
  for (const auto field : {&Losses::policy, &Losses::value, &Losses::moves_left,
                           &Losses::value_spread, &Losses::gradient_norm, &Losses::move_accuracy}) {
    for (const Losses& losses : all) mean.*field += losses.*field / static_cast<double>(all.size());
  }
  return mean;
}

TrainerState TrainerState::starting_from(const Network& network) {
  TensorValues zeros;
  for (const auto& tensor : network.tensors) zeros.emplace_back(tensor.size());
  return {network.shape, network.tensors, network.tensors, zeros, zeros, 0};
}

Trainer::Trainer(const TrainerState& state, const TrainerOptions& options, Device device,
                 std::optional<RowKernels> kernels, AllReduce* ranks)
    : implementation_(std::make_unique<Implementation>(state, options, device, kernels, ranks)) {}

Trainer::~Trainer() = default;

void Trainer::begin_step(std::span<const TrainingBatch> parts, double learning_rate,
                         size_t whole_batch) {
  implementation_->begin_step(parts, learning_rate, whole_batch);
}

int Trainer::align() { return implementation_->align(); }

std::vector<std::optional<Losses>> Trainer::finish_steps() {
  return implementation_->finish_steps();
}

size_t Trainer::unfinished_steps() const { return implementation_->unfinished_steps(); }

std::optional<Losses> Trainer::step(const TrainingBatch& batch, double learning_rate) {
  begin_step({&batch, 1}, learning_rate);
  return finish_steps().back();
}

Losses Trainer::validate(const TrainingBatch& batch) const {
  return implementation_->validate(batch);
}

Network Trainer::averaged_network() const { return implementation_->averaged_network(); }

TrainerState Trainer::state() const { return implementation_->state(); }

}  // namespace shahmat
