#include "nn/families/sparse/inputs/table_list.h"

namespace shahmat::sparse {

std::vector<float> rearranged(std::span<const float> source, size_t width, const TableList& from,
                              const TableList& to) {
  std::vector<float> target(to.rows() * width);
  for (const PlacedTable& table : to.tables()) {
    const PlacedTable stored = from.find(table);
    if (!stored.is_listed()) continue;
    // The rows that share a first coordinate lie together in every list.
    const int parts = std::max(table.sizes[0], 1);
    for (int part = 0; part < parts; ++part) {
      std::copy_n(&source[(stored.first + part * stored.steps[0]) * width],
                  table.rows() / parts * width,
                  &target[(table.first + part * table.steps[0]) * width]);
    }
  }
  return target;
}

}  // namespace shahmat::sparse
