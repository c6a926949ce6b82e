#include "nn/families/pieces/cpu/pieces_evaluator.h"

#include <cmath>
#include <numeric>

#include "nn/families/pieces/cpu/piece_layer.h"
#include "nn/families/sparse/cpu/sparse_evaluator.h"

namespace shahmat {
namespace pieces {
namespace {

// Positions that go through a layer together, if it is given several. It does not ask for them,
// since one has rows enough for the kernels, and a search plays better with one leaf at a time.
constexpr size_t kGroup = 2;

struct Weights {
  Weights(const Network& network, bool in_integers)
      : width(network.shape["width"]),
        units(network.shape["move_units"]),
        own_moves(network.tensors[OwnMoves], width, in_integers),
        links(network.tensors[Links], kRoles * units, in_integers),
        queries(network.tensors[Queries], 2 * units, in_integers),
        pooled(network.tensors[Pooled], units, in_integers),
        head_hidden(network.tensors[HeadHidden], 2 * units, in_integers) {
    for (size_t i = 0; i < first_of_layer(network.shape["layers"]); ++i)
      tensors.emplace_back(network.tensors[i].begin(), network.tensors[i].end());
    for (int layer = 0; layer < network.shape["layers"]; ++layer) {
      LayerTensors<const float> own;
      for (size_t i = 0; i < own.size(); ++i) own[i] = (*this)[first_of_layer(layer) + i];
      layers.emplace_back(own, width, in_integers);
    }
    if (const auto part = sparse_part(network)) sparse = sparse_evaluators(*part);
  }

  const float* operator[](size_t tensor) const { return tensors[tensor].data(); }

  size_t width, units;
  PackedMatrix own_moves, links, queries, pooled, head_hidden;
  std::vector<AlignedVector<float>> tensors;
  std::vector<LayerWeights> layers;
  EvaluatorFactory sparse;
};

class PiecesEvaluator final : public Evaluator {
 public:
  explicit PiecesEvaluator(std::shared_ptr<const Weights> weights)
      : weights_(std::move(weights)),
        sparse_(weights_->sparse ? weights_->sparse() : nullptr),
        width_(weights_->width),
        units_(weights_->units),
        passes_(width_) {}

  SearchAdvice advice() const override { return pieces_family().advice; }
  int clock_step() const override { return sparse::kClockStep; }

  void submit(std::span<Leaf* const> leaves) override {
    for (; !leaves.empty(); leaves = leaves.subspan(group_.counts.size())) {
      const auto own = leaves.first(std::min(kGroup, leaves.size()));
      if (sparse_) sparse_->submit(own);
      group_.clear();
      tokens_.clear();
      for (size_t i = 0; i < own.size(); ++i) embed(*own[i], members_[i]);
      trace_.resize(std::max(trace_.size(), passes_.trace_size(group_)));
      for (const LayerWeights& layer : weights_->layers)
        passes_.forward(layer, group_, tokens_.data(), trace_.data());
      dense_.normalise({width_, kNormEpsilon}, {tokens_.data(), width_, group_.tokens},
                       tokens_.data(), nullptr);
      for (size_t i = 0; i < own.size(); ++i) finish(members_[i], *own[i]);
    }
  }

 private:
  using Buffer = AlignedVector<float>;

  struct Member {
    PositionRecord record{};
    std::array<MoveRecord, kMaxMoves> moves{};
    size_t first_token = 0;
    Buffer units;  // of its moves
  };

  // The rows that `of` gives for each number below `count`.
  RowChoice chosen(size_t count, int32_t none, const auto& of) {
    constexpr size_t kEach = std::tuple_size_v<std::remove_cvref_t<decltype(of(0))>>;
    rows_.resize(std::max(rows_.size(), count * kEach));
    for (size_t i = 0; i < count; ++i) std::ranges::copy(of(i), &rows_[i * kEach]);
    return {rows_.data(), count, kEach, none};
  }

  float* multiplied(const PackedMatrix& matrix, const float* inputs, size_t count,
                    Buffer& outputs) {
    outputs.resize(std::max(outputs.size(), count * matrix.outputs));
    dense_.multiply(matrix, {inputs, matrix.inputs, count}, outputs.data(), matrix.outputs,
                    scratch_);
    return outputs.data();
  }

  void embed_moves(const Leaf& leaf, Member& member) {
    const auto rows_of = [&](size_t i) {
      std::array<uint16_t, kRowsOfAMove> rows;
      *std::ranges::copy(member.moves[i].sparse.classes, rows.begin()).out =
          member.moves[i].destination;
      return rows;
    };
    member.units.assign(leaf.moves.size() * units_, 0);
    kernels_.gather((*weights_)[MoveRows], units_, chosen(leaf.moves.size(), -1, rows_of),
                    member.units.data());
    for (size_t i = 0; sparse_ && i < leaf.moves.size(); ++i)
      dense_.add_scaled((*weights_)[PriorRow], std::sqrt(leaf.priors[i]), units_,
                        &member.units[i * units_]);
  }

