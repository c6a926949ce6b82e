// The sparse network on the CPU, without autograd. It touches only the rows that a position has.
#ifndef SHAHMAT_CORE_ONLY
#include <ATen/ATen.h>
#include <ATen/Parallel.h>

#include <numeric>

#include "base/aligned.h"
#include "nn/families/sparse/cpu/float_passes.h"
#include "nn/families/sparse/torch/sparse_model.h"

namespace shahmat {
namespace {

// So many positions' traces fit the cache.
constexpr size_t kChunk = 1024;
constexpr std::array kSmallTensors{InputValues, HeadBiases,  MoveClasses,
                                   MoveRows,    MoveOutputs, ChoiceWeight};

sparse::FloatTables tables_of(const Tensors& tensors) {
  sparse::FloatTables tables{static_cast<size_t>(tensors[InputRows].size(1)), {}};
  for (size_t i = 0; i < tables.tensors.size(); ++i)
    tables.tensors[i] = tensors[i].data_ptr<float>();
  return tables;
}

// Calls work(part) for as many parts as LibTorch has threads.
template <typename Work>
void in_parts(size_t parts, const Work& work) {
  at::parallel_for(0, static_cast<int64_t>(parts), 1, [&](int64_t first, int64_t last) {
    for (int64_t part = first; part < last; ++part) work(static_cast<size_t>(part));
  });
}

// The uses of a table's rows, sorted by row. A row's gradient is then a sum that stays in registers
// and is written once, where adding each position's share would load and store the row each time.
class RowIndex {
 public:
  // rows_of(position) is a span. If there are `factors`, each position has kMaxOutputs.
  template <typename RowsOf>
  void build(size_t rows, size_t positions, const RowsOf& rows_of, const float* factors) {
    // Each row's count is kept two places on, so that filling it in leaves its start in place.
    starts_.assign(rows + 2, 0);
    for (size_t position = 0; position < positions; ++position) {
      for (const size_t row : rows_of(position)) ++starts_[row + 2];
    }
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    positions_.resize(starts_.back());
    factors_.resize(factors != nullptr ? starts_.back() : 0);
    for (size_t position = 0; position < positions; ++position) {
      const float* factor = factors != nullptr ? factors + position * sparse::kMaxOutputs : nullptr;
      for (const size_t row : rows_of(position)) {
        const uint32_t use = starts_[row + 1]++;
        positions_[use] = static_cast<uint16_t>(position);
        if (factor != nullptr) factors_[use] = *factor++;
      }
    }
    starts_.pop_back();
  }

  sparse::RowUses uses() const {
    return {starts_.data(), positions_.data(), factors_.empty() ? nullptr : factors_.data()};
  }

  // Parts have about as many uses each.
  sparse::RowRange rows_of_part(size_t part, size_t parts) const {
    const auto first_of = [&](size_t of) -> size_t {
      if (of == parts) return starts_.size() - 1;
      return std::ranges::lower_bound(starts_, starts_.back() * of / parts) - starts_.begin();
    };
    return {first_of(part), first_of(part + 1)};
  }

 private:
  std::vector<uint32_t> starts_;
  std::vector<uint16_t> positions_;
  std::vector<float> factors_;
};

class SparseGradient final : public DirectGradient {
 public:
  explicit SparseGradient(size_t width)
      : hidden_(sparse::Strips::floats_for(kChunk, width)),
        d_sums_(sparse::Strips::floats_for(kChunk, width)),
        d_dots_(kChunk * sparse::kMaxOutputs) {}

  LossSums write(const Lesson& lesson, const Tensors& weights, const Tensors& gradient,
                 bool adds) override {
    share_out(gradient, adds);
    LossSums losses;
    const auto size = static_cast<size_t>(lesson.inputs.size);
    for (size_t first = 0; first < size; first += kChunk) {
      const size_t count = std::min(kChunk, size - first);
      losses += pass_over(lesson, first, count, tables_of(weights));
      index_rows(lesson.inputs, first, count);
      gather(tables_of(gradient), adds || first > 0);
    }
    for (const Tensors& own : std::span(shares_).subspan(1)) {
      for (const SparseTensor tensor : kSmallTensors) gradient[tensor].add_(own[tensor]);
    }
    return losses;
  }

 private:
  sparse::Traces traces() {
    return {{hidden_.data(), kChunk}, {d_sums_.data(), kChunk}, d_dots_.data()};
  }

