#include "nn/families/pieces/cpu/piece_layer.h"

#include <utility>

namespace shahmat::pieces {
namespace {

float* room_for(size_t size, AlignedVector<float>& buffer) {
  if (buffer.size() < size) buffer.resize(size);
  return buffer.data();
}

// Calls visit(place among a position's shares, place in the table of relations).
template <typename Visit>
void for_each_share(const uint16_t* relations, size_t tokens, size_t heads, const Visit& visit) {
  const size_t room = in_whole_panels(tokens);
  for (size_t head = 0; head < heads; ++head) {
    for (size_t i = 0; i < tokens; ++i) {
      for (size_t j = 0; j < tokens; ++j)
        visit((head * tokens + i) * room + j, relations[i * tokens + j] * heads + head);
    }
  }
}

}  // namespace

void Group::add(const PositionRecord& record) {
  counts.push_back(record.tokens);
  tokens += record.tokens;
  add_relations(record, relations);
}

void Group::clear() {
  counts.clear();
  tokens = 0;
  relations.clear();
}

LayerWeights::LayerWeights(const LayerTensors<const float>& given, size_t width, bool in_integers)
    : tensors(given),
      qkv({given[Qkv], 3 * width * width}, 3 * width, in_integers),
      merge({given[Merge], width * width}, width, in_integers),
      up({given[Up], kExpansion * width * width}, kExpansion * width, in_integers),
      down({given[Down], kExpansion * width * width}, width, in_integers) {}

LayerPasses::LayerPasses(size_t width)
    : width_(width), heads_(width / kHeadSize), attention_(heads_, kHeadSize, kAttentionScale) {}

LayerPasses::TracePlaces LayerPasses::places_in_trace(const Group& group) const {
  size_t end = 0;
  const auto take = [&](size_t size) { return std::exchange(end, end + in_whole_panels(size)); };
  size_t shares = 0;
  for (const size_t count : group.counts) shares += attention_.shares_for(count);
  const size_t all = group.tokens * width_;
  return {take(all), take(group.tokens), take(3 * all),          take(shares), take(all),
          take(all), take(group.tokens), take(kExpansion * all), end};
}

void LayerPasses::add_product(const PackedMatrix& matrix, Rows rows, float* tokens) {
  float* sums = room_for(rows.count * width_, narrow_);
  dense_.multiply(matrix, rows, sums, width_, scratch_);
  dense_.add_scaled(sums, 1, rows.count * width_, tokens);
}

void LayerPasses::forward(const LayerWeights& weights, const Group& group, float* tokens,
                          float* trace) {
  const TracePlaces at = places_in_trace(group);
  const auto rows = [&](const float* first, size_t widths = 1) {
    return Rows{first, widths * width_, group.tokens};
  };
  const DenseKernels::Norm norm{width_, kNormEpsilon};
  dense_.normalise(norm, rows(tokens), trace + at.normal1, trace + at.scales1);
  dense_.multiply(weights.qkv, rows(trace + at.normal1), trace + at.qkv, 3 * width_, scratch_);
  const uint16_t* relations = group.relations.data();
  const float* biases = weights.tensors[Relations];
  float* shares = trace + at.shares;
  size_t first = 0;
  for (const size_t count : group.counts) {
    std::fill_n(shares, attention_.shares_for(count), 0.0F);
    for_each_share(relations, count, heads_,
                   [&](size_t share, size_t bias) { shares[share] = biases[bias]; });
    attention_.apply({trace + at.qkv + 3 * first * width_, 3 * width_, count}, shares,
                     trace + at.attended + first * width_);
    relations += count * count;
    shares += attention_.shares_for(count);
    first += count;
  }
  add_product(weights.merge, rows(trace + at.attended), tokens);

  dense_.normalise(norm, rows(tokens), trace + at.normal2, trace + at.scales2);
  dense_.multiply(weights.up, rows(trace + at.normal2), trace + at.hidden, kExpansion * width_,
                  scratch_);
  dense_.activate(Activation::Relu, weights.tensors[UpBiases], kExpansion * width_, group.tokens,
                  trace + at.hidden);
  add_product(weights.down, rows(trace + at.hidden, kExpansion), tokens);
}

void LayerPasses::through_matrix(const float* matrix, Rows inputs, Rows d_outputs, float* d_matrix,
                                 float* d_inputs) const {
  dense_.product({d_outputs.first, d_outputs.stride, 1, d_outputs.stride}, inputs, inputs.stride,
                 d_matrix, inputs.stride, true);
  dense_.product({d_outputs.first, d_outputs.count, d_outputs.stride, 1},
                 {matrix, inputs.stride, d_outputs.stride}, inputs.stride, d_inputs, inputs.stride,
                 false);
}

void LayerPasses::through_attention(Rows qkv, const float* shares, const uint16_t* relations,
                                    const float* d_attended, float* d_qkv, float* d_relations) {
  const auto [first, stride, count] = qkv;
  const size_t room = in_whole_panels(count);
  const float* values = attention_.transposed({first + 2 * width_, stride, count}, kAttentionScale);
  // Of the products of queries and keys, before they are scaled.
  float* d_shares = room_for(attention_.shares_for(count), d_shares_);
  for (size_t head = 0; head < heads_; ++head) {
    const size_t at = head * kHeadSize;
    const float* own = shares + head * count * room;
    float* d_own = d_shares + head * count * room;
    dense_.product({d_attended + at, count, width_, 1}, {values + at * room, room, kHeadSize}, room,
                   d_own, room, false);
    kernels_.through_softmax(own, count, count, d_own);
    dense_.product({d_own, count, room, 1}, {first + width_ + at, stride, count}, kHeadSize,
                   d_qkv + at, stride, false);
    dense_.product({d_own, count, 1, room}, {first + at, stride, count}, kHeadSize,
                   d_qkv + width_ + at, stride, false);
    dense_.product({own, count, 1, room}, {d_attended + at, width_, count}, kHeadSize,
                   d_qkv + 2 * width_ + at, stride, false);
  }
  for_each_share(relations, count, heads_, [&](size_t share, size_t bias) {
    d_relations[bias] += d_shares[share] / kAttentionScale;
  });
}

void LayerPasses::backward(const LayerTensors<const float>& weights, const Group& group,
                           float* d_tokens, const float* trace,
                           const LayerTensors<float>& d_weights) {
  const TracePlaces at = places_in_trace(group);
  const auto rows = [&](const float* first, size_t widths = 1) {
    return Rows{first, widths * width_, group.tokens};
  };
  float* narrow = room_for(group.tokens * width_, narrow_);
  float* wide = room_for(group.tokens * 3 * width_, wide_);
  through_matrix(weights[Down], rows(trace + at.hidden, kExpansion), rows(d_tokens),
                 d_weights[Down], wide);
  kernels_.through_relu(trace + at.hidden, kExpansion * width_, group.tokens, wide,
                        d_weights[UpBiases]);
  through_matrix(weights[Up], rows(trace + at.normal2), rows(wide, kExpansion), d_weights[Up],
                 narrow);
  kernels_.through_norm(trace + at.normal2, trace + at.scales2, width_, group.tokens, narrow,
                        d_tokens);

  through_matrix(weights[Merge], rows(trace + at.attended), rows(d_tokens), d_weights[Merge],
                 narrow);
  const uint16_t* relations = group.relations.data();
  const float* shares = trace + at.shares;
  size_t first = 0;
  for (const size_t count : group.counts) {
    through_attention({trace + at.qkv + 3 * first * width_, 3 * width_, count}, shares, relations,
                      narrow + first * width_, wide + 3 * first * width_, d_weights[Relations]);
    relations += count * count;
    shares += attention_.shares_for(count);
    first += count;
  }
  through_matrix(weights[Qkv], rows(trace + at.normal1), rows(wide, 3), d_weights[Qkv], narrow);
  kernels_.through_norm(trace + at.normal1, trace + at.scales1, width_, group.tokens, narrow,
                        d_tokens);
}

}  // namespace shahmat::pieces
