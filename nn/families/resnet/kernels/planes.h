#pragma once

#include <cstdint>

// nn/encoding's layout, which nvcc need not compile. own_kernels.cpp holds them equal.
namespace shahmat::kernels {

constexpr uint32_t kPlanes = 112;
constexpr uint32_t kWordsPerPosition = kPlanes + 1;  // the last is the half-move clock
constexpr uint32_t kPlaneOfClock = 109;
constexpr float kClockDivisor = 99;

}  // namespace shahmat::kernels