  void embed(const Leaf& leaf, Member& member) {
    const Weights& weights = *weights_;
    const PositionRecord& record = member.record;
    encode(leaf.position(), leaf.moves, member.record, member.moves.data());
    embed_moves(leaf, member);
    member.first_token = group_.tokens;
    group_.add(record);
    tokens_.resize(group_.tokens * width_);
    float* tokens = &tokens_[member.first_token * width_];

    first_.assign(width_, 0);
    kernels_.gather(weights[Facts], width_, chosen(1, 0, [&](size_t) { return record.context; }),
                    first_.data());
    if (sparse_) dense_.add_scaled(weights[ValueRow], leaf.wdl.value(), width_, first_.data());
    for (size_t i = 0; i < record.tokens; ++i)
      std::copy_n(first_.data(), width_, tokens + i * width_);
    kernels_.gather(weights[Facts], width_,
                    chosen(record.tokens, 0, [&](size_t i) { return record.facts[i]; }), tokens);

    first_ = member.units;
    dense_.activate(Activation::Relu, nullptr, units_, leaf.moves.size(), first_.data());
    second_.assign(record.tokens * units_, 0);
    const auto mover_of = [&](size_t i) { return std::array{member.moves[i].links[0] / kRoles}; };
    kernels_.scatter(first_.data(), units_, chosen(leaf.moves.size(), -1, mover_of),
                     second_.data());
    dense_.add_scaled(multiplied(weights.own_moves, second_.data(), record.tokens, first_),
                      kPoolingScale, record.tokens * width_, tokens);
  }

  // Sets the priors, and returns the mean of the moves' worths under them.
  float finish_moves(Member& member, const float* tokens, Leaf& leaf) {
    const Weights& weights = *weights_;
    const size_t moves = leaf.moves.size();
    const float* links = multiplied(weights.links, tokens, member.record.tokens, first_);
    kernels_.gather(links, units_,
                    chosen(moves, 0, [&](size_t i) { return member.moves[i].links; }),
                    member.units.data());
    dense_.activate(Activation::Relu, nullptr, units_, moves, member.units.data());
    float* queries = multiplied(weights.queries, tokens, member.record.tokens, first_);
    dense_.activate(Activation::Identity, weights[QueryBiases], 2 * units_, member.record.tokens,
                    queries);
    std::array<float, kMaxMoves> worths;
    for (size_t i = 0; i < moves; ++i) {
      const Rows units{&member.units[i * units_], 0, 1};
      const float* own = queries + member.moves[i].links[0] / kRoles * 2 * units_;
      leaf.priors[i] = (sparse_ ? std::log(leaf.priors[i]) : 0) + dense_.dot(units, units_, own);
      worths[i] = dense_.dot(units, units_, own + units_);
    }
    dense_.softmax(leaf.priors.data(), moves, 1);
    return std::inner_product(worths.begin(), worths.begin() + moves, leaf.priors.begin(), 0.0F);
  }

  void finish(Member& member, Leaf& leaf) {
    const Weights& weights = *weights_;
    const size_t count = member.record.tokens;
    const float* tokens = &tokens_[member.first_token * width_];
    const float advantage = finish_moves(member, tokens, leaf);

    float* each = multiplied(weights.pooled, tokens, count, first_);
    dense_.activate(Activation::Relu, weights[PooledBiases], units_, count, each);
    second_.assign(units_, 0);
    for (size_t i = 0; i < count; ++i)
      dense_.add_scaled(each + i * units_, kPoolingScale, units_, second_.data());
    float* hidden = multiplied(weights.head_hidden, second_.data(), 1, first_);
    dense_.activate(Activation::Relu, weights[HeadHiddenBiases], 2 * units_, 1, hidden);

    std::array<float, kPanel> heads{advantage, 0, -advantage};
    for (size_t i = 0; i < sparse::kHeadRows; ++i)
      heads[i] += weights[HeadOutBiases][i] +
                  dense_.dot({hidden, 0, 1}, 2 * units_, weights[HeadOut] + i * 2 * units_);
    if (sparse_) {
      heads[0] += std::log(leaf.wdl.win);
      heads[1] += std::log(leaf.wdl.draw);
      heads[2] += std::log(leaf.wdl.loss);
    }
    leaf.moves_left = std::max(heads[3] * kPliesPerUnit + (sparse_ ? leaf.moves_left : 0), 0.0F);
    dense_.softmax(heads.data(), 3, 1);
    leaf.wdl = {heads[0], heads[1], heads[2]};
  }

  std::shared_ptr<const Weights> weights_;
  std::unique_ptr<Evaluator> sparse_;
  size_t width_, units_;
  LayerPasses passes_;
  DenseKernels dense_ = simd_dense_kernels();
  Kernels kernels_ = simd_kernels();
  DenseKernels::Scratch scratch_;
  Group group_;
  std::array<Member, kGroup> members_;
  std::vector<int32_t> rows_;
  Buffer tokens_, trace_, first_, second_;
};

}  // namespace
}  // namespace pieces

EvaluatorFactory pieces_evaluators(const Network& network, Precision precision) {
  return
      [weights = std::make_shared<const pieces::Weights>(network, works_in_integers(precision))] {
        return std::make_unique<pieces::PiecesEvaluator>(weights);
      };
}

}  // namespace shahmat
