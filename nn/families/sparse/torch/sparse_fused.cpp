// The sparse network's own autograd functions. They touch only the rows that a position uses.
#ifndef SHAHMAT_CORE_ONLY
#include <ATen/ATen.h>
#include <ATen/Parallel.h>
#include <torch/csrc/autograd/custom_function.h>

#include <cmath>

#include "nn/families/sparse/cpu/row_kernels.h"
#include "nn/families/sparse/torch/sparse_model.h"

namespace shahmat {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

// A batch's records, addressed without LibTorch's overhead. Another family's may begin with them.
struct Job : torch::CustomClassHolder {
  explicit Job(const InputTensors& inputs)
      : size(inputs.size()),
        most_moves(inputs.most_moves),
        position_records(inputs.positions.narrow(1, 0, sizeof(SparseRows)).contiguous()),
        move_records(inputs.moves.narrow(1, 0, sizeof(sparse::MoveFeatures)).contiguous()),
        positions(static_cast<const SparseRows*>(position_records.data_ptr())),
        moves(static_cast<const sparse::MoveFeatures*>(move_records.data_ptr())),
        starts(inputs.move_starts.const_data_ptr<int32_t>()) {}

  RowKernels::Rows input_rows(int64_t i) const {
    return {positions[i].inputs.data(), positions[i].input_count};
  }
  RowKernels::Rows output_rows(int64_t i) const {
    return {positions[i].outputs.data(), positions[i].output_count};
  }
  std::span<const sparse::MoveFeatures> move_features(int64_t i) const {
    return {moves + starts[i], moves + starts[i + 1]};
  }

  int64_t size, most_moves;
  at::Tensor position_records, move_records;
  const SparseRows* positions;
  const sparse::MoveFeatures* moves;
  const int32_t* starts;
  RowKernels kernels = simd_row_kernels();
};
using JobPointer = c10::intrusive_ptr<Job>;

void save_job(AutogradContext* context, const JobPointer& job) {
  context->saved_data["job"] = c10::IValue::make_capsule(job);
}

JobPointer saved_job(AutogradContext* context) {
  return c10::static_intrusive_pointer_cast<Job>(context->saved_data["job"].toCapsule());
}

// A row-major matrix, or a stack of tables, addressed without LibTorch's overhead.
class Matrix {
 public:
  explicit Matrix(const at::Tensor& tensor)
      : tensor_(tensor.contiguous()),
        data_(tensor_.data_ptr<float>()),
        stride_(tensor_.numel() / tensor_.size(0)) {}

  float* operator[](int64_t row) const { return data_ + row * stride_; }
  const at::Tensor& tensor() const { return tensor_; }

 private:
  at::Tensor tensor_;
  float* data_;
  int64_t stride_;
};

// Calls work(part, position) for the whole batch, in as many parts as LibTorch has threads.
template <typename Work>
void for_each_position(const Job& job, int64_t parts, const Work& work) {
  at::parallel_for(0, parts, 1, [&](int64_t first, int64_t last) {
    for (int64_t part = first; part < last; ++part) {
      for (int64_t i = job.size * part / parts; i < job.size * (part + 1) / parts; ++i)
        work(part, i);
    }
  });
}

// Each part adds into a gradient of its own, so no two threads write to one row.
Matrix partial_gradients(int64_t parts, const at::Tensor& parameter) {
  return Matrix(at::zeros({parts, parameter.numel()}));
}

at::Tensor total(const Matrix& partial, const at::Tensor& parameter) {
  const at::Tensor& parts = partial.tensor();
  return (parts.size(0) == 1 ? parts : parts.sum(0)).view(parameter.sizes());
}

// (input rows, input values) -> (hidden units, direct value)
struct HiddenLayer : torch::autograd::Function<HiddenLayer> {
  static variable_list forward(AutogradContext* context, const at::Tensor& rows,
                               const at::Tensor& values, const JobPointer& job) {
    const int64_t width = rows.size(1);
    const Matrix table(rows);
    const Matrix scalars(values);
    const Matrix hidden(at::empty({job->size, width}));
    const Matrix direct(at::empty({job->size, 1}));
    for_each_position(*job, at::get_num_threads(), [&](int64_t /*part*/, int64_t i) {
      float* units = hidden[i];
      job->kernels.sum_rows(table[0], width, job->input_rows(i), units);
      for (int64_t u = 0; u < width; ++u) {
        const float clipped = std::min(std::max(units[u], 0.0F), 1.0F);
        units[u] = clipped * clipped;
      }
      float sum = 0;
      for (const uint16_t row : job->input_rows(i)) sum += scalars[0][row];
      *direct[i] = sum;
    });
    save_job(context, job);
    context->save_for_backward({rows, values, hidden.tensor()});
    return {hidden.tensor(), direct.tensor()};
  }

