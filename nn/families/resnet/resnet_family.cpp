#include "nn/families/resnet/resnet_family.h"

#include <cmath>

#include "base/error.h"
#include "nn/encoding/lc0_planes.h"
#include "nn/encoding/lc0_policy.h"
#include "nn/families/resnet/cpu/resnet_evaluator.h"

namespace shahmat {
namespace {

// A gain of 1 keeps the size of activations through a ReLU; output layers start far below it.
void add_weight(Layout& layout, const std::string& name, std::vector<int64_t> dims, float gain) {
  TensorSpec spec{name + ".weight", std::move(dims),
                  gain == 1 ? TensorSpec::Hidden : TensorSpec::Weight};
  spec.initial_deviation =
      gain * std::sqrt(2 * static_cast<float>(spec.dims[0]) / static_cast<float>(spec.size()));
  layout.push_back(std::move(spec));
}

void add_biased(Layout& layout, const std::string& name, const std::vector<int64_t>& dims,
                float gain = 1) {
  add_weight(layout, name, dims, gain);
  layout.push_back({name + ".bias", {dims[0]}, TensorSpec::Bias});
}

void add_normalised_conv(Layout& layout, const std::string& name, int64_t out, int64_t in,
                         int64_t kernel) {
  add_weight(layout, name, {out, in, kernel, kernel}, 1);
  layout.push_back({name + ".gamma", {out}, TensorSpec::Bias, 1});
  layout.push_back({name + ".beta", {out}, TensorSpec::Bias});
  layout.push_back({name + ".mean", {out}, TensorSpec::Statistic});
  layout.push_back({name + ".variance", {out}, TensorSpec::Statistic, 1});
  for (TensorSpec& spec : std::span(layout).last(4)) spec.keeps_fp32 = true;
}

void add_head(Layout& layout, const std::string& name, int64_t width, int64_t channels,
              int64_t hidden, int64_t outputs) {
  add_normalised_conv(layout, name + ".conv", channels, width, 1);
  add_biased(layout, name + ".hidden", {hidden, channels * 64});
  add_biased(layout, name + ".out", {outputs, hidden}, 0.02F);
}

Layout resnet_layout(const Architecture& shape) {
  const int64_t width = shape["width"];
  const int64_t se_width = shape["se_width"];
  Layout layout;
  add_normalised_conv(layout, "stem", width, kInputPlanes, 3);
  for (int block = 0; block < shape["blocks"]; ++block) {
    const std::string name = concat("block", block);
    add_normalised_conv(layout, name + ".conv1", width, width, 3);
    add_normalised_conv(layout, name + ".conv2", width, width, 3);
    if (se_width == 0) continue;
    add_biased(layout, name + ".se1", {se_width, width});
    add_biased(layout, name + ".se2", {2 * width, se_width}, 0.1F);
  }
  if (has_attention_policy(shape)) {
    attention::add_policy(layout, attention_policy_of(shape));
  } else if (const int64_t channels = shape["policy_channels"]; channels > 0) {
    add_normalised_conv(layout, "policy.conv", channels, width, 1);
    add_biased(layout, "policy.out", {kPolicyIndices, channels * 64}, 0.02F);
  } else {
    add_normalised_conv(layout, "policy.conv", width, width, 3);
    add_biased(layout, "policy.out", {kPolicyPlanes, width, 3, 3}, 0.02F);
  }
  add_head(layout, "value", width, shape["value_channels"], shape["head_width"], 3);
  add_head(layout, "moves_left", width, shape["moves_left_channels"],
           attention::or_else(shape["moves_left_width"], shape["head_width"]), 1);
  return layout;
}

std::string describe_resnet(const Architecture& shape) {
  const Architecture usual(resnet_family());
  const auto unusual = [&](const char* setting, std::string_view name) {
    return shape[setting] == usual[setting] ? "" : concat(", ", shape[setting], " ", name);
  };
  return concat("resnet ", shape["blocks"], "x", shape["width"], " (SE ", shape["se_width"],
                ", heads ", shape["head_width"], unusual("value_channels", "value channels"),
                unusual("moves_left_channels", "moves-left channels"),
                unusual("moves_left_width", "moves-left units"),
                unusual("policy_channels", "policy channels"),
                has_attention_policy(shape) ? ", attention policy" : "",
                has_mish(shape) ? ", Mish)" : ")");
}

// Earlier positions start with no weight, or they would drown the present one in noise.
void silence_history(Network& network) {
  std::vector<float>& stem = network.tensor("stem.weight");
  for (size_t i = 0; i < stem.size(); ++i) {
    const size_t plane = i / 9 % kInputPlanes;
    if (plane >= kPlanesPerSlot && plane < kHistoryPlanes) stem[i] = 0;
    if (plane < kPlanesPerSlot) stem[i] *= std::sqrt(float{kHistorySlots});
  }
}

void adjust_resnet_probe(Network& network) {
  const Layout layout = tensor_layout(network.shape);
  for (size_t i = 0; i < layout.size(); ++i) {
    float scale = layout[i].name.ends_with("out.weight") ? 100 : 1;
    // Or the activations would grow with the depth.
    if (layout[i].name.ends_with("conv2.gamma"))
      scale = 1 / std::sqrt(static_cast<float>(network.shape["blocks"]));
    for (float& value : network.tensors[i]) value *= scale;
  }
  network.tensor("moves_left.out.bias")[0] += 4;  // clear of where it is clipped
}

std::vector<Family::Setting> resnet_settings() {
  std::vector<Family::Setting> all{
      {"width", 128, 1, 512, "channels"},
      {"blocks", 6, 1, 60, "residual blocks"},
      {"se_width", 8, 0, 512, "hidden units of each squeeze-and-excitation layer; 0 for none"},
      {"activation", 0, 0, 1, "of the hidden layers", 1, {"relu", "mish"}},
      {"head_width", 128, 1, 1024, "hidden units of the value head"},
      {"value_channels", 32, 1, 256, "of the value head's convolution"},
      {"moves_left_width", 0, 0, 1024, "hidden units of the moves-left head; 0 for head_width"},
      {"moves_left_channels", 8, 1, 256, "of the moves-left head's convolution"},
      {"policy_channels", 0, 0, 256,
       "of Lc0's older dense policy head; 0 for the convolutional one"},
      {"policy_width", 0, 0, 4096, "of Lc0's attention policy, in place of those two; 0 for none"}};
  std::ranges::copy(attention::policy_settings(), std::back_inserter(all));
  return all;
}

void check_resnet(const Architecture& shape) {
  if (!has_attention_policy(shape)) return;
  if (shape["policy_channels"] > 0)
    throw InputError("a resnet has policy_channels or a policy_width, not both");
  attention_policy_of(shape).encoder.check();
}

}  // namespace

Layout attention_policy_layout(const Architecture& shape) {
  Layout layout;
  if (has_attention_policy(shape)) attention::add_policy(layout, attention_policy_of(shape));
  return layout;
}

const Family& resnet_family() {
  static const Family family{.name = "resnet",
                             .settings = resnet_settings(),
                             .encoders = {&lc0_encoder()},
                             .layout = resnet_layout,
#ifndef SHAHMAT_CORE_ONLY
                             .cpu_evaluators = resnet_evaluators,
                             .cpu_has_fp32 = true,
#endif
                             .check = check_resnet,
                             .describe = describe_resnet,
                             .adjust_first_weights = silence_history,
                             .adjust_probe = adjust_resnet_probe};
  return family;
}

}  // namespace shahmat
