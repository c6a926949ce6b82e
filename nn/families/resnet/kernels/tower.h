#pragma once

#include "nn/families/resnet/kernels/board_part.h"
#include "nn/families/resnet/kernels/planes.h"

namespace shahmat::kernels {

// A warp's way through a tower. In its products the weights are the left side, and a rank's eight
// squares are the columns. So a rank that is loaded once serves three rows of the filter, and the
// ranks off the board cost nothing.
template <uint32_t Width, bool Mish>
class TowerWarp {
 public:
  using Shape = Tower<Width>;

  SHAHMAT_DEVICE explicit TowerWarp(const Shape& tower)
      : tower_(tower),
        part_(warp::warp_in_block() % Shape::kParts),
        board_(warp::warp_in_block() / Shape::kParts * Shape::kBoardBytes),
        position_(warp::block() * Shape::kBoards + warp::warp_in_block() / Shape::kParts),
        weights_(tower.weights + part_ * tower.words_of_a_part) {}

  SHAHMAT_DEVICE void run() {
    expand_planes();
    convolve(kInput, kPlanes / 16);
    warp::sync_block();  // the planes are where the outputs go
    store_activated(kInput);
    SHAHMAT_DO_NOT_UNROLL
    for (uint32_t block = 0; block < tower_.blocks; ++block) {
      convolve(kInput, tower_.input_tiles);
      store_activated(kHidden);
      convolve(kHidden, tower_.input_tiles);
      finish_block();
    }
    write_values();
    write_policy();
  }

 private:
  static constexpr uint32_t kInput = 0, kHidden = 2 * Width;  // within a cell
  static constexpr uint32_t kRankBytes = 9 * Shape::kCellBytes;

  SHAHMAT_DEVICE uint32_t own_pack() const { return 8 * part_ + warp::quad(); }
  SHAHMAT_DEVICE uint32_t address_of(uint32_t own, uint32_t pack) const {
    return board_ + own / 2 * kRankBytes + (1 + 2 * warp::member() + own % 2) * Shape::kCellBytes +
           16 * pack;
  }
  SHAHMAT_DEVICE Eight sums_of(uint32_t own) const { return pack_in(sums_[own / 2], own % 2); }

  // What this lane names to load_matrices(), for two ranks and the file to the left.
  SHAHMAT_DEVICE uint32_t row_to_load() const {
    const uint32_t lane = warp::lane();
    return board_ + lane / 16 * kRankBytes + lane % 8 * Shape::kCellBytes + lane / 8 % 2 * 16;
  }

  SHAHMAT_DEVICE void expand_planes() const {
    constexpr uint32_t kPacksOfACell = 2 * Width / 8;
    for (uint32_t i = part_ * warp::kLanes + warp::lane(); i < 9 * kPacksOfACell;
         i += Shape::kParts * warp::kLanes)
      warp::store(board_ + i / kPacksOfACell * kRankBytes + i % kPacksOfACell * 16, Words{});

    // A board past the end repeats the last, and writes nothing.
    const uint32_t position = position_ < tower_.positions ? position_ : tower_.positions - 1;
    const uint64_t* planes = tower_.bitboards + size_t{position} * kWordsPerPosition;
    const float clock = static_cast<float>(warp::fetch(planes + kPlanes)) / kClockDivisor;
    SHAHMAT_DO_NOT_UNROLL
    for (uint32_t pack = own_pack(); pack < kPlanes / 8; pack += 8 * Shape::kParts) {
      uint64_t bits[8];
      uint32_t ones[8];
      SHAHMAT_UNROLL
      for (uint32_t i = 0; i < 8; ++i) {
        bits[i] = warp::fetch(planes + 8 * pack + i) >> square_of(0);
        ones[i] = warp::to_halves(8 * pack + i == kPlaneOfClock ? clock : 1, 0) << i % 2 * 16;
      }
      SHAHMAT_UNROLL
      for (uint32_t own = 0; own < kOwnSquares; ++own) {
        Words words{};
        SHAHMAT_UNROLL
        for (uint32_t i = 0; i < 8; ++i)
          words.at[i / 2] |= (bits[i] >> (own / 2 * 8 + own % 2) & 1) != 0 ? ones[i] : 0;
        warp::store(address_of(own, pack), words);
      }
    }
    warp::sync_block();
  }

  SHAHMAT_DEVICE void start_with_biases() {
    const Eight biases = warp::widened(weights_.take());
    SHAHMAT_UNROLL
    for (auto& rank : sums_) fill_with_biases(rank, biases);
  }

  SHAHMAT_DEVICE static void load_ranks(Words (&pairs)[4], uint32_t row) {
    SHAHMAT_UNROLL
    for (uint32_t i = 0; i < 4; ++i) pairs[i] = warp::load_matrices(row + 2 * i * kRankBytes);
  }

  // Adds what the rank `ahead` of each rank gives to one tile of its outputs.
  SHAHMAT_DEVICE void multiply_ranks(const Words& weights, const Words (&pairs)[4], uint32_t tile,
                                     int ahead) {
    SHAHMAT_UNROLL
    for (int rank = 0; rank < 8; ++rank) {
      const int from = rank + ahead;
      if (from < 0 || from >= 8) continue;
      warp::multiply(sums_[rank][tile], weights, pairs[from / 2].at[from % 2 * 2],
                     pairs[from / 2].at[from % 2 * 2 + 1]);
    }
  }

