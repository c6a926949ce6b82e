#pragma once

#include "nn/attention/attention_layout.h"

namespace shahmat {

const Family& transformer_family();

// Its settings, with those that are 0 filled in.
struct TransformerShape {
  explicit TransformerShape(const Architecture& shape);

  // What a square is told beside its planes: by the dense embedding, or by the positional map.
  int64_t extra_inputs() const { return is_dense() ? dense_width : attention::kSquares; }
  bool is_dense() const { return dense_width > 0; }

  int layers;
  int64_t dense_width;
  bool has_gates;
  Activation activation;
  attention::EncoderShape encoder;
  attention::PolicyShape policy;
};

// The dense embedding reads so many of the planes: the pieces as they now stand.
constexpr int64_t kPiecePlanes = 12;

// [square][square]: -1 for itself, and 1 for those that a queen or a knight could reach.
std::vector<float> positional_map();

}  // namespace shahmat
