#pragma once

#include <cmath>

#include "nn/families/pieces/pieces_family.h"
#include "nn/kernels/threads.h"

// Attention among a position's tokens, with the biases of their relations, and its gradients. Each
// kernel is for one token in one head. A warp has all the tokens, so it reads the others together.
namespace shahmat::pieces::kernels {

using shahmat::kernels::kPack;
using shahmat::kernels::Pack;

// Positions add to this many copies of the biases' gradient, so as not to queue for one.
constexpr uint32_t kGradientCopies = 16;

// One token's part of one head, in fp32.
struct HeadVector {
  float at[kHeadSize];

  template <typename T>
  SHAHMAT_DEVICE static HeadVector of(const Pack<T>* packs) {
    const Pack<T> own[2]{packs[0], packs[1]};
    HeadVector vector;
    SHAHMAT_UNROLL
    for (uint32_t i = 0; i < kHeadSize; ++i) vector.at[i] = own[i / kPack].values[i % kPack];
    return vector;
  }

  template <typename T>
  SHAHMAT_DEVICE void store(Pack<T>* packs, float factor = 1) const {
    Pack<T> own[2];
    SHAHMAT_UNROLL
    for (uint32_t i = 0; i < kHeadSize; ++i) own[i / kPack].values[i % kPack] = factor * at[i];
    packs[0] = own[0];
    packs[1] = own[1];
  }

  SHAHMAT_DEVICE float dot(const HeadVector& other) const {
    float sum = 0;
    SHAHMAT_UNROLL
    for (uint32_t i = 0; i < kHeadSize; ++i) sum += at[i] * other.at[i];
    return sum;
  }

  SHAHMAT_DEVICE void add(const HeadVector& other, float factor, float own_factor = 1) {
    SHAHMAT_UNROLL
    for (uint32_t i = 0; i < kHeadSize; ++i) at[i] = own_factor * at[i] + factor * other.at[i];
  }
};

// A thread's token, and the way to the others of its position and head.
struct HeadPlace {
  enum Part : uint8_t { Query, Key, Value };

  const PositionRecord& record;
  uint32_t position, head, token, heads;

  SHAHMAT_DEVICE static HeadPlace of(uint32_t index, const PositionRecord* records,
                                     uint32_t heads) {
    const uint32_t position = index / kMaxTokens / heads;
    return {records[position], position, static_cast<uint32_t>(index / kMaxTokens % heads),
            static_cast<uint32_t>(index % kMaxTokens), heads};
  }

  // Padding attends to nothing, and nothing to it.
  SHAHMAT_DEVICE uint32_t others() const { return token < record.tokens ? record.tokens : 0; }
  // In packs, of [token][head] and of [token][part][head].
  SHAHMAT_DEVICE size_t output(uint32_t of) const {
    return 2 * ((position * kMaxTokens + of) * heads + head);
  }
  SHAHMAT_DEVICE size_t input(uint32_t of, Part part) const {
    return 2 * (((position * kMaxTokens + of) * 3 + part) * heads + head);
  }
  SHAHMAT_DEVICE uint32_t bias(uint32_t from, uint32_t to) const {
    return relation_of(record, from, to) * heads + head;
  }
};

template <typename T>
struct Attend {
  const PositionRecord* records;
  const Pack<T>* inputs;
  const float* biases;  // [relation][head]
  uint32_t heads;
  Pack<T>* outputs;
  float* log_sums;  // of each index

  SHAHMAT_DEVICE HeadVector part(const HeadPlace& place, uint32_t of, HeadPlace::Part which) const {
    return HeadVector::of(inputs + place.input(of, which));
  }
  SHAHMAT_DEVICE float score(const HeadVector& query, const HeadVector& key, uint32_t bias) const {
    return kAttentionScale * query.dot(key) + biases[bias];
  }

  SHAHMAT_DEVICE void operator()(uint32_t index) const {
    const auto place = HeadPlace::of(index, records, heads);
    const HeadVector query = part(place, place.token, HeadPlace::Query);
    HeadVector sum{};
    float highest = -INFINITY, total = 0;
    SHAHMAT_UNROLL_BY(2)
    for (uint32_t other = 0; other < place.others(); ++other) {
      const float own =
          score(query, part(place, other, HeadPlace::Key), place.bias(place.token, other));
      const float higher = fmaxf(highest, own);
      const float shrinking = expf(highest - higher), weight = expf(own - higher);
      sum.add(part(place, other, HeadPlace::Value), weight, shrinking);
      total = total * shrinking + weight;
      highest = higher;
    }
    sum.store(outputs + place.output(place.token), place.others() > 0 ? 1 / total : 0);
    log_sums[index] = highest + logf(total);
  }
};

template <typename T>
struct AttentionGradients {
  Attend<T> forward;
  const Pack<T>* d_outputs;
  Pack<T>* d_inputs;
  float* d_biases;  // [copy][relation][head], to be added to
  float* shifts;    // of each index: its output's product with that one's gradient
};

// Of the queries and the biases. It leaves the shifts for the next.
template <typename T>
struct BackToQueries : AttentionGradients<T> {
  SHAHMAT_DEVICE void operator()(uint32_t index) const {
    const Attend<T>& pass = this->forward;
    const auto place = HeadPlace::of(index, pass.records, pass.heads);
    const HeadVector query = pass.part(place, place.token, HeadPlace::Query);
    const auto d_output = HeadVector::of(this->d_outputs + place.output(place.token));
    const float shift = d_output.dot(HeadVector::of(pass.outputs + place.output(place.token)));
    const float log_sum = pass.log_sums[index];
    float* d_own = this->d_biases + place.position % kGradientCopies * kRelations * place.heads;
    HeadVector d_query{};
    for (uint32_t other = 0; other < place.others(); ++other) {
      const HeadVector key = pass.part(place, other, HeadPlace::Key);
      const uint32_t bias = place.bias(place.token, other);
      const float d_score = expf(pass.score(query, key, bias) - log_sum) *
                            (d_output.dot(pass.part(place, other, HeadPlace::Value)) - shift);
      d_query.add(key, d_score);
      shahmat::kernels::add_to(d_own[bias], d_score);
    }
    d_query.store(this->d_inputs + place.input(place.token, HeadPlace::Query), kAttentionScale);
    this->shifts[index] = shift;
  }
};

// Of the keys and the values.
template <typename T>
struct BackToKeys : AttentionGradients<T> {
  SHAHMAT_DEVICE void operator()(uint32_t index) const {
    const Attend<T>& pass = this->forward;
    const auto place = HeadPlace::of(index, pass.records, pass.heads);
    const HeadVector key = pass.part(place, place.token, HeadPlace::Key);
    const HeadVector value = pass.part(place, place.token, HeadPlace::Value);
    const uint32_t first = index - place.token;
    HeadVector d_key{}, d_value{};
    for (uint32_t other = 0; other < place.others(); ++other) {
      const HeadVector query = pass.part(place, other, HeadPlace::Query);
      const auto d_output = HeadVector::of(this->d_outputs + place.output(other));
      const float weight = expf(pass.score(query, key, place.bias(other, place.token)) -
                                pass.log_sums[first + other]);
      d_value.add(d_output, weight);
      d_key.add(query, weight * (d_output.dot(value) - this->shifts[first + other]));
    }
    d_key.store(this->d_inputs + place.input(place.token, HeadPlace::Key), kAttentionScale);
    d_value.store(this->d_inputs + place.input(place.token, HeadPlace::Value));
  }
};

}  // namespace shahmat::pieces::kernels