  // The main loop. A step is 16 inputs of one file, for three ranks and four tiles of outputs.
  SHAHMAT_DEVICE void convolve(uint32_t inputs, uint32_t input_tiles) {
    constexpr uint32_t kTilesOfAStep = 3 * 4;
    static_assert(kTilesOfAStep % kTilesAhead == 0);
    start_with_biases();
    Words ahead[kTilesAhead];
    SHAHMAT_UNROLL
    // NOLINTNEXTLINE(modernize-loop-convert): nvcc would leave the array in local memory
    for (uint32_t i = 0; i < kTilesAhead; ++i) ahead[i] = weights_.take();
    SHAHMAT_DO_NOT_UNROLL
    for (uint32_t file = 0; file < 3; ++file) {
      const uint32_t first = row_to_load() + inputs + file * Shape::kCellBytes;
      SHAHMAT_DO_NOT_UNROLL
      for (uint32_t row = first; row < first + 32 * input_tiles; row += 32) {
        Words pairs[4];
        load_ranks(pairs, row);
        SHAHMAT_UNROLL
        for (uint32_t i = 0; i < kTilesOfAStep; ++i) {
          multiply_ranks(ahead[i % kTilesAhead], pairs, i % 4, static_cast<int>(i / 4) - 1);
          ahead[i % kTilesAhead] = weights_.take();
        }
      }
    }
    weights_.give_back(kTilesAhead);
  }

  SHAHMAT_DEVICE void store_activated(uint32_t outputs) const {
    SHAHMAT_UNROLL
    for (uint32_t own = 0; own < kOwnSquares; ++own)
      warp::store(address_of(own, own_pack()) + outputs, activated(sums_of(own), Mish));
    warp::sync_block();
  }

  SHAHMAT_DEVICE void finish_block() {
    Excitation excitation{{{1, 1, 1, 1, 1, 1, 1, 1}}, {}};
    if (tower_.se_tiles > 0) {
      Eight totals = sums_of(0);
      SHAHMAT_UNROLL
      for (uint32_t i = 8; i < 8 * kOwnSquares; ++i) totals.at[i % 8] += sums_of(i / 8).at[i % 8];
      excitation = excitation_of(totals, board_ + Shape::kCells * Shape::kCellBytes, part_,
                                 tower_.input_tiles, tower_.se_tiles, Mish, weights_);
    }
    SHAHMAT_UNROLL
    for (uint32_t own = 0; own < kOwnSquares; ++own) {
      const uint32_t address = address_of(own, own_pack()) + kInput;
      Eight x = excitation.applied_to(sums_of(own));
      x.add(warp::load<Words>(address));
      warp::store(address, activated(x, Mish));
    }
    warp::sync_block();
  }

  template <typename PackOfSquare>
  SHAHMAT_DEVICE void write(const Activations& to, uint32_t pack, const PackOfSquare& of) const {
    if (position_ >= tower_.positions || pack >= to.packs) return;
    SHAHMAT_UNROLL
    for (uint32_t own = 0; own < kOwnSquares; ++own)
      warp::put(to.first + (size_t{position_} * 64 + square_of(own)) * to.packs + pack, of(own));
  }

  // The 1x1 convolutions of the two heads, as one.
  SHAHMAT_DEVICE void write_values() {
    const uint32_t packs = tower_.value.packs;
    SHAHMAT_DO_NOT_UNROLL
    for (uint32_t first = 0; first < packs + tower_.moves_left.packs; first += Width / 8) {
      start_with_biases();
      SHAHMAT_DO_NOT_UNROLL
      for (uint32_t input = 0; input < tower_.input_tiles; ++input) {
        Words pairs[4];
        load_ranks(pairs, row_to_load() + kInput + 32 * input + Shape::kCellBytes);
        SHAHMAT_UNROLL
        for (uint32_t tile = 0; tile < 4; ++tile) multiply_ranks(weights_.take(), pairs, tile, 0);
      }
      const uint32_t pack = first + own_pack();
      const Activations to = pack < packs ? Activations(tower_.value) : tower_.moves_left;
      write(to, pack < packs ? pack : pack - packs,
            [&](uint32_t own) { return activated(sums_of(own), Mish); });
    }
  }

  SHAHMAT_DEVICE void write_policy() {
    if (!tower_.convolves_policy) {
      write(tower_.policy, own_pack(),
            [&](uint32_t own) { return warp::load<Words>(address_of(own, own_pack()) + kInput); });
      return;
    }
    convolve(kInput, tower_.input_tiles);
    store_activated(kHidden);
    SHAHMAT_DO_NOT_UNROLL
    for (uint32_t pack = own_pack(); pack / 8 * 8 < tower_.policy.packs; pack += Width / 8) {
      convolve(kHidden, tower_.input_tiles);
      write(tower_.policy, pack, [&](uint32_t own) { return sums_of(own).rounded(); });
    }
  }

  const Shape& tower_;
  uint32_t part_, board_, position_;
  Tiles weights_;
  Floats sums_[8][4];  // [rank][tile]
};

template <uint32_t Width>
SHAHMAT_DEVICE void run_thread(const Tower<Width>& tower) {
  // A batch's padding has no moves, and nothing reads its outputs.
  const uint32_t first = warp::block() * Tower<Width>::kBoards;
  const uint32_t end = first + Tower<Width>::kBoards;
  if (warp::fetch(tower.move_starts + first) ==
      warp::fetch(tower.move_starts + (end < tower.positions ? end : tower.positions)))
    return;
  if (tower.mish) {
    TowerWarp<Width, true>(tower).run();
  } else {
    TowerWarp<Width, false>(tower).run();
  }
}

}  // namespace shahmat::kernels
