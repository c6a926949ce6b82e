#pragma once

#include <algorithm>
#include <array>
#include <cassert>
#include <span>
#include <string_view>
#include <vector>

// Tables of rows, and where a list of them puts each row in a tensor.
namespace shahmat::sparse {

constexpr size_t kMaxDimensions = 5;
using Dimensions = std::array<int, kMaxDimensions>;  // those not used are 0

// A row for each combination of coordinates.
struct Table {
  std::string_view name;
  Dimensions sizes{};

  constexpr size_t dimensions() const { return std::ranges::find(sizes, 0) - sizes.begin(); }
  constexpr int rows() const {
    int product = 1;
    for (const int size : sizes) product *= std::max(size, 1);
    return product;
  }
};

struct PlacedTable : Table {
  int first = 0;
  Dimensions steps{};  // in rows, for a step in each coordinate
  int slot = -1;       // among the classes of a move

  constexpr bool is_listed() const { return slot >= 0; }
};

class TableList {
 public:
  // One after the other, each in a slot of its own.
  constexpr TableList then(std::initializer_list<Table> tables) const {
    TableList longer = *this;
    for (const Table& table : tables) longer = longer.then_one_of({table});
    return longer;
  }

  // These share a slot: a move has a class from only one of them.
  constexpr TableList then_one_of(std::initializer_list<Table> tables) const {
    TableList longer = *this;
    for (const Table& table : tables) longer.append(table, table.rows());
    ++longer.slots_;
    return longer;
  }

  // Their first coordinate is a side. The mover's halves of them all come before the others.
  constexpr TableList then_by_side(std::initializer_list<Table> tables) const {
    TableList longer = *this;
    for (const Table& table : tables) longer.append(table, table.rows() / 2);
    const int half = longer.rows_ - rows_;
    for (size_t i = size_; i < longer.size_; ++i) longer.tables_[i].steps[0] = half;
    longer.rows_ += half;
    return longer;
  }

  constexpr std::span<const PlacedTable> tables() const { return {tables_.data(), size_}; }
  constexpr int rows() const { return rows_; }
  constexpr size_t slots() const { return slots_; }
  constexpr PlacedTable find(const Table& table) const {
    const auto found = std::ranges::find(tables(), table.name, &Table::name);
    return found != tables().end() ? *found : PlacedTable{table};
  }

 private:
  constexpr void append(const Table& table, int rows) {
    PlacedTable& placed = tables_.at(size_++) = {table, rows_, {}, slots_};
    int step = 1;
    for (size_t i = table.dimensions(); i-- > 0; step *= table.sizes[i]) placed.steps[i] = step;
    rows_ += rows;
  }

  std::array<PlacedTable, 32> tables_{};
  size_t size_ = 0;
  int rows_ = 0, slots_ = 0;
};

// A coordinate whose last value stands for all greater ones too.
struct Capped {
  int value;
};

constexpr int coordinate(Capped capped, int size) { return std::min(capped.value, size - 1); }
constexpr int coordinate(int value, [[maybe_unused]] int size) {
  assert(value >= 0 && value < size);
  return value;
}

template <const TableList& List, const Table& Which>
constexpr int row_in(auto... coordinates) {
  static_assert(sizeof...(coordinates) == Which.dimensions());
  constexpr int kFirst = List.find(Which).first;
  [[maybe_unused]] constexpr Dimensions kSteps = List.find(Which).steps, kSizes = Which.sizes;
  // NOLINTBEGIN(misc-const-correctness): they change unless the table has no coordinates
  int row = kFirst;
  [[maybe_unused]] size_t i = 0;
  // NOLINTEND(misc-const-correctness)
  ((row += kSteps[i] * coordinate(coordinates, kSizes[i]), ++i), ...);
  return row;
}

// A tensor with rows of `width` values, taken from their places in one list to those in another.
// The rows of a table that only `to` has are zero.
std::vector<float> rearranged(std::span<const float> source, size_t width, const TableList& from,
                              const TableList& to);

}  // namespace shahmat::sparse
