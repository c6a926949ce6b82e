#pragma once

#include <span>
#include <vector>

#include "nn/encoding/lc0_planes.h"
#include "nn/families/sparse/inputs/sparse_features.h"
#include "nn/network/network.h"

namespace shahmat {

// A list for each position, stored end to end.
template <typename T>
struct Ragged {
  std::vector<T> items;
  std::vector<size_t> starts{0};

  void add(std::span<const T> list) {
    items.insert(items.end(), list.begin(), list.end());
    starts.push_back(items.size());
  }
  void clear() {
    items.clear();
    starts.resize(1);
  }
  std::span<const T> operator[](size_t index) const {
    return std::span(items).subspan(starts[index], starts[index + 1] - starts[index]);
  }
};

// Positions encoded for one family. Evaluation and training both build their inputs here.
struct InputBatch {
  explicit InputBatch(Family network_family) : family(network_family) {}

  void clear();
  void add(History history, std::span<const Move> moves);
  size_t history_length() const { return family == Family::Resnet ? kHistorySlots : 1; }

  Family family;
  int64_t size = 0;
  int64_t most_moves = 0;

  // Sparse.
  Ragged<uint16_t> input_rows, output_rows;
  Ragged<sparse::MoveFeatures> move_features;

  // Resnet.
  std::vector<PackedPlanes> planes;
  Ragged<uint16_t> policy_outputs;
};

}  // namespace shahmat
