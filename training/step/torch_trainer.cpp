#include "training/step/torch_trainer.h"

#include <ATen/ATen.h>
#include <c10/core/DeviceGuard.h>
#include <c10/core/GradMode.h>
#include <torch/csrc/autograd/autograd.h>

#include "base/error.h"
#include "nn/models/model.h"
#include "nn/torch/transfers.h"
#include "training/step/captured_step.h"
#include "training/step/cpu_adamw.h"
#include "training/step/gradient_buckets.h"
#include "training/step/losses.h"
#include "training/step/muon.h"

namespace shahmat {
namespace {

struct RoleRate {
  TensorSpec::Role role;
  double rate_factor;
  bool decays;
};
constexpr std::array<RoleRate, 4> kRoleRates{{{TensorSpec::Weight, 1, true},
                                              {TensorSpec::Hidden, 1, true},
                                              {TensorSpec::Bias, 1, false},
                                              {TensorSpec::Scalar, 4, false}}};
// Early on the average is short, or it would hold on to the random first weights.
constexpr double kFirstAverage = 9;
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

Model model_with(const Network& network, const TrainerOptions& resolved, Device device) {
  return {network, device, resolved.operators.value_or(Operators::Stock),
          scalar_type(resolved.precision)};
}

Losses losses_of(const float* figures, double gradient_norm) {
  return {figures[0], figures[1], figures[2], figures[3], gradient_norm};
}

double share_of(int64_t part, int64_t whole) {
  return static_cast<double>(part) / static_cast<double>(whole);
}

// Every decision of a step, whether to clip and whether to skip, is taken on the device.
class TorchTrainer final : public Trainer {
 public:
  TorchTrainer(const TrainerState& state, const TrainerOptions& options, Device device,
               AllReduce* ranks)
      : options_(options.resolved_for(*state.shape.family, device)),
        device_(device),
        ranks_(ranks),
        scales_loss_(options_.precision == Precision::Fp16),
        model_(model_with({state.shape, state.weights}, options_, device)),
        averaged_(model_with({state.shape, state.averaged}, options_, device)),
        first_moments_(state.shape, model_.device(), state.first_moments),
        second_moments_(state.shape, model_.device(), state.second_moments),
        gradient_(state.shape, model_.device()),
        updates_(at::empty({}, at::device(model_.device()).dtype(at::kLong))),
        loss_scale_(at::empty({}, model_.device())),
        rate_(at::zeros({}, model_.device())) {
    start_counting(state);
    for (const at::Tensor& tensor : model_.learned_tensors()) tensor.set_requires_grad(true);
    const auto& cpu_gradient = model_of(*state.shape.family).cpu_gradient;
    if (cpu_gradient && !device.is_gpu() && options_.operators == Operators::ForTheCpu)
      direct_ = cpu_gradient(state.shape);
    if (ranks != nullptr)
      buckets_ = std::make_unique<GradientBuckets>(model_.learned_tensors(), gradient_, *ranks,
                                                   options.bucket_floats);
  }

  const Encoder& encoder() const override {
    return encoder_for(model_.shape(), options_.operators.value_or(Operators::Stock));
  }

  void rehearse(const TrainingBatch& batch) override {
    const TimedPlans timed(device_);
    const c10::DeviceGuard guard(model_.device());
    with_statistics_kept(batch, [&](const at::Tensor& before) {
      torch::autograd::grad({loss_of(DeviceBatch::of(batch, model_.device())).total},
                            model_.learned_tensors());
      statistics().copy_(before);
    });
    validate(batch);
  }

  bool can_capture() const override { return true; }

  void capture(const TrainingBatch& example) override {
    const FlushSubnormals flush;
    const c10::DeviceGuard guard(model_.device());
    graph_ = std::make_unique<CapturedStep>(device_, example, [this](const DeviceBatch& batch) {
      const at::Tensor before = statistics().clone();
      return apply_gradient(accumulate_gradient({&batch, 1}, batch.inputs.size()), before, 1);
    });
  }

  void drop_graph() override { graph_.reset(); }

