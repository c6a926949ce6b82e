#include "nn/families/pieces/torch/device_pieces.h"

#include <ATen/ATen.h>
#include <c10/core/DeviceGuard.h>

#include "nn/families/pieces/fused_weights.h"
#include "nn/families/pieces/kernels/fused.h"
#include "nn/families/pieces/torch/found_records.h"
#include "nn/torch/address.h"
#include "nn/torch/transfers.h"

namespace shahmat::pieces {
namespace {

using kernels::MoveInputs;
using kernels::PositionInputs;

static_assert(sizeof(PositionInputs) == sizeof(PositionRecord) &&
              offsetof(PositionInputs, outputs) == offsetof(SparseRows, outputs) &&
              offsetof(PositionInputs, attacks) == offsetof(PositionRecord, attacks) &&
              offsetof(PositionInputs, places) == offsetof(PositionRecord, places) &&
              offsetof(PositionInputs, tokens) == offsetof(PositionRecord, tokens) &&
              offsetof(PositionInputs, facts) == offsetof(PositionRecord, facts));
static_assert(sizeof(MoveInputs) == sizeof(MoveRecord) &&
              offsetof(MoveInputs, links) == offsetof(MoveRecord, links));
static_assert(kernels::kTokens == kMaxTokens && kernels::kMostMoves == kMaxMoves &&
              kernels::kLinkRoles == kRoles && kernels::kRelationToPadding == kRelations &&
              kernels::kEpsilon == kNormEpsilon && kernels::kScaleOfScores == kAttentionScale &&
              kernels::kStrip == kExpansion * kHeadSize);
static_assert(kernels::kScalarClassesOfAMove == sparse::kScalarsPerMove &&
              kernels::kSparseHeads == sparse::kHeadRows &&
              kernels::kSparseMoveUnits == sparse::kMoveUnits);

// The block holds these in fp16, and then the sparse network's tensors in fp32.
enum Section : uint8_t { TileSection, FactSection, MoveRowSection, RelationSection, kFirstSparse };

class DevicePieces final : public DeviceModel {
 public:
  DevicePieces(Architecture shape, at::Tensor block, std::vector<int64_t> starts)
      : shape_(std::move(shape)), block_(std::move(block)), starts_(std::move(starts)) {}

  std::unique_ptr<DeviceModel> computing_in(at::ScalarType /*type*/) const override {
    return std::make_unique<DevicePieces>(shape_, at::empty_like(block_), starts_);
  }

  const at::Tensor& block() const override { return block_; }

  void evaluate(const InputTensors& given, const at::Tensor& values,
                const at::Tensor& priors) const override {
    const c10::DeviceGuard guard(block_.device());
    const InputTensors inputs = with_records(given);
    const kernels::Evaluation evaluation{
        .positions = address<PositionInputs>(inputs.positions),
        .moves = address<MoveInputs>(inputs.moves),
        .move_starts = address<uint32_t>(inputs.move_starts),
        .size = static_cast<uint32_t>(inputs.size()),
        .values = address<float>(values),
        .priors = address<float>(priors),
        .plies_per_unit = kPliesPerUnit,
        .layers = static_cast<uint32_t>(shape_["layers"]),
        .heads = static_cast<uint32_t>(shape_["width"] / kHeadSize),
        .unit_strips = static_cast<uint32_t>(unit_strips(shape_)),
        .weights = section<warp::Words>(TileSection),
        .facts = section<warp::Words>(FactSection),
        .move_rows = section<warp::Words>(MoveRowSection),
        .relations = section<uint16_t>(RelationSection),
        .base = base()};
    if (fused_width(shape_) == kernels::kNarrowest) {
      warp::launch(kernels::WholeNetwork<kernels::kNarrowest>{evaluation}, block_.is_cuda());
    } else {
      warp::launch(kernels::WholeNetwork<kernels::kWidest>{evaluation}, block_.is_cuda());
    }
  }

 private:
  template <typename T>
  const T* section(size_t number) const {
    return reinterpret_cast<const T*>(address<std::byte>(block_) + starts_[number]);
  }

  kernels::SparseBase base() const {
    if (shape_["sparse_width"] == 0) return {};
    const auto rows = [&](size_t tensor) { return section<warp::Floats>(kFirstSparse + tensor); };
    const auto numbers = [&](size_t tensor) { return section<float>(kFirstSparse + tensor); };
    return {.width = static_cast<uint32_t>(shape_["sparse_width"]),
            .input_rows = rows(InputRows),
            .output_rows = rows(OutputRows),
            .move_rows = rows(SparseTensor::MoveRows),
            .move_outputs = rows(MoveOutputs),
            .input_values = numbers(InputValues),
            .head_biases = numbers(HeadBiases),
            .move_classes = numbers(MoveClasses),
            .choice_weight = numbers(ChoiceWeight)};
  }

  Architecture shape_;
  at::Tensor block_;
  std::vector<int64_t> starts_;  // of the sections, in bytes
};

}  // namespace

FamilyModel::Uploader fused_uploader(const Network& network) {
  constexpr int64_t kCacheLine = 128;
  Tensors sections;
  std::vector<int64_t> starts{0};
  const auto add = [&](const std::vector<float>& values, at::ScalarType type) {
    const at::Tensor bytes = at::tensor(values).to(type).view(at::kByte);
    sections.push_back(at::constant_pad_nd(bytes, {0, -bytes.numel() & (kCacheLine - 1)}));
    starts.push_back(starts.back() + sections.back().numel());
  };
  const FusedWeights own = fused_weights(network);
  for (const auto* values : {&own.tiles, &own.facts, &own.move_rows, &own.relations})
    add(*values, at::kHalf);
  for (const auto& values :
       std::span(network.tensors).subspan(first_of_layer(network.shape["layers"])))
    add(values, at::kFloat);
  return [shape = network.shape, block = at::cat(sections), starts](Device device) {
    return std::make_unique<DevicePieces>(shape, block.to(torch_device(device)), starts);
  };
}

}  // namespace shahmat::pieces
