#pragma once

#include <array>
#include <cassert>
#include <cstddef>

namespace shahmat {

// A vector that never allocates and leaves unused elements uninitialised.
template <typename T, size_t Capacity>
class FixedVector {
 public:
  using value_type = T;
  using const_iterator = const T*;

  constexpr void push_back(const T& item) {
    assert(size_ < Capacity);
    items_[size_++] = item;
  }
  constexpr void resize(size_t size) {
    assert(size <= Capacity);
    size_ = size;
  }
  constexpr void clear() { size_ = 0; }

  constexpr size_t size() const { return size_; }
  constexpr bool empty() const { return size_ == 0; }
  constexpr T& operator[](size_t index) { return items_[index]; }
  constexpr const T& operator[](size_t index) const { return items_[index]; }
  constexpr T& back() { return items_[size_ - 1]; }
  constexpr T* data() { return items_.data(); }
  constexpr const T* data() const { return items_.data(); }
  constexpr T* begin() { return data(); }
  constexpr T* end() { return data() + size_; }
  constexpr const T* begin() const { return data(); }
  constexpr const T* end() const { return data() + size_; }

 private:
  std::array<T, Capacity> items_;
  size_t size_ = 0;
};

}  // namespace shahmat