  void restore(const TrainerState& state) override {
    const c10::NoGradGuard no_grad;
    const auto set = [&](const FlatTensors& tensors, const TensorValues& values) {
      tensors.all().copy_(FlatTensors(state.shape, at::kCPU, values).all());
    };
    set(model_.weights(), state.weights);
    set(averaged_.weights(), state.averaged);
    set(first_moments_, state.first_moments);
    set(second_moments_, state.second_moments);
    start_counting(state);
  }

  void begin_step(std::span<const TrainingBatch> parts, double learning_rate,
                  size_t whole_batch) override {
    const FlushSubnormals flush;
    const c10::DeviceGuard guard(model_.device());
    rate_.fill_(learning_rate);
    if (needs_calibration_) within_memory(parts[0], [&] { calibrate(parts[0]); });
    if (graph_ && parts.size() == 1 && graph_->fits(parts[0])) {
      reports_.push_back(graph_->replay(parts[0]));
      return;
    }

    int64_t own_positions = 0;
    for (const TrainingBatch& part : parts) own_positions += part.inputs.size;
    const int64_t positions = whole_batch > 0 ? static_cast<int64_t>(whole_batch) : own_positions;
    if (direct_) {
      reports_.push_back(step_directly(parts, learning_rate, positions));
      return;
    }
    at::Tensor statistics_before;
    at::Tensor figures;
    with_statistics_kept(parts[0], [&](const at::Tensor& before) {
      std::vector<DeviceBatch> sent;
      for (const TrainingBatch& part : parts)
        sent.push_back(DeviceBatch::of(part, model_.device()));
      statistics_before = before;
      figures = accumulate_gradient(sent, positions);
    });
    reports_.push_back(
        apply_gradient(figures, statistics_before, share_of(own_positions, positions)));
  }

  std::vector<std::optional<Losses>> finish_steps() override {
    if (reports_.empty()) return {};
    const at::Tensor reports = at::stack(std::exchange(reports_, {})).cpu();
    std::vector<std::optional<Losses>> steps(reports.size(0));
    const auto* row = reports.const_data_ptr<float>();
    for (std::optional<Losses>& losses : steps) {
      if (row[0] != 0) losses = losses_of(row + 2, row[1]);
      row += reports.size(1);
    }
    return steps;
  }

  size_t unfinished_steps() const override { return reports_.size(); }

  Losses validate(const TrainingBatch& batch) const override {
    const c10::NoGradGuard no_grad;
    Losses losses;
    within_memory(batch, [&] {
      averaged_.round_weights();
      const DeviceBatch sent = DeviceBatch::of(batch, model_.device());
      const Heads heads = averaged_.forward(sent.inputs, Pass::Evaluate);
      const at::Tensor figures = compute_loss(heads, sent, options_).figures.cpu();
      losses = losses_of(figures.const_data_ptr<float>(), 0);
      losses.move_accuracy = move_accuracy(heads, batch);
    });
    return losses;
  }

  int align() override {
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
    const at::Tensor scaling = at::full({1}, scales_loss_ ? 1 : 0, counts.options());
    ranks_->begin_sum(differed);
    ranks_->begin_sum(scaling);
    ranks_->finish();
    // Ranks can fall back to different precisions, but their gradients must have one scale.
    if (scaling.item<bool>() && !std::exchange(scales_loss_, true))
      loss_scale_.fill_(kLargestLossScale);
    return differed.item<int>();
  }

  std::function<Network()> averaged_snapshot() const override {
    return [shape = model_.shape(), values = averaged_.weights().snapshot()] {
      return Network{shape, values()};
    };
  }

  std::function<TrainerState()> state_snapshot() const override {
    return [shape = model_.shape(), weights = model_.weights().snapshot(),
            averaged = averaged_.weights().snapshot(), first = first_moments_.snapshot(),
            second = second_moments_.snapshot(), updates = updates_.item<int64_t>()] {
      return TrainerState{shape,   weights(), averaged(),
                          first(), second(),  static_cast<uint64_t>(updates)};
    };
  }

