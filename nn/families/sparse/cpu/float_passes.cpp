#include "nn/families/sparse/cpu/float_passes.h"

#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "nn/families/sparse/cpu/float_passes.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h comes first.
#include <hwy/highway.h>

#include "nn/families/sparse/cpu/choice-inl.h"

HWY_BEFORE_NAMESPACE();
namespace shahmat::HWY_NAMESPACE {
namespace {

using namespace sparse;  // NOLINT(google-build-using-namespace)
using Units = Tile<float, kMoveUnits>;
using Wide = Tile<float, Strips::kLanes>;
using Narrow = Tile<float, 64>;

constexpr float kLeastTarget = 1e-12F;

template <typename Floats>
HWY_INLINE auto products_of(const Floats& units, const float* weights) {
  const typename Floats::Tag tag;
  auto sum = hn::Mul(units.vectors[0], hn::LoadU(tag, weights));
  for (size_t i = 1; i < Floats::kVectors; ++i)
    sum = hn::MulAdd(units.vectors[i], hn::LoadU(tag, weights + i * Floats::kStep), sum);
  return sum;
}

// Returns the sum of the inputs' direct values.
template <typename Floats>
HWY_INLINE float wide_layers(const FloatTables& weights, const SparseRows& rows, float* hidden,
                             float* dots) {
  const typename Floats::Tag tag;
  const hn::Full128<float> four;
  const size_t width = weights.width;
  float direct = 0;
  for (size_t at = 0; at < width; at += Floats::kLanes) {
    Floats units = Floats::zero();
    direct = 0;
    for (const size_t row : std::span(rows.inputs.data(), rows.input_count)) {
      units.add(weights[InputRows] + row * width + at);
      direct += weights[InputValues][row];
    }
    for (auto& vector : units.vectors) {
      vector = hn::Clamp(vector, hn::Zero(tag), hn::Set(tag, 1));
      vector = hn::Mul(vector, vector);
    }
    units.store(hidden + at);

    const size_t count = rows.output_count;
    const auto products = [&](size_t index) HWY_ATTR {
      return products_of(
          units, weights[OutputRows] + rows.outputs[std::min(index, count - 1)] * width + at);
    };
    for (size_t i = 0; i < count; i += 4) {
      const auto part =
          four_sums(tag, products(i), products(i + 1), products(i + 2), products(i + 3));
      hn::StoreU(at == 0 ? part : hn::Add(part, hn::LoadU(four, dots + i)), four, dots + i);
    }
  }
  return direct;
}

HWY_INLINE void move_layer(const FloatTables& weights, std::span<const MoveFeatures> moves,
                           const float* context, Activations& out) {
  const Units::Tag tag;
  const Units shared = Units::load(context);
  const auto units_of = [&](size_t index) HWY_ATTR {
    Units units = shared;
    for (const size_t row : moves[std::min(index, moves.size() - 1)].classes)
      units.add(weights[MoveRows] + row * kMoveUnits);
    units.rectify();
    units.store(&out.move_units[index * kMoveUnits]);
    return units;
  };
  for (size_t i = 0; i < moves.size(); i += 4) {
    const std::array units{units_of(i), units_of(i + 1), units_of(i + 2), units_of(i + 3)};
    const auto write = [&](const float* row, float* to) HWY_ATTR {
      hn::StoreU(four_sums(tag, products_of(units[0], row), products_of(units[1], row),
                           products_of(units[2], row), products_of(units[3], row)),
                 hn::Full128<float>(), to);
    };
    write(weights[MoveOutputs], &out.logits[i]);
    write(weights[MoveOutputs] + kMoveUnits, &out.worths[i]);
  }
}

void forward(const FloatTables& weights, EncodedPosition position, Activations& out) {
  const auto& [rows, moves] = position;
  std::array<float, kMaxOutputs> dots;
  const float direct = weights.width % Wide::kLanes == 0
                           ? wide_layers<Wide>(weights, rows, out.hidden.data(), dots.data())
                           : wide_layers<Narrow>(weights, rows, out.hidden.data(), dots.data());
  move_layer(weights, moves, &dots[kHeadRows], out);
  const float* destinations = &dots[rows.output_count - moves.size()];
  for (size_t m = 0; m < moves.size(); ++m)
    out.logits[m] += move_logit(moves[m], destinations[m], dots.data(), weights[MoveClasses]);
  const Choice choice =
      softmax(out.logits.data(), out.worths.data(), moves.size(), out.priors.data());
  out.log_sum = choice.log_sum;
  out.mean_worth = choice.mean_worth;
  const float advantage = direct + choice.mean_worth + *weights[ChoiceWeight] * choice.log_sum;
  for (int i = 0; i < kHeadRows; ++i) out.heads[i] = dots[i] + weights[HeadBiases][i];
  out.heads[0] += advantage;
  out.heads[2] -= advantage;
}

// The losses of the heads that belong to the position, and their derivatives.
HWY_INLINE LossSums head_losses(const Activations& out, const Lesson& lesson, size_t index,
                                float* d_heads) {
  const hn::Full128<float> four;
  const auto three = hn::FirstN(four, 3);
  auto logits = hn::IfThenElse(three, hn::LoadU(four, out.heads.data()), hn::Set(four, -1e30F));
  logits = hn::IfThenElseZero(three, hn::Sub(logits, hn::MaxOfLanes(four, logits)));
  const auto powers = hn::IfThenElseZero(three, hn::Exp(four, logits));
  const auto total = hn::SumOfLanes(four, powers);
  const auto chances = hn::Div(powers, total);
  const auto target = hn::LoadN(four, lesson.wdl + 3 * index, 3);
  const auto log_ratios =
      hn::Sub(hn::Log(four, hn::Mul(total, hn::Max(target, hn::Set(four, kLeastTarget)))), logits);
  hn::StoreU(hn::Mul(hn::Set(four, lesson.weights.value),
                     hn::MulSub(hn::SumOfLanes(four, target), chances, target)),
             four, d_heads);

  const float plies = lesson.moves_left[index];
  const float error = plies >= 0 ? out.heads[3] - plies / kPliesPerUnit : 0;
  const float slope = std::clamp(error, -1.0F, 1.0F);
  d_heads[3] = lesson.weights.moves_left * slope;
  const double value = hn::GetLane(chances) - hn::ExtractLane(chances, 2);
  return {.value = hn::ReduceSum(four, hn::Mul(target, log_ratios)),
          .moves_left = slope * (error - slope / 2),
          .values = value,
          .squared_values = value * value};
}

// Returns the policy's loss.
HWY_INLINE float move_derivatives(const Activations& out, std::span<const float> targets,
                                  float weight, float d_advantage, float choice_weight,
                                  float* d_logits) {
  const FloatTag tag;
  auto loss = hn::Zero(tag);
  for (size_t i = 0; i < targets.size(); i += kFloatStep) {
    const auto used = hn::FirstN(tag, targets.size() - i);
    const auto target = hn::LoadN(tag, &targets[i], targets.size() - i);
    const auto prior = hn::LoadU(tag, &out.priors[i]);
    const auto log_prior = hn::Sub(hn::LoadU(tag, &out.logits[i]), hn::Set(tag, out.log_sum));
    const auto log_ratio =
        hn::Sub(hn::Log(tag, hn::Max(target, hn::Set(tag, kLeastTarget))), log_prior);
    loss = hn::MulAdd(target, hn::IfThenElseZero(used, log_ratio), loss);
    const auto gain =
        hn::Add(hn::LoadU(tag, &out.worths[i]), hn::Set(tag, choice_weight - out.mean_worth));
    hn::StoreU(hn::MulAdd(hn::Mul(prior, gain), hn::Set(tag, d_advantage),
                          hn::Mul(hn::Set(tag, weight), hn::Sub(prior, target))),
               tag, d_logits + i);
  }
  return hn::ReduceSum(tag, loss);
}

// `d_dots` has the derivatives of the logits, as the destinations'. This adds the rest.
HWY_INLINE void back_through_moves(const FloatTables& weights, EncodedPosition position,
                                   const Activations& out, float d_advantage,
                                   const FloatTables& gradient, float* d_dots) {
  const Units::Tag tag;
  const auto& [rows, moves] = position;
  const float* d_logits = d_dots + rows.output_count - moves.size();
  float* const d_rows = gradient[MoveRows];
  float* const d_classes = gradient[MoveClasses];
  const Units to_logit = Units::load(weights[MoveOutputs]);
  const Units to_worth = Units::load(weights[MoveOutputs] + kMoveUnits);
  Units d_context = Units::zero(), d_to_logit = Units::zero(), d_to_worth = Units::zero();
  for (size_t m = 0; m < moves.size(); ++m) {
    const MoveFeatures move = moves[m];
    const float d_logit = d_logits[m];
    const auto by_logit = hn::Set(tag, d_logit);
    const auto by_worth = hn::Set(tag, d_advantage * out.priors[m]);
    const Units units = Units::load(&out.move_units[m * kMoveUnits]);
    Units d_sums;
    for (size_t i = 0; i < Units::kVectors; ++i) {
      const auto unit = units.vectors[i];
      d_to_logit.vectors[i] = hn::MulAdd(unit, by_logit, d_to_logit.vectors[i]);
      d_to_worth.vectors[i] = hn::MulAdd(unit, by_worth, d_to_worth.vectors[i]);
      d_sums.vectors[i] = hn::IfThenElseZero(
          hn::Gt(unit, hn::Zero(tag)),
          hn::MulAdd(to_logit.vectors[i], by_logit, hn::Mul(to_worth.vectors[i], by_worth)));
      d_context.vectors[i] = hn::Add(d_context.vectors[i], d_sums.vectors[i]);
    }
    for (const size_t row : move.classes) d_sums.add_to(d_rows + row * kMoveUnits);
    for (size_t c = 0; c < kScalarsPerMove; ++c) d_classes[move.classes[c]] += d_logit;
    d_dots[move.origin] += d_logit;
  }
  d_context.store(d_dots + kHeadRows);
  d_to_logit.add_to(gradient[MoveOutputs]);
  d_to_worth.add_to(gradient[MoveOutputs] + kMoveUnits);
}

template <typename Floats>
HWY_INLINE void back_through_hidden(const FloatTables& weights, const SparseRows& rows,
                                    const float* hidden, const float* d_dots, const Traces& traces,
                                    size_t place) {
  const typename Floats::Tag tag;
  for (size_t at = 0; at < weights.width; at += Floats::kLanes) {
    Floats d_units = Floats::zero();
    for (size_t i = 0; i < rows.output_count; ++i)
      d_units.add_scaled(weights[OutputRows] + rows.outputs[i] * weights.width + at, d_dots[i]);
    for (size_t i = 0; i < Floats::kVectors; ++i) {
      const size_t unit = at + i * Floats::kStep;
      const auto value = hn::Load(tag, hidden + unit);
      const auto root = hn::IfThenElseZero(hn::Lt(value, hn::Set(tag, 1)), hn::Sqrt(value));
      hn::Store(value, tag, traces.hidden.at(place, unit));
      hn::Store(hn::Mul(hn::Add(root, root), d_units.vectors[i]), tag,
                traces.d_sums.at(place, unit));
    }
  }
}

LossSums learn(const FloatTables& weights, const Lesson& lesson, size_t index,
               const FloatTables& gradient, const Traces& traces, size_t place) {
  const EncodedPosition position = position_in(lesson.inputs, index);
  const auto& [rows, moves] = position;
  Activations out;
  forward(weights, position, out);

  alignas(64) std::array<float, kMaxOutputs + kFloatStep> d_dots;
  LossSums losses = head_losses(out, lesson, index, d_dots.data());
  for (int i = 0; i < kHeadRows; ++i) gradient[HeadBiases][i] += d_dots[i];
  const float d_advantage = d_dots[0] - d_dots[2];
  float* const d_values = gradient[InputValues];
  for (const size_t row : std::span(rows.inputs.data(), rows.input_count))
    d_values[row] += d_advantage;
  *gradient[ChoiceWeight] += d_advantage * out.log_sum;

  std::fill_n(&d_dots[kPositionOutputs], kMostOrigins, 0.0F);
  losses.policy = move_derivatives(
      out, {lesson.policy + lesson.inputs.move_starts[index], moves.size()}, lesson.weights.policy,
      d_advantage, *weights[ChoiceWeight], &d_dots[rows.output_count - moves.size()]);
  back_through_moves(weights, position, out, d_advantage, gradient, d_dots.data());
  if (weights.width % Wide::kLanes == 0) {
    back_through_hidden<Wide>(weights, rows, out.hidden.data(), d_dots.data(), traces, place);
  } else {
    back_through_hidden<Narrow>(weights, rows, out.hidden.data(), d_dots.data(), traces, place);
  }
  std::copy_n(d_dots.begin(), rows.output_count, traces.d_dots + place * kMaxOutputs);
  return losses;
}

// Each of the rows becomes the sum that add_use() makes of its uses, or with `adds`, grows by that.
template <typename Floats, typename AddUse>
HWY_INLINE void gather(RowUses uses, RowRange rows, Strips vectors, size_t width, bool adds,
                       float* table, const AddUse& add_use) {
  for (size_t at = 0; at < width; at += Floats::kLanes) {
    const float* strip = vectors.at(0, at);
    for (size_t row = rows.first; row < rows.end; ++row) {
      const size_t first = uses.starts[row], end = uses.starts[row + 1];
      if (adds && first == end) continue;
      float* target = table + row * width + at;
      Floats sum = adds ? Floats::load(target) : Floats::zero();
      for (size_t use = first; use < end; ++use)
        add_use(sum, strip + uses.positions[use] * Strips::kLanes, use);
      sum.store(target);
    }
  }
}

void gather_rows(RowUses uses, RowRange rows, Strips vectors, size_t width, bool adds,
                 float* table) {
  const auto plain = [](auto& sum, const float* vector, size_t) HWY_ATTR { sum.add(vector); };
  const auto scaled = [&](auto& sum, const float* vector, size_t use)
                          HWY_ATTR { sum.add_scaled(vector, uses.factors[use]); };
  const auto with = [&](const auto& add_use) HWY_ATTR {
    if (width % Wide::kLanes == 0) {
      gather<Wide>(uses, rows, vectors, width, adds, table, add_use);
    } else {
      gather<Narrow>(uses, rows, vectors, width, adds, table, add_use);
    }
  };
  uses.factors == nullptr ? with(plain) : with(scaled);
}

[[maybe_unused]] FloatPasses float_passes() { return {forward, learn, gather_rows}; }

}  // namespace
}  // namespace shahmat::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace shahmat {

HWY_EXPORT(float_passes);

sparse::FloatPasses sparse::simd_float_passes() { return HWY_DYNAMIC_DISPATCH(float_passes)(); }

}  // namespace shahmat
#endif
