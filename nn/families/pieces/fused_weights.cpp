#include "nn/families/pieces/fused_weights.h"

#include "nn/families/pieces/kernels/fused.h"
#include "nn/kernels/tile_packer.h"

namespace shahmat::pieces {
namespace {

using kernels::kStrip;

constexpr float kShutOut = -1e4F;

size_t column_in_strip(size_t member, size_t i) { return i / 2 * 8 + 2 * member + i % 2; }

// Some rows of a tensor, with zeros all around.
struct PaddedMatrix {
  float operator()(size_t row, size_t column) const {
    return row < rows && column < columns ? scale * first[row * columns + column] : 0;
  }
  PaddedMatrix part(size_t number, size_t count) const {
    return {first + number * count * columns, count, columns, scale};
  }
  PaddedMatrix times(float factor) const { return {first, rows, columns, factor}; }
  auto tile(size_t top, size_t left) const {
    return
        [*this, top, left](size_t row, size_t column) { return (*this)(top + row, left + column); };
  }

  const float* first = nullptr;
  size_t rows = 0, columns = 0;
  float scale = 1;
};

std::vector<float> in_strips(const PaddedMatrix& table, size_t width) {
  std::vector<float> values;
  values.reserve(table.rows * width);
  for (size_t row = 0; row < table.rows; ++row) {
    for (size_t i = 0; i < width; ++i)
      values.push_back(table(row, i / kStrip * kStrip + column_in_strip(i % kStrip / 8, i % 8)));
  }
  return values;
}

class Packer {
 public:
  explicit Packer(const Network& network)
      : network_(network),
        width_(network.shape["width"]),
        units_(network.shape["move_units"]),
        padded_width_(fused_width(network.shape)),
        padded_units_(unit_strips(network.shape) * kStrip) {}

  FusedWeights pack() {
    add_embedding();
    for (int layer = 0; layer < network_.shape["layers"]; ++layer) {
      add_attention(first_of_layer(layer));
      add_feed_forward(first_of_layer(layer));
    }
    add_heads();
    add_value_head();
    std::vector<float> facts = in_strips(matrix(Facts, width_), padded_width_);
    std::fill_n(facts.begin(), padded_width_, 0);
    return {tiles_.values(), std::move(facts), in_strips(matrix(MoveRows, units_), padded_units_),
            relations_};
  }

 private:
  PaddedMatrix matrix(size_t tensor, size_t columns) const {
    const std::vector<float>& values = network_.tensors[tensor];
    return {values.data(), values.size() / columns, columns};
  }
  PaddedMatrix row(size_t tensor) const { return matrix(tensor, network_.tensors[tensor].size()); }

  void add_row(const PaddedMatrix& values, size_t first) {
    tiles_.add_by_lane([&](size_t, size_t member, size_t i) {
      return values(0, first + column_in_strip(member, i));
    });
  }

  // One strip of outputs, for each tile of inputs from `input` up to `end`.
  void add_strip(const PaddedMatrix& weights, size_t output, size_t input, size_t end) {
    for (; input < end; input += 16) {
      tiles_.add_right(weights.tile(output, input));
      tiles_.add_right(weights.tile(output + 16, input));
    }
  }

  // What those inputs add to the tokens.
  void add_to_tokens(const PaddedMatrix& weights, size_t input, size_t end) {
    for (; input < end; input += 16) {
      for (size_t output = 0; output < padded_width_; output += kStrip)
        add_strip(weights, output, input, input + 16);
    }
  }

  void add_dense(const PaddedMatrix& weights, const PaddedMatrix& biases, size_t output) {
    add_row(biases, output);
    add_strip(weights, output, 0, padded_width_);
  }

  void add_embedding() {
    for (size_t first = 0; first < padded_width_; first += kStrip) add_row(row(ValueRow), first);
    for (size_t unit = 0; unit < padded_units_; unit += kStrip) {
      add_row(row(PriorRow), unit);
      add_to_tokens(matrix(OwnMoves, units_).times(kPoolingScale), unit, unit + kStrip);
    }
  }

  void add_attention(size_t layer) {
    const PaddedMatrix qkv = matrix(layer + Qkv, width_);
    const PaddedMatrix biases = matrix(layer + Relations, width_ / kHeadSize);
    for (size_t first = 0; first < width_; first += kHeadSize) {
      for (size_t input = 0; input < padded_width_; input += 16) {
        tiles_.add_right(qkv.part(0, width_).times(kAttentionScale).tile(first, input));
        tiles_.add_right(qkv.part(1, width_).tile(first, input));
        tiles_.add_left(qkv.part(2, width_).tile(first, input));
      }
      add_to_tokens(matrix(layer + Merge, width_), first, first + kHeadSize);
      for (size_t relation = 0; relation < kRelations; ++relation)
        relations_.push_back(biases(relation, first / kHeadSize));
      relations_.push_back(kShutOut);
    }
  }

  void add_feed_forward(size_t layer) {
    for (size_t unit = 0; unit < kExpansion * width_; unit += kStrip) {
      add_dense(matrix(layer + Up, width_), row(layer + UpBiases), unit);
      add_to_tokens(matrix(layer + Down, kExpansion * width_), unit, unit + kStrip);
    }
  }

  void add_heads() {
    for (size_t unit = 0; unit < padded_units_; unit += kStrip) {
      for (size_t role = 0; role < kRoles; ++role)
        add_dense(matrix(Links, width_).part(role, units_), {}, unit);
      for (size_t kind = 0; kind < 2; ++kind) {
        add_dense(matrix(Queries, width_).part(kind, units_),
                  matrix(QueryBiases, units_).part(kind, 1), unit);
      }
      add_dense(matrix(Pooled, width_), row(PooledBiases), unit);
      add_row(row(PriorRow), unit);
    }
  }

  void add_value_head() {
    add_row(row(HeadOutBiases), 0);
    for (size_t hidden = 0; hidden < 2 * padded_units_; hidden += kStrip) {
      add_row(row(HeadHiddenBiases), hidden);
      add_strip(matrix(HeadHidden, units_).times(kPoolingScale), hidden, 0, padded_units_);
      for (const size_t input : {hidden, hidden + 16})
        tiles_.add_right(matrix(HeadOut, 2 * units_).tile(0, input));
    }
  }

  const Network& network_;
  size_t width_, units_, padded_width_, padded_units_;
  warp::TilePacker tiles_;
  std::vector<float> relations_;
};

}  // namespace

size_t fused_width(const Architecture& shape) {
  return warp::padded_width(shape["width"], {kernels::kNarrowest, kernels::kWidest});
}

size_t unit_strips(const Architecture& shape) {
  return (shape["move_units"] + kStrip - 1) / kStrip;
}

FusedWeights fused_weights(const Network& network) { return Packer(network).pack(); }

}  // namespace shahmat::pieces
