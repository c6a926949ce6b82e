#include "nn/families/resnet/cpu/resnet_evaluator.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "nn/attention/cpu/encoder_layers.h"
#include "nn/encoding/lc0_policy.h"
#include "nn/families/resnet/cpu/resnet_stem.h"

namespace shahmat {
namespace {

// Positions go through each layer together, so that its weights are read once for all. More would
// push their tiles out of the second-level cache.
constexpr size_t kGroup = 4;

struct Weights {
  Weights(const Network& network, FoldedResnet folded, bool in_integers)
      : mish(has_mish(network.shape)),
        dense_policy(network.shape["policy_channels"] > 0),
        stem(std::exchange(folded.stem, {})),
        policy_out(std::exchange(folded.policy_out, {})),
        layers(folded.converted(
            [&](const FoldedLayer& layer) { return PackedLayer(layer, in_integers); })) {
    if (has_attention_policy(network.shape))
      attention_policy.emplace(attention::WeightSource(network, in_integers),
                               attention_policy_of(network.shape));
  }

  bool mish, dense_policy;
  ResnetStem stem;
  FoldedLayer policy_out;  // only the rows of legal moves are ever used
  ResnetLayers<PackedLayer> layers;
  std::optional<attention::Policy> attention_policy;
};

class ResnetEvaluator final : public Evaluator {
 public:
  explicit ResnetEvaluator(std::shared_ptr<const Weights> weights)
      : weights_(std::move(weights)),
        channels_(weights_->stem.biases().size()),
        board_size_(kBoardCells * channels_),
        trunk_(kGroup * board_size_),
        branch_(kGroup * board_size_),
        sums_(board_size_),
        tiles_(kGroup * kTiles * kTilePoints * channels_),
        products_(tiles_.size()) {}

  size_t batch_size() const override { return kGroup; }
  SearchAdvice advice() const override { return resnet_family().advice; }
  size_t history_length() const override { return kHistorySlots; }

  void submit(std::span<Leaf* const> leaves) override {
    for (; !leaves.empty(); leaves = leaves.subspan(count_)) {
      count_ = std::min(kGroup, leaves.size());
      evaluate_group(leaves.first(count_));
    }
  }

 private:
  using Layers = ResnetLayers<PackedLayer>;
  using Buffer = AlignedVector<float>;

  void evaluate_group(std::span<Leaf* const> leaves) {
    const Layers& layers = weights_->layers;
    for (size_t i = 0; i < count_; ++i) {
      weights_->stem.apply(kernels_, encode_planes(leaves[i]->history), sums_.data());
      finish_board(plain_finish(weights_->stem.biases()), &trunk_[i * board_size_]);
    }
    for (const Layers::Block& block : layers.blocks) {
      convolve_to_branch(block.conv1);
      multiply_tiles(block.conv2, branch_);
      for (size_t i = 0; i < count_; ++i) {
        take_sums(i);
        finish_board(residual_finish(block), &trunk_[i * board_size_]);
      }
    }
    set_priors(leaves);
    apply_head(layers.value);
    for (size_t i = 0; i < count_; ++i) {
      float* wdl = &outputs_[i * kPanel];
      dense_.softmax(wdl, 3, 1);
      leaves[i]->wdl = {wdl[0], wdl[1], wdl[2]};
    }
    apply_head(layers.moves_left);
    for (size_t i = 0; i < count_; ++i)
      leaves[i]->moves_left = std::max(outputs_[i * kPanel], 0.0F) * kPliesPerUnit;
  }

  size_t rank_start(size_t rank) const { return ((rank + 1) * kBoardSide + 1) * channels_; }

  ResnetKernels::Finish plain_finish(const std::vector<float>& biases) const {
    return {nullptr, biases.data(), biases.size(), false, weights_->mish};
  }

  // From sums_ to the squares of a board.
  void finish_board(const ResnetKernels::Finish& how, float* board) {
    for (size_t rank = 0; rank < 8; ++rank)
      kernels_.finish(how, &sums_[rank_start(rank)], 8, board + rank_start(rank));
  }

  void multiply_tiles(const PackedLayer& layer, const Buffer& boards) {
    const size_t tile_size = kTilePoints * channels_;
    for (size_t i = 0; i < count_; ++i)
      kernels_.to_tiles(&boards[i * board_size_], channels_, &tiles_[i * kTiles * tile_size]);
    for (size_t point = 0; point < kTilePoints; ++point) {
      dense_.multiply(layer.matrices[point],
                      {&tiles_[point * channels_], tile_size, count_ * kTiles},
                      &products_[point * channels_], tile_size, scratch_);
    }
  }

  void take_sums(size_t position) {
    kernels_.from_tiles(&products_[position * kTiles * kTilePoints * channels_], channels_,
                        sums_.data());
  }

  void convolve_to_branch(const PackedLayer& layer) {
    multiply_tiles(layer, trunk_);
    for (size_t i = 0; i < count_; ++i) {
      take_sums(i);
      finish_board(plain_finish(layer.biases), &branch_[i * board_size_]);
    }
  }