 private:
  at::Tensor statistics() const { return model_.weights().with_role(TensorSpec::Statistic); }

  void start_counting(const TrainerState& state) {
    updates_.fill_(static_cast<int64_t>(state.updates));
    loss_scale_.fill_(scales_loss_ ? kLargestLossScale : 1.0);
    // A network that was trained elsewhere has statistics of other games, or none if folded.
    needs_calibration_ = state.updates == 0 && statistics().numel() > 0 &&
                         !is_untrained({state.shape, state.weights});
    reports_.clear();
  }

  // A graph keeps memory of its own, and is given up before the batch is.
  void within_memory(const TrainingBatch& batch, const std::function<void()>& work) const {
    for (;; graph_.reset()) {
      try {
        work();
        return;
      } catch (const c10::Error& error) {
        if (!is_out_of_memory(error)) throw;
        if (graph_) continue;
        throw OutOfDeviceMemory(device_.name(), " ran out of memory training on ",
                                batch.inputs.size, " positions at a time");
      }
    }
  }

  // The passes are given a copy of batch norm's statistics, which are put back if they fail.
  void with_statistics_kept(const TrainingBatch& batch,
                            const std::function<void(const at::Tensor&)>& passes) const {
    within_memory(batch, [&] {
      const at::Tensor before = statistics().clone();
      try {
        passes(before);
      } catch (const c10::Error&) {
        statistics().copy_(before);
        throw;
      }
    });
  }

