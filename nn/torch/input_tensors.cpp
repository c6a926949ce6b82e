#include "nn/torch/input_tensors.h"

#include <ATen/ATen.h>

#include "nn/torch/transfers.h"

namespace shahmat {
namespace {

const Encoder::Array& array_named(const Encoder& encoder, std::string_view name) {
  const auto array = std::ranges::find(encoder.arrays, name, &Encoder::Array::name);
  TORCH_CHECK(array != encoder.arrays.end(), encoder.name, " has no array ", name);
  return *array;
}

}  // namespace

InputTensors InputTensors::of(const InputBatch& batch, at::Device device) {
  const auto sent = [&](const void* data, at::IntArrayRef sizes, at::ScalarType type) {
    return upload(at::from_blob(const_cast<void*>(data), sizes, type), device);
  };
  const auto records = [&](const std::vector<std::byte>& all, int64_t count, int64_t bytes) {
    return sent(all.data(), {count, bytes}, at::kByte);
  };
  return {batch.encoder, records(batch.positions, batch.size, batch.encoder->position_bytes),
          records(batch.moves, batch.move_starts.back(), batch.encoder->move_bytes),
          sent(batch.move_starts.data(), {batch.size + 1}, at::kInt), batch.most_moves};
}

at::Tensor InputTensors::operator[](std::string_view name) const {
  if (array_named(*encoder, name).of == Encoder::Array::OfPosition) return unpadded(name);
  return unpadded(name).index({move_numbers()});
}

at::Tensor InputTensors::unpadded(std::string_view name) const {
  constexpr std::array kTypes{at::kByte, at::kShort, at::kInt, at::kLong, at::kFloat};
  const Encoder::Array& array = array_named(*encoder, name);
  const at::Tensor all =
      (array.of == Encoder::Array::OfMove ? moves : positions).view(kTypes.at(array.type));
  return all.narrow(1, array.offset / all.element_size(), array.count);
}

at::Tensor InputTensors::is_padding() const {
  return at::arange(most_moves, move_starts.options()).ge(move_starts.diff().unsqueeze(1));
}

at::Tensor InputTensors::move_numbers() const {
  const at::Tensor places = at::arange(most_moves, move_starts.options().dtype(at::kLong));
  return (move_starts.slice(0, 0, -1).unsqueeze(1) + places).clamp_max_(moves.size(0) - 1);
}

InputTensors::MovePlaces InputTensors::move_places() const {
  const at::Tensor starts = move_starts.to(at::kLong);
  const at::Tensor numbers = at::arange(moves.size(0), starts.options());
  const at::Tensor owners =
      at::searchsorted(starts.slice(0, 1), numbers, /*out_int32=*/false, /*right=*/true);
  const at::Tensor places =
      (numbers - starts.take(owners)).add_(owners, most_moves).clamp_max_(size() * most_moves);
  return {owners.clamp_max(size() - 1), owners.lt(size()), places, size(), most_moves};
}

at::Tensor InputTensors::MovePlaces::padded(const at::Tensor& values, float padding) const {
  return values.new_full({size * most_moves + 1}, padding)
      .scatter(0, places, values)
      .narrow(0, 0, size * most_moves)
      .view({size, -1});
}

at::Tensor InputTensors::MovePlaces::unpadded(const at::Tensor& values) const {
  return values.flatten().index_select(0, places.clamp_max(size * most_moves - 1));
}

}  // namespace shahmat
