#pragma once

#include <string>

namespace shahmat {

// 950, 12.3k, 4.56M
std::string short_count(double count);
// 9:05, 1:02:03
std::string clock_time(double seconds);

}  // namespace shahmat
