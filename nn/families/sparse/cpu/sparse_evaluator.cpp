#include "nn/families/sparse/cpu/sparse_evaluator.h"

#include <cmath>

#include "nn/families/sparse/cpu/quantised_network.h"
#include "nn/families/sparse/sparse_family.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "nn/families/sparse/cpu/sparse_evaluator.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h comes first.
#include <hwy/highway.h>

#include "nn/families/sparse/cpu/choice-inl.h"

HWY_BEFORE_NAMESPACE();
namespace shahmat::HWY_NAMESPACE {
namespace {

// Clips to [0, 1] and squares.
template <typename Shorts>
HWY_INLINE void activate(Shorts& tile) {
  const typename Shorts::Tag tag;
  constexpr int kBits = QuantisedNetwork::kInputBits;
  static_assert(QuantisedNetwork::kActivationBits == 2 * 15 - 16);
  for (auto& vector : tile.vectors) {
    const auto clipped =
        hn::ShiftLeft<15 - kBits>(hn::Clamp(vector, hn::Zero(tag), hn::Set(tag, (1 << kBits) - 1)));
    vector = hn::MulHigh(clipped, clipped);
  }
}

// The products of a tile with a row, not yet summed over the lanes.
template <typename Shorts>
HWY_INLINE auto products_of(const Shorts& units, const int16_t* weights) {
  const typename Shorts::Tag tag;
  const hn::RepartitionToWide<typename Shorts::Tag> wide;
  auto sum = hn::Zero(wide);
  for (size_t i = 0; i < Shorts::kVectors; ++i) {
    sum = hn::Add(sum, hn::WidenMulPairwiseAdd(wide, units.vectors[i],
                                               hn::Load(tag, weights + i * Shorts::kStep)));
  }
  return sum;
}

// Both wide layers, a tile of hidden units at a time, so that the units never leave the registers.
// Returns the sum of the inputs' direct values, whose additions hide behind the rows' loads.
template <size_t MaxLanes>
HWY_INLINE float output_dots(const QuantisedNetwork& network, const sparse::Features& features,
                             float* dots) {
  using Shorts = Tile<int16_t, MaxLanes>;
  const hn::RepartitionToWide<typename Shorts::Tag> wide;
  const size_t width = network.width;
  const hn::Full128<float> four;
  const auto scale = hn::Set(four, network.dot_scale);
  float direct = 0;
  for (size_t at = 0; at < width; at += Shorts::kLanes) {
    Shorts hidden = Shorts::zero();
    const int16_t* inputs = network.input_rows.data() + at;
    direct = 0;
    for (const size_t row : features.inputs) {
      hidden.add(inputs + row * width);
      direct += network.input_values[row];
    }
    activate(hidden);

    const int16_t* outputs = network.output_rows.data() + at;
    const size_t rows = features.outputs.size();
    const auto products = [&](size_t index) HWY_ATTR {
      return products_of(hidden, outputs + features.outputs[std::min(index, rows - 1)] * width);
    };
    for (size_t i = 0; i < rows; i += 4) {
      const auto sums =
          four_sums(wide, products(i), products(i + 1), products(i + 2), products(i + 3));
      const auto part = hn::Mul(scale, hn::ConvertTo(four, sums));
      hn::StoreU(at == 0 ? part : hn::Add(part, hn::LoadU(four, dots + i)), four, dots + i);
    }
  }
  return direct;
}

// What the move layer adds to each move's logit, and each move's worth. It writes four at a time.
HWY_INLINE void move_layer(const QuantisedNetwork& network, const sparse::Features& features,
                           const float* context, float* logits, float* worths) {
  using Units = Tile<int16_t, sparse::kMoveUnits>;
  const hn::RepartitionToWide<Units::Tag> wide;
  const hn::Full128<float> four;
  std::array<int16_t, Units::kLanes> rounded;
  for (size_t i = 0; i < rounded.size(); i += 4) {
    const hn::Rebind<int16_t, decltype(four)> narrow;
    const auto scaled = hn::Mul(hn::LoadU(four, context + i), hn::Set(four, network.unit_scale));
    hn::StoreU(hn::DemoteTo(narrow, hn::NearestInt(scaled)), narrow, &rounded[i]);
  }
  const Units shared = Units::load(rounded.data());
  const size_t moves = features.moves.size();
  const auto units_of = [&](size_t index) HWY_ATTR {
    Units units = shared;
    for (const size_t row : features.moves[std::min(index, moves - 1)].classes)
      units.add(&network.move_rows[row * Units::kLanes]);
    units.rectify();
    return units;
  };
  for (size_t i = 0; i < moves; i += 4) {
    const std::array units{units_of(i), units_of(i + 1), units_of(i + 2), units_of(i + 3)};
    const auto write = [&](const int16_t* weights, float* to) HWY_ATTR {
      const auto sums =
          four_sums(wide, products_of(units[0], weights), products_of(units[1], weights),
                    products_of(units[2], weights), products_of(units[3], weights));
      hn::StoreU(hn::Mul(hn::Set(four, network.move_scale), hn::ConvertTo(four, sums)), four, to);
    };
    write(network.move_outputs.data(), logits + i);
    write(network.move_outputs.data() + Units::kLanes, worths + i);
  }
}

[[maybe_unused]] void evaluate_features(const QuantisedNetwork& network,
                                        const sparse::Features& features, Leaf& leaf) {
  static_assert(sparse::kMaxOutputs % 4 == 0);
  std::array<float, sparse::kMaxOutputs> dots;
  const float direct = network.width % 128 == 0 ? output_dots<128>(network, features, dots.data())
                                                : output_dots<64>(network, features, dots.data());

  const size_t moves = features.moves.size();
  const float* destinations = &dots[features.outputs.size() - moves];
  std::array<float, kMaxMoves> worths;
  move_layer(network, features, &dots[sparse::kHeadRows], leaf.priors.data(), worths.data());
  for (size_t i = 0; i < moves; ++i) {
    leaf.priors[i] += sparse::move_logit(features.moves[i], destinations[i], dots.data(),
                                         network.move_classes.data());
  }
  const Choice choice = softmax(leaf.priors.data(), worths.data(), moves, leaf.priors.data());
  const float advantage = direct + choice.mean_worth + network.choice_weight * choice.log_sum;

  const std::vector<float>& biases = network.head_biases;
  const float draw_logit = dots[1] + biases[1];
  const float win =
      std::exp(std::clamp(dots[0] + biases[0] + advantage - draw_logit, -60.0F, 60.0F));
  const float loss =
      std::exp(std::clamp(dots[2] + biases[2] - advantage - draw_logit, -60.0F, 60.0F));
  const float draw = 1 / (win + 1 + loss);
  leaf.wdl = {win * draw, draw, loss * draw};
  leaf.moves_left = std::max(0.0F, (dots[3] + biases[3]) * kPliesPerUnit);
}

}  // namespace
}  // namespace shahmat::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace shahmat {

HWY_EXPORT(evaluate_features);

namespace {

class SparseEvaluator final : public Evaluator {
 public:
  explicit SparseEvaluator(std::shared_ptr<const QuantisedNetwork> network)
      : network_(std::move(network)) {}

  SearchAdvice advice() const override { return sparse_family().advice; }
  int clock_step() const override { return sparse::kClockStep; }

  void submit(std::span<Leaf* const> leaves) override {
    for (Leaf* leaf : leaves) {
      sparse::extract_features(leaf->position(), leaf->moves, features_);
      HWY_DYNAMIC_DISPATCH(evaluate_features)(*network_, features_, *leaf);
    }
  }

 private:
  std::shared_ptr<const QuantisedNetwork> network_;
  sparse::Features features_;
};

}  // namespace

EvaluatorFactory sparse_evaluators(const Network& network) {
  return [quantised = std::make_shared<const QuantisedNetwork>(network)] {
    return std::make_unique<SparseEvaluator>(quantised);
  };
}

}  // namespace shahmat
#endif