  // Each thread but the first adds to small tensors of its own.
  void share_out(const Tensors& gradient, bool adds) {
    shares_.assign(at::get_num_threads(), gradient);
    for (const SparseTensor tensor : kSmallTensors) {
      if (!adds) gradient[tensor].zero_();
      for (Tensors& own : std::span(shares_).subspan(1))
        own[tensor] = at::zeros_like(gradient[tensor]);
    }
  }

  LossSums pass_over(const Lesson& lesson, size_t first, size_t count,
                     const sparse::FloatTables& weights) {
    const size_t parts = shares_.size();
    std::vector<LossSums> of_parts(parts);
    in_parts(parts, [&](size_t part) {
      const sparse::FloatTables gradient = tables_of(shares_[part]);
      LossSums losses;
      for (size_t place = count * part / parts; place < count * (part + 1) / parts; ++place)
        losses += passes_.learn(weights, lesson, first + place, gradient, traces(), place);
      of_parts[part] = losses;
    });
    LossSums total;
    for (const LossSums& losses : of_parts) total += losses;
    return total;
  }

  void index_rows(const InputBatch& inputs, size_t first, size_t count) {
    const SparseRows* rows = &sparse::position_in(inputs, first).rows;
    const auto inputs_of = [=](size_t i) {
      return std::span(rows[i].inputs.data(), rows[i].input_count);
    };
    const auto outputs_of = [=](size_t i) {
      return std::span(rows[i].outputs.data(), rows[i].output_count);
    };
    in_parts(2, [&](size_t part) {
      if (part == 0) inputs_.build(sparse::kInputRows, count, inputs_of, nullptr);
      if (part == 1) outputs_.build(sparse::kOutputRows, count, outputs_of, d_dots_.data());
    });
  }

  void gather(const sparse::FloatTables& gradient, bool adds) {
    const size_t parts = shares_.size();
    in_parts(parts, [&](size_t part) {
      passes_.gather(inputs_.uses(), inputs_.rows_of_part(part, parts), traces().d_sums,
                     gradient.width, adds, gradient[InputRows]);
      passes_.gather(outputs_.uses(), outputs_.rows_of_part(part, parts), traces().hidden,
                     gradient.width, adds, gradient[OutputRows]);
    });
  }

  sparse::FloatPasses passes_ = sparse::simd_float_passes();
  AlignedVector<float> hidden_, d_sums_, d_dots_;
  RowIndex inputs_, outputs_;
  std::vector<Tensors> shares_;  // of the gradient, for each thread
};

}  // namespace

std::unique_ptr<DirectGradient> sparse_gradient(const Architecture& shape) {
  return std::make_unique<SparseGradient>(shape["width"]);
}

Heads sparse_evaluate_fused(const Tensors& tensors, const InputTensors& inputs) {
  // Another family's records may begin with these.
  const at::Tensor position_records =
      inputs.positions.narrow(1, 0, sizeof(SparseRows)).contiguous();
  const at::Tensor move_records =
      inputs.moves.narrow(1, 0, sizeof(sparse::MoveFeatures)).contiguous();
  const auto* rows = static_cast<const SparseRows*>(position_records.data_ptr());
  const auto* moves = static_cast<const sparse::MoveFeatures*>(move_records.data_ptr());
  const auto* starts = inputs.move_starts.const_data_ptr<int32_t>();
  const at::Tensor policy = at::full({inputs.size(), inputs.most_moves}, kNoMoveLogit);
  const at::Tensor heads = at::empty({inputs.size(), sparse::kHeadRows});
  auto* const all_logits = policy.data_ptr<float>();
  auto* const all_heads = heads.data_ptr<float>();
  const sparse::FloatTables weights = tables_of(tensors);
  const auto forward = sparse::simd_float_passes().forward;
  at::parallel_for(0, inputs.size(), 1, [&](int64_t first, int64_t last) {
    sparse::Activations out;
    for (int64_t i = first; i < last; ++i) {
      forward(weights, {rows[i], {moves + starts[i], moves + starts[i + 1]}}, out);
      std::copy_n(out.logits.begin(), starts[i + 1] - starts[i],
                  all_logits + i * inputs.most_moves);
      std::ranges::copy(out.heads, all_heads + i * sparse::kHeadRows);
    }
  });
  return {{kPolicyHead, policy},
          {kWdlHead, heads.narrow(1, 0, 3)},
          {kMovesLeftHead, heads.select(1, 3)}};
}

}  // namespace shahmat
#endif