  BatchLoss loss_of(const DeviceBatch& batch) const {
    return compute_loss(model_.forward(batch.inputs, Pass::Train), batch, options_);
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
  at::Tensor accumulate_gradient(std::span<const DeviceBatch> parts, int64_t positions) {
    gradient_.changing().zero_();
    model_.round_weights();
    at::Tensor figures;
    for (const DeviceBatch& part : parts) {
      const double share = share_of(part.inputs.size(), positions);
      const BatchLoss loss = loss_of(part);
      figures = figures.defined() ? figures.add(loss.figures, share) : loss.figures * share;
      const auto backward = [&] {
        return torch::autograd::grad({loss.total}, model_.learned_tensors(), {loss_scale_ * share});
      };
      if (buckets_ && &part == &parts.back()) {
        buckets_->during(backward);
      } else {
        add_gradients(gradient_.each_learned(), backward());
      }
    }
    return figures;
  }

  // The rest of a step. Returns its report.
  at::Tensor apply_gradient(const at::Tensor& figures, const at::Tensor& statistics_before,
                            double own_share) {
    const c10::NoGradGuard no_grad;
    if (ranks_ != nullptr) {
      ranks_->begin_sum(figures);
      if (statistics().numel() > 0) ranks_->begin_sum(statistics().mul_(own_share));
      ranks_->finish();
    }
    const at::Tensor norm = gradient_.changing().dot(gradient_.changing()).sqrt_() / loss_scale_;
    const at::Tensor finite = (norm + figures.sum()).isfinite();
    gradient_.changing().mul_((options_.clip_norm / norm).clamp_max_(1) / loss_scale_);
    update_weights(finite);
    statistics().copy_(at::where(finite, statistics(), statistics_before));
    const at::Tensor share =
        (kFirstAverage / (updates_ + kFirstAverage)).clamp_min_(1 - options_.average_decay);
    averaged_.weights().changing().lerp_(model_.weights().changing(), share * finite);
    if (scales_loss_) {
      loss_scale_.copy_(at::where(finite, loss_scale_ * kLossScaleGrowth, loss_scale_ / 2))
          .clamp_(1, kLargestLossScale);
    }
    return at::cat({finite.to(at::kFloat).view(1), norm.view(1), figures});
  }

  // A whole step without autograd. Returns its report.
  at::Tensor step_directly(std::span<const TrainingBatch> parts, double rate, int64_t positions) {
    const c10::NoGradGuard no_grad;
    const at::Tensor figures = at::zeros({4});
    for (const TrainingBatch& part : parts) {
      const LossSums sums = direct_->write(lesson_of(part, options_, positions), model_.tensors(),
                                           gradient_.each(), /*adds=*/&part != parts.data());
      figures.add_(figures_of(sums, part.inputs.size), share_of(part.inputs.size, positions));
    }
    if (ranks_ != nullptr) {
      ranks_->begin_sum(gradient_.changing());
      ranks_->begin_sum(figures);
      ranks_->finish();
    }
    const auto norm = gradient_.changing().dot(gradient_.changing()).sqrt_().item<float>();
    const bool finite = std::isfinite(norm + figures.sum().item<float>());
    if (finite) {
      const auto number = updates_.add_(1).item<double>();
      for (const auto& [role, rate_factor, decays] : kRoleRates) {
        adamw_on_the_cpu(
            {model_.weights().with_role(role), gradient_.with_role(role),
             first_moments_.with_role(role), second_moments_.with_role(role),
             averaged_.weights().with_role(role)},
            {number, rate * rate_factor, decays ? options_.weight_decay : 0,
             std::min(1.0, options_.clip_norm / norm),
             std::max(kFirstAverage / (number + kFirstAverage), 1 - options_.average_decay)});
      }
    }
    return at::cat({at::tensor({finite ? 1.0F : 0.0F, norm}), figures});
  }

  void update_weights(const at::Tensor& finite) {
    updates_.add_(finite);
    const at::Tensor step = updates_.to(at::kFloat);
    const at::Tensor skip = finite.logical_not().to(at::kFloat);
    for (const auto& [role, rate_factor, decays] : kRoleRates) {
      if (gradient_.with_role(role).numel() == 0) continue;
      const double weight_decay = decays ? options_.weight_decay : 0;
      if (options_.muon && role == TensorSpec::Hidden) {
        muon_step(model_.shape(), model_.weights(), gradient_, first_moments_, rate_, weight_decay,
                  finite);
        continue;
      }
      at::_fused_adamw_({model_.weights().with_role(role)}, {gradient_.with_role(role)},
                        {first_moments_.with_role(role)}, {second_moments_.with_role(role)}, {},
                        {step}, rate_factor == 1 ? rate_ : rate_ * rate_factor, AdamwStep::kBeta1,
                        AdamwStep::kBeta2, weight_decay, AdamwStep::kEpsilon, /*amsgrad=*/false,
                        /*maximize=*/false, /*grad_scale=*/std::nullopt, /*found_inf=*/skip);
    }
  }

  TrainerOptions options_;
  Device device_;
  AllReduce* ranks_;
  bool scales_loss_;
  Model model_, averaged_;
  FlatTensors first_moments_, second_moments_, gradient_;
  std::unique_ptr<GradientBuckets> buckets_;
  std::unique_ptr<DirectGradient> direct_;
  at::Tensor updates_, loss_scale_, rate_;  // on the device, where a graph can read them
  bool needs_calibration_ = false;
  mutable std::unique_ptr<CapturedStep> graph_;
  Tensors reports_;  // of each unfinished step: 1 if finite, its gradient's norm, and its figures
};

}  // namespace

TrainerOptions TrainerOptions::resolved_for(const Family& family, Device device) const {
  TrainerOptions resolved = *this;
  // Not bf16, for which LibTorch does not use cuDNN's batch norm.
  if (precision == Precision::Auto)
    resolved.precision = device.is_gpu() ? Precision::Fp16 : Precision::Fp32;
  const FamilyModel& model = model_of(family);
  if (model.fp32_only) resolved.precision = Precision::Fp32;
  if (!operators) resolved.operators = device.is_gpu() ? Operators::ForAGpu : Operators::ForTheCpu;
  if (resolved.operators == Operators::ForAGpu && model.gpu_operators.empty())
    resolved.operators = Operators::Stock;
  return resolved;
}

std::unique_ptr<Trainer> make_trainer(const TrainerState& state, const TrainerOptions& options,
                                      Device device, AllReduce* ranks) {
  return std::make_unique<TorchTrainer>(state, options, device, ranks);
}

}  // namespace shahmat
