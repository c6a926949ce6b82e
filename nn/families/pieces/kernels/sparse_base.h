#pragma once

#include "nn/families/pieces/kernels/own_position.h"

// The sparse network, in fp32. A quad reads a row, so that a warp has eight in flight.
namespace shahmat::pieces::kernels {

SHAHMAT_DEVICE float dot(const Floats& a, const Floats& b) {
  return fmaf(a.at[0], b.at[0], fmaf(a.at[1], b.at[1], fmaf(a.at[2], b.at[2], a.at[3] * b.at[3])));
}

SHAHMAT_DEVICE void add_to(Floats& sums, const Floats& more) {
  SHAHMAT_UNROLL
  for (uint32_t i = 0; i < 4; ++i) sums.at[i] += more.at[i];
}

// Adds what 64 hidden units, from `first` on, give to the product with each output row.
SHAHMAT_DEVICE void add_dots(const OwnPosition& own, uint32_t first) {
  const SparseBase& base = own.kernel.base;
  const auto row_in = [&](const Floats* table, const uint16_t* number) {
    return table + (warp::fetch(number) * base.width + first) / 4 + warp::member();
  };
  Floats hidden[4]{};
  const uint32_t inputs = warp::fetch(&own.inputs.input_count);
  SHAHMAT_UNROLL_BY(4)
  for (uint32_t input = warp::quad(); input < inputs; input += 8) {
    const Floats* row = row_in(base.input_rows, own.inputs.inputs + input);
    SHAHMAT_UNROLL
    for (uint32_t i = 0; i < 4; ++i) add_to(hidden[i], warp::fetch(row + 4 * i));
  }
  SHAHMAT_UNROLL
  for (uint32_t i = 0; i < 16; ++i) {
    const float sum = warp::relu(warp::sum_of_quads(hidden[i / 4].at[i % 4]));
    hidden[i / 4].at[i % 4] = sum > 1 ? 1 : sum * sum;
  }

  const uint32_t outputs = warp::fetch(&own.inputs.output_count);
  SHAHMAT_UNROLL_BY(4)
  for (uint32_t start = 0; start < outputs; start += 8) {
    const uint32_t output = start + warp::quad();
    const Floats* row =
        row_in(base.output_rows, own.inputs.outputs + (output < outputs ? output : 0));
    float product = 0;
    SHAHMAT_UNROLL
    for (uint32_t i = 0; i < 4; ++i) product += dot(hidden[i], warp::fetch(row + 4 * i));
    product = warp::sum_in_quad(product);
    if (output < outputs && warp::member() == 0) {
      own.set_number(at_byte::kDots, output,
                     first == 0 ? product : product + own.number(at_byte::kDots, output));
    }
  }
}

SHAHMAT_DEVICE void score_sparse_moves(const OwnPosition& own) {
  const SparseBase& base = own.kernel.base;
  const uint32_t destinations = warp::fetch(&own.inputs.output_count) - own.move_count;
  const auto context =
      warp::load<Floats>(own.shared + at_byte::kDots + 4 * kSparseHeads + 16 * warp::member());
  const Floats to_logit = warp::fetch(base.move_outputs + warp::member());
  const Floats to_worth = warp::fetch(base.move_outputs + 4 + warp::member());
  for (uint32_t start = 0; start < own.move_count; start += 8) {
    const uint32_t move = own.clamped(start + warp::quad());
    Floats units = context;
    float logit = own.number(at_byte::kDots, warp::fetch(&own.moves[move].origin)) +
                  own.number(at_byte::kDots, destinations + move);
    SHAHMAT_UNROLL
    for (uint32_t i = 0; i < kClassesOfAMove; ++i) {
      const uint32_t row = warp::fetch(&own.moves[move].rows[i]);
      add_to(units, warp::fetch(base.move_rows + 4 * row + warp::member()));
      if (i < kScalarClassesOfAMove) logit += warp::fetch(base.move_classes + row);
    }
    SHAHMAT_UNROLL
    for (float& unit : units.at) unit = warp::relu(unit);
    logit += warp::sum_in_quad(dot(units, to_logit));
    const float worth = warp::sum_in_quad(dot(units, to_worth));
    if (move == start + warp::quad() && warp::member() == 0) {
      own.set_number(at_byte::kLogits, move, logit);
      own.set_number(at_byte::kWorths, move, worth);
    }
  }
}

// Leaves each move's logit and hint, and a worth of 0. Without a sparse network, all is 0.
SHAHMAT_DEVICE HeadOutputs evaluate_base(const OwnPosition& own) {
  const SparseBase& base = own.kernel.base;
  HeadOutputs outputs{};
  float log_sum = 0;
  if (base.width > 0) {
    float direct = 0;
    const uint32_t inputs = warp::fetch(&own.inputs.input_count);
    for (uint32_t input = warp::lane(); input < inputs; input += warp::kLanes)
      direct += warp::fetch(base.input_values + warp::fetch(own.inputs.inputs + input));
    for (uint32_t first = 0; first < base.width; first += 64) add_dots(own, first);
    warp::sync_warp();
    score_sparse_moves(own);
    const Softmax softmax = own.softmax();
    log_sum = softmax.log_sum;
    SHAHMAT_UNROLL
    for (uint32_t i = 0; i < kSparseHeads; ++i)
      outputs.at[i] = own.number(at_byte::kDots, i) + warp::fetch(base.head_biases + i);
    outputs.add_advantage(warp::sum_in_warp(direct) + softmax.mean_worth +
                          warp::fetch(base.choice_weight) * log_sum);
    outputs.at[3] = warp::relu(outputs.at[3]);
  }
  for (uint32_t move = warp::lane(); move < own.move_count; move += warp::kLanes) {
    if (base.width == 0) own.set_number(at_byte::kLogits, move, 0);
    own.set_number(at_byte::kHints, move,
                   base.width > 0 ? expf((own.number(at_byte::kLogits, move) - log_sum) / 2) : 0);
    own.set_number(at_byte::kWorths, move, 0);
  }
  warp::sync_warp();
  return outputs;
}

}  // namespace shahmat::pieces::kernels