  static variable_list backward(AutogradContext* context, variable_list gradients) {
    const JobPointer job = saved_job(context);
    const variable_list saved = context->get_saved_variables();
    const int64_t width = saved[0].size(1);
    const int64_t parts = at::get_num_threads();
    const Matrix hidden(saved[2]);
    const Matrix d_hidden(gradients[0]);
    const Matrix d_direct(gradients[1]);
    const Matrix d_rows = partial_gradients(parts, saved[0]);
    const Matrix d_values = partial_gradients(parts, saved[1]);
    for_each_position(*job, parts, [&](int64_t part, int64_t i) {
      alignas(64) std::array<float, sparse::kMaxWidth> d_sum;
      const float* units = hidden[i];
      const float* d_units = d_hidden[i];
      for (int64_t u = 0; u < width; ++u)
        d_sum[u] = (units[u] < 1 ? 2.0F : 0.0F) * std::sqrt(units[u]) * d_units[u];
      job->kernels.add_to_rows(d_rows[part], width, job->input_rows(i), d_sum.data());
      const float d_value = *d_direct[i];
      for (const uint16_t row : job->input_rows(i)) d_values[part][row] += d_value;
    });
    return {total(d_rows, saved[0]), total(d_values, saved[1]), {}};
  }
};

// (hidden units, the later layers' weights) -> (the moves' logits, their worths, heads and context)
struct OutputLayers : torch::autograd::Function<OutputLayers> {
  static variable_list forward(AutogradContext* context, const at::Tensor& units,
                               const at::Tensor& rows, const at::Tensor& classes,
                               const at::Tensor& move_rows, const at::Tensor& move_outputs,
                               const JobPointer& job) {
    const int64_t width = rows.size(1);
    const Matrix hidden(units), table(rows), scalars(classes), move_table(move_rows),
        move_weights(move_outputs);
    const Matrix policy(at::full({job->size, job->most_moves}, kNoMoveLogit));
    const Matrix worths(at::zeros({job->size, job->most_moves}));
    const Matrix heads(at::empty({job->size, sparse::kPositionOutputs}));
    for_each_position(*job, at::get_num_threads(), [&](int64_t /*part*/, int64_t i) {
      std::array<float, sparse::kMaxOutputs> dots;
      const auto moves = job->move_features(i);
      const size_t first_destination = job->output_rows(i).size() - moves.size();
      job->kernels.dot_rows(table[0], width, job->output_rows(i), hidden[i], dots.data());
      std::copy_n(dots.begin(), sparse::kPositionOutputs, heads[i]);
      job->kernels.move_layer({move_table[0], move_weights[0], &dots[sparse::kHeadRows], moves},
                              policy[i], worths[i]);
      for (size_t m = 0; m < moves.size(); ++m) {
        policy[i][m] +=
            sparse::move_logit(moves[m], dots[first_destination + m], dots.data(), scalars[0]);
      }
    });
    save_job(context, job);
    context->save_for_backward({units, rows, classes, move_rows, move_outputs, heads.tensor()});
    return {policy.tensor(), worths.tensor(), heads.tensor()};
  }

  static variable_list backward(AutogradContext* context, variable_list gradients) {
    const JobPointer job = saved_job(context);
    const variable_list saved = context->get_saved_variables();
    const int64_t width = saved[1].size(1);
    const int64_t parts = at::get_num_threads();
    const Matrix hidden(saved[0]), table(saved[1]), move_table(saved[3]), move_weights(saved[4]),
        heads(saved[5]);
    const Matrix d_policy(gradients[0]), d_worths(gradients[1]), d_heads(gradients[2]);
    const Matrix d_hidden(at::empty({job->size, width}));
    const Matrix d_rows = partial_gradients(parts, saved[1]);
    const Matrix d_classes = partial_gradients(parts, saved[2]);
    const Matrix d_move_rows = partial_gradients(parts, saved[3]);
    const Matrix d_move_weights = partial_gradients(parts, saved[4]);
    for_each_position(*job, parts, [&](int64_t part, int64_t i) {
      std::array<float, sparse::kMaxOutputs> d_dots;
      const auto moves = job->move_features(i);
      const auto rows = job->output_rows(i);
      const size_t first_destination = rows.size() - moves.size();
      std::fill_n(d_dots.begin(), first_destination, 0.0F);
      std::copy_n(d_heads[i], sparse::kHeadRows, d_dots.begin());
      job->kernels.move_layer_gradients(
          {move_table[0], move_weights[0], heads[i] + sparse::kHeadRows, moves}, d_policy[i],
          d_worths[i], {d_move_rows[part], d_move_weights[part], &d_dots[sparse::kHeadRows]});
      for (size_t m = 0; m < moves.size(); ++m) {
        const float d_logit = d_policy[i][m];
        d_dots[first_destination + m] = d_logit;
        d_dots[moves[m].origin] += d_logit;
        for (size_t c = 0; c < sparse::kScalarsPerMove; ++c)
          d_classes[part][moves[m].classes[c]] += d_logit;
      }
      job->kernels.mix_rows(table[0], width, rows, d_dots.data(), d_hidden[i]);
      job->kernels.spread_to_rows(d_rows[part], width, rows, d_dots.data(), hidden[i]);
    });
    return {d_hidden.tensor(),
            total(d_rows, saved[1]),
            total(d_classes, saved[2]),
            total(d_move_rows, saved[3]),
            total(d_move_weights, saved[4]),
            {}};
  }
};

}  // namespace

Heads sparse_forward_fused(const Tensors& tensors, const InputTensors& inputs, Pass /*pass*/) {
  const auto job = c10::make_intrusive<Job>(inputs);
  const variable_list first = HiddenLayer::apply(tensors[InputRows], tensors[InputValues], job);
  const variable_list second =
      OutputLayers::apply(first[0], tensors[OutputRows], tensors[MoveClasses], tensors[MoveRows],
                          tensors[MoveOutputs], job);
  return sparse_outputs(tensors, second[0], second[2].slice(1, 0, sparse::kHeadRows), first[1],
                        second[1]);
}

}  // namespace shahmat
#endif