  // A hidden layer, then an output layer without activation, from `inputs` to outputs_.
  void apply_dense(const PackedLayer& hidden, const PackedLayer& out, const Buffer& inputs,
                   size_t rows) {
    hidden_.resize(rows * hidden.outputs);
    outputs_.resize(rows * out.outputs);
    dense_.multiply(hidden.matrices[0], {inputs.data(), hidden.matrices[0].inputs, rows},
                    hidden_.data(), hidden.outputs, scratch_);
    kernels_.finish(plain_finish(hidden.biases), hidden_.data(), rows, hidden_.data());
    dense_.multiply(out.matrices[0], {hidden_.data(), hidden.outputs, rows}, outputs_.data(),
                    out.outputs, scratch_);
    for (size_t row = 0; row < rows; ++row) {
      for (size_t i = 0; i < out.outputs; ++i) outputs_[row * out.outputs + i] += out.biases[i];
    }
  }

  // Squeezes and excites the position in sums_, if the block does that.
  ResnetKernels::Finish residual_finish(const Layers::Block& block) {
    ResnetKernels::Finish how = plain_finish(block.conv2.biases);
    how.adds = true;
    if (block.squeeze.matrices.empty()) return how;
    means_.resize(channels_);
    for (size_t first = 0; first < channels_; first += kPanel) {
      std::array<float, kPanel> total{};
      for (size_t square = 0; square < 64; ++square) {
        const float* cell = &sums_[rank_start(square / 8) + square % 8 * channels_ + first];
        for (size_t i = 0; i < kPanel; ++i) total[i] += cell[i];
      }
      for (size_t i = 0; i < kPanel; ++i) means_[first + i] = total[i] / 64 + how.shifts[first + i];
    }
    apply_dense(block.squeeze, block.excite, means_, 1);
    dense_.activate(Activation::Logistic, nullptr, channels_, 1, outputs_.data());
    for (size_t i = 0; i < channels_; ++i) outputs_[channels_ + i] += outputs_[i] * how.shifts[i];
    how.gates = outputs_.data();
    how.shifts = &outputs_[channels_];
    return how;
  }

  // A 1x1 convolution of the trunk, to squares_ as [position][64][outputs].
  void convolve_to_squares(const PackedLayer& layer) {
    const size_t size = count_ * 64 * layer.outputs;
    if (squares_.size() < size) squares_.resize(size);
    for (size_t rank = 0; rank < 8 * count_; ++rank) {
      dense_.multiply(layer.matrices[0],
                      {&trunk_[rank / 8 * board_size_ + rank_start(rank % 8)], channels_, 8},
                      &squares_[rank * 8 * layer.outputs], layer.outputs, scratch_);
    }
    kernels_.finish(plain_finish(layer.biases), squares_.data(), 64 * count_, squares_.data());
  }

  void apply_head(const Layers::Head& head) {
    convolve_to_squares(head.conv);
    apply_dense(head.hidden, head.out, squares_, count_);
  }

  float logit_of(size_t position, int output) const {
    const FoldedLayer& layer = weights_->policy_out;
    const size_t length = layer.row_length();
    if (weights_->dense_policy) {
      const size_t row = policy_indices()[output];
      return layer.biases[row] +
             dense_.dot({&squares_[position * length], 0, 1}, length, &layer.weights[row * length]);
    }
    const size_t plane = output / 64;
    const size_t corner = rank_of(output % 64) * kBoardSide + file_of(output);
    return layer.biases[plane] + dense_.dot({&branch_[position * board_size_ + corner * channels_],
                                             kBoardSide * channels_, 3},
                                            3 * channels_, &layer.weights[plane * length]);
  }

  void set_priors(std::span<Leaf* const> leaves) {
    if (const auto& policy = weights_->attention_policy) {
      tokens_.resize(64 * count_, channels_);
      for (size_t rank = 0; rank < 8 * count_; ++rank)
        std::copy_n(&trunk_[rank / 8 * board_size_ + rank_start(rank % 8)], 8 * channels_,
                    tokens_[8 * rank]);
      attention_.set_priors(*policy, tokens_, leaves);
      return;
    }
    if (weights_->dense_policy) {
      convolve_to_squares(weights_->layers.policy_conv);
    } else {
      convolve_to_branch(weights_->layers.policy_conv);
    }
    for (size_t i = 0; i < count_; ++i) {
      Leaf& leaf = *leaves[i];
      for (size_t m = 0; m < leaf.moves.size(); ++m)
        leaf.priors[m] = logit_of(i, policy_output(leaf.moves[m], leaf.position().mover()));
      dense_.softmax(leaf.priors.data(), leaf.moves.size(), 1);
    }
  }

  std::shared_ptr<const Weights> weights_;
  DenseKernels dense_ = simd_dense_kernels();
  ResnetKernels kernels_ = simd_resnet_kernels();
  size_t channels_, board_size_;
  size_t count_ = 0;       // positions in the group under way
  Buffer trunk_, branch_;  // a board for each
  Buffer sums_;            // one board, before its biases and activation
  Buffer tiles_, products_, squares_, means_, hidden_, outputs_;
  DenseKernels::Scratch scratch_;
  attention::Activations tokens_;
  attention::EncoderPasses attention_;
};

}  // namespace

EvaluatorFactory resnet_evaluators(const Network& network, Precision precision) {
  return [weights = std::make_shared<const Weights>(network, fold_resnet(network),
                                                    works_in_integers(precision))] {
    return std::make_unique<ResnetEvaluator>(weights);
  };
}

}  // namespace shahmat
