#pragma once

#include <cstddef>
#include <span>

namespace shahmat {

// A hint, for memory that is read at random.
void prefer_huge_pages(std::span<std::byte> memory);

}  // namespace shahmat
