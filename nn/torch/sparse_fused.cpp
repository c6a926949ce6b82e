// The sparse network's own autograd functions. They touch only the rows that a position uses.
#include <ATen/ATen.h>
#include <ATen/Parallel.h>
#include <torch/csrc/autograd/custom_function.h>

#include <cmath>

#include "nn/torch/model.h"

namespace shahmat {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

struct Job : torch::CustomClassHolder {
  Job(const InputBatch& input, const RowKernels& row_kernels)
      : batch(input), kernels(row_kernels) {}

  const InputBatch& batch;
  RowKernels kernels;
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
void for_each_position(const InputBatch& batch, int64_t parts, const Work& work) {
  at::parallel_for(0, parts, 1, [&](int64_t first, int64_t last) {
    for (int64_t part = first; part < last; ++part) {
      for (int64_t i = batch.size * part / parts; i < batch.size * (part + 1) / parts; ++i)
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
    const InputBatch& batch = job->batch;
    const int64_t width = rows.size(1);
    const Matrix table(rows);
    const Matrix scalars(values);
    const Matrix hidden(at::empty({batch.size, width}));
    const Matrix direct(at::empty({batch.size, 1}));
    for_each_position(batch, at::get_num_threads(), [&](int64_t /*part*/, int64_t i) {
      float* units = hidden[i];
      job->kernels.sum_rows(table[0], width, batch.input_rows[i], units);
      for (int64_t u = 0; u < width; ++u) {
        const float clipped = std::min(std::max(units[u], 0.0F), 1.0F);
        units[u] = clipped * clipped;
      }
      float sum = 0;
      for (const uint16_t row : batch.input_rows[i]) sum += scalars[0][row];
      *direct[i] = sum;
    });
    save_job(context, job);
    context->save_for_backward({rows, values, hidden.tensor()});
    return {hidden.tensor(), direct.tensor()};
  }

  static variable_list backward(AutogradContext* context, variable_list gradients) {
    const JobPointer job = saved_job(context);
    const InputBatch& batch = job->batch;
    const variable_list saved = context->get_saved_variables();
    const int64_t width = saved[0].size(1);
    const int64_t parts = at::get_num_threads();
    const Matrix hidden(saved[2]);
    const Matrix d_hidden(gradients[0]);
    const Matrix d_direct(gradients[1]);
    const Matrix d_rows = partial_gradients(parts, saved[0]);
    const Matrix d_values = partial_gradients(parts, saved[1]);
    for_each_position(batch, parts, [&](int64_t part, int64_t i) {
      alignas(64) std::array<float, sparse::kMaxWidth> d_sum;
      const float* units = hidden[i];
      const float* d_units = d_hidden[i];
      for (int64_t u = 0; u < width; ++u)
        d_sum[u] = (units[u] < 1 ? 2.0F : 0.0F) * std::sqrt(units[u]) * d_units[u];
      job->kernels.add_to_rows(d_rows[part], width, batch.input_rows[i], d_sum.data());
      const float d_value = *d_direct[i];
      for (const uint16_t row : batch.input_rows[i]) d_values[part][row] += d_value;
    });
    return {total(d_rows, saved[0]), total(d_values, saved[1]), {}};
  }
};

// (hidden units, output rows, move classes) -> (logits of the legal moves, heads and context)
struct OutputLayer : torch::autograd::Function<OutputLayer> {
  static variable_list forward(AutogradContext* context, const at::Tensor& units,
                               const at::Tensor& rows, const at::Tensor& classes,
                               const JobPointer& job) {
    const InputBatch& batch = job->batch;
    const int64_t width = rows.size(1);
    const Matrix hidden(units);
    const Matrix table(rows);
    const Matrix scalars(classes);
    const Matrix policy(at::full({batch.size, batch.most_moves}, kNoMoveLogit));
    const Matrix heads(at::empty({batch.size, sparse::kPositionOutputs}));
    for_each_position(batch, at::get_num_threads(), [&](int64_t /*part*/, int64_t i) {
      std::array<float, sparse::kMaxOutputs> dots;
      const auto moves = batch.move_features[i];
      const size_t first_destination = batch.output_rows[i].size() - moves.size();
      job->kernels.dot_rows(table[0], width, batch.output_rows[i], hidden[i], dots.data());
      std::copy_n(dots.begin(), sparse::kPositionOutputs, heads[i]);
      for (size_t m = 0; m < moves.size(); ++m) {
        policy[i][m] =
            sparse::move_logit(moves[m], dots[first_destination + m], dots.data(), scalars[0]);
      }
    });
    save_job(context, job);
    context->save_for_backward({units, rows, classes});
    return {policy.tensor(), heads.tensor()};
  }

  static variable_list backward(AutogradContext* context, variable_list gradients) {
    const JobPointer job = saved_job(context);
    const InputBatch& batch = job->batch;
    const variable_list saved = context->get_saved_variables();
    const int64_t width = saved[1].size(1);
    const int64_t parts = at::get_num_threads();
    const Matrix hidden(saved[0]);
    const Matrix table(saved[1]);
    const Matrix d_policy(gradients[0]);
    const Matrix d_heads(gradients[1]);
    const Matrix d_hidden(at::empty({batch.size, width}));
    const Matrix d_rows = partial_gradients(parts, saved[1]);
    const Matrix d_classes = partial_gradients(parts, saved[2]);
    for_each_position(batch, parts, [&](int64_t part, int64_t i) {
      std::array<float, sparse::kMaxOutputs> d_dots;
      const auto moves = batch.move_features[i];
      const auto rows = batch.output_rows[i];
      const size_t first_destination = rows.size() - moves.size();
      std::fill_n(d_dots.begin(), first_destination, 0.0F);
      std::copy_n(d_heads[i], sparse::kPositionOutputs, d_dots.begin());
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
    return {d_hidden.tensor(), total(d_rows, saved[1]), total(d_classes, saved[2]), {}};
  }
};

// (context, move rows, move outputs) -> (what each move adds to its logit, its worth)
struct MoveLayer : torch::autograd::Function<MoveLayer> {
  static variable_list forward(AutogradContext* context, const at::Tensor& shared,
                               const at::Tensor& rows, const at::Tensor& outputs,
                               const JobPointer& job) {
    const InputBatch& batch = job->batch;
    const Matrix contexts(shared);
    const Matrix table(rows);
    const Matrix weights(outputs);
    const Matrix logits(at::zeros({batch.size, batch.most_moves}));
    const Matrix worths(at::zeros({batch.size, batch.most_moves}));
    for_each_position(batch, at::get_num_threads(), [&](int64_t /*part*/, int64_t i) {
      job->kernels.move_layer({table[0], weights[0], contexts[i], batch.move_features[i]},
                              logits[i], worths[i]);
    });
    save_job(context, job);
    context->save_for_backward({contexts.tensor(), rows, outputs});
    return {logits.tensor(), worths.tensor()};
  }

  static variable_list backward(AutogradContext* context, variable_list gradients) {
    const JobPointer job = saved_job(context);
    const InputBatch& batch = job->batch;
    const variable_list saved = context->get_saved_variables();
    const int64_t parts = at::get_num_threads();
    const Matrix contexts(saved[0]);
    const Matrix table(saved[1]);
    const Matrix weights(saved[2]);
    const Matrix d_logits(gradients[0]);
    const Matrix d_worths(gradients[1]);
    const Matrix d_contexts(at::empty({batch.size, sparse::kMoveUnits}));
    const Matrix d_rows = partial_gradients(parts, saved[1]);
    const Matrix d_weights = partial_gradients(parts, saved[2]);
    for_each_position(batch, parts, [&](int64_t part, int64_t i) {
      job->kernels.move_layer_gradients({table[0], weights[0], contexts[i], batch.move_features[i]},
                                        d_logits[i], d_worths[i],
                                        {d_rows[part], d_weights[part], d_contexts[i]});
    });
    return {d_contexts.tensor(), total(d_rows, saved[1]), total(d_weights, saved[2]), {}};
  }
};

}  // namespace

ModelOutputs sparse_forward_fused(const Tensors& tensors, const InputBatch& batch,
                                  const RowKernels& kernels) {
  const auto job = c10::make_intrusive<Job>(batch, kernels);
  const variable_list first = HiddenLayer::apply(tensors[InputRows], tensors[InputValues], job);
  const variable_list second =
      OutputLayer::apply(first[0], tensors[OutputRows], tensors[MoveClasses], job);
  const auto heads = second[1].split_with_sizes({sparse::kHeadRows, sparse::kMoveUnits}, 1);
  const variable_list third =
      MoveLayer::apply(heads[1], tensors[MoveRows], tensors[MoveOutputs], job);
  return sparse_outputs(tensors, second[0] + third[0], heads[0], first[1], third[1]);
}

}  // namespace shahmat
