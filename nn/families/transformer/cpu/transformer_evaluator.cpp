#include "nn/families/transformer/cpu/transformer_evaluator.h"

#include <algorithm>

#include "nn/attention/cpu/encoder_layers.h"
#include "nn/encoding/lc0_planes.h"
#include "nn/families/transformer/transformer_family.h"

namespace shahmat {
namespace attention {
namespace {

// Positions go through each layer together. Smolgen's large matrices have only a row for each.
constexpr size_t kGroup = 4;

struct Head {
  Head(const WeightSource& source, const std::string& name)
      : embedding(source, name + ".embedding"),
        hidden(source, name + ".hidden"),
        out(source, name + ".out") {}

  Dense embedding, hidden, out;
};

// From [channel][square].
Activations by_square(std::span<const float> values) {
  Activations turned;
  turned.resize(kSquares, values.size() / kSquares);
  for (size_t i = 0; i < values.size(); ++i) turned[i % kSquares][i / kSquares] = values[i];
  return turned;
}

struct Weights {
  Weights(const WeightSource& source, const TransformerShape& given)
      : shape(given),
        embedding(source, "embedding"),
        factors(by_square(source["gates.factor"])),
        shifts(by_square(source["gates.shift"])),
        body(source, "layer", shape.layers, shape.encoder),
        policy(source, shape.policy),
        value(source, "value"),
        moves_left(source, "moves_left") {
    if (!shape.is_dense()) return;
    board = Dense(source, "board");
    embedding_norm = Norm(source, "embedding", shape.encoder.epsilon);
    embedding_ffn = Ffn(source, "embedding.ffn", shape.encoder.epsilon);
  }

  TransformerShape shape;
  std::vector<float> map = positional_map();
  Dense board, embedding;
  Norm embedding_norm;
  Activations factors, shifts;
  Ffn embedding_ffn;
  EncoderStack body;
  Policy policy;
  Head value, moves_left;
};

class TransformerEvaluator final : public Evaluator {
 public:
  explicit TransformerEvaluator(std::shared_ptr<const Weights> weights)
      : weights_(std::move(weights)) {}

  size_t batch_size() const override { return kGroup; }
  SearchAdvice advice() const override { return transformer_family().advice; }
  size_t history_length() const override { return kHistorySlots; }

  void submit(std::span<Leaf* const> leaves) override {
    for (size_t first = 0; first < leaves.size(); first += kGroup)
      evaluate_group(leaves.subspan(first, std::min(kGroup, leaves.size() - first)));
  }

 private:
  void evaluate_group(std::span<Leaf* const> leaves) {
    write_planes(leaves);
    write_extra_inputs();
    embed();
    passes_.apply(weights_->body, squares_);
    passes_.set_priors(weights_->policy, squares_, leaves);
    apply_head(weights_->value);
    passes_.kernels.softmax(second_[0], 3, leaves.size());
    for (size_t i = 0; i < leaves.size(); ++i)
      leaves[i]->wdl = {second_[i][0], second_[i][1], second_[i][2]};
    apply_head(weights_->moves_left);
    for (size_t i = 0; i < leaves.size(); ++i)
      leaves[i]->moves_left = std::max(second_[i][0], 0.0F) * kPliesPerUnit;
  }

  void write_planes(std::span<Leaf* const> leaves) {
    inputs_.resize(leaves.size() * kSquares, kInputPlanes + weights_->shape.extra_inputs());
    std::fill_n(inputs_[0], inputs_.rows() * inputs_.stride(), 0.0F);
    for (size_t i = 0; i < leaves.size(); ++i) {
      const PackedPlanes packed = encode_planes(leaves[i]->history);
      for (int plane = 0; plane < kInputPlanes; ++plane) {
        const float value =
            plane == kClockPlane ? static_cast<float>(packed.halfmove_clock) / kClockScale : 1;
        for (const Square square : Squares{packed.planes[plane]})
          inputs_[i * kSquares + square][plane] = value;
      }
    }
  }

  void write_extra_inputs() {
    const size_t count = weights_->shape.extra_inputs();
    if (weights_->shape.is_dense()) {
      first_.resize(inputs_.rows() / kSquares, kSquares * kPiecePlanes);
      for (size_t row = 0; row < inputs_.rows(); ++row)
        std::copy_n(inputs_[row], kPiecePlanes, first_[0] + row * kPiecePlanes);
      passes_.apply(weights_->board, first_, second_);
    }
    for (size_t row = 0; row < inputs_.rows(); ++row) {
      const float* all =
          weights_->shape.is_dense() ? second_[row / kSquares] : weights_->map.data();
      std::copy_n(all + row % kSquares * count, count, inputs_[row] + kInputPlanes);
    }
  }

  void embed() {
    const Weights& weights = *weights_;
    passes_.apply(weights.embedding, inputs_, squares_, weights.shape.activation);
    if (weights.shape.is_dense()) passes_.apply(weights.embedding_norm, squares_);
    for (size_t row = 0; weights.shape.has_gates && row < squares_.rows(); ++row) {
      const float* factors = weights.factors[row % kSquares];
      const float* shifts = weights.shifts[row % kSquares];
      float* values = squares_[row];
      for (size_t i = 0; i < squares_.stride(); ++i) values[i] = values[i] * factors[i] + shifts[i];
    }
    if (weights.shape.is_dense())
      passes_.apply(weights.embedding_ffn, weights.shape.encoder, squares_);
  }

  // To second_.
  void apply_head(const Head& head) {
    passes_.apply(head.embedding, squares_, first_, weights_->shape.activation);
    second_.reshape_from(first_, kSquares * head.embedding.outputs);
    passes_.apply(head.hidden, second_, first_, weights_->shape.activation);
    passes_.apply(head.out, first_, second_);
  }

  std::shared_ptr<const Weights> weights_;
  EncoderPasses passes_;
  Activations inputs_, squares_, first_, second_;
};

}  // namespace
}  // namespace attention

EvaluatorFactory transformer_evaluators(const Network& network, Precision precision) {
  const attention::WeightSource source(network, works_in_integers(precision));
  return [weights =
              std::make_shared<const attention::Weights>(source, TransformerShape(network.shape))] {
    return std::make_unique<attention::TransformerEvaluator>(weights);
  };
}

}  // namespace shahmat
