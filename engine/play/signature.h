#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace shahmat {

// The start, a crowded middle game and an ending: the first three of the usual perft suite.
constexpr std::array<std::string_view, 3> kBenchPositions{
    "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1",
    "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1",
    "8/2p5/3p4/KP5r/1R3p1k/8/4P1P1/8 w - - 0 1"};

// Numbers that depend on every choice that a search makes, and not on the CPU.
struct Signatures {
  uint64_t adaptive, plain;    // in play; plain PUCT also in batches
  uint64_t gumbel, puct_root;  // in self-play
};

Signatures search_signatures();

}  // namespace shahmat
