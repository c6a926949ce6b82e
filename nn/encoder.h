#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "engine/board/game.h"

namespace shahmat {

// Turns a position into one record of a fixed size, and each of its moves into another. Training,
// the LibTorch evaluator and the lanes all take their inputs from here. Families may share one.
struct Encoder {
  // A field of one of the records, which a model asks for by its name.
  struct Array {
    enum Of : uint8_t { OfPosition, OfMove };
    enum Type : uint8_t { Uint8, Int16, Int32, Int64, Float };

    std::string_view name;
    Of of;
    Type type;
    size_t offset = 0;  // in bytes
    size_t count = 1;
  };

  std::string_view name;  // stored in network files: other inputs need another name
  size_t position_bytes, move_bytes;
  std::vector<Array> arrays;
  // What it does not write keeps zeros, or what was written there for another position.
  void (*encode)(History history, std::span<const Move> moves, void* position, void* move_records);
  size_t history_length = 1;  // these two are as in Evaluator
  int clock_step = 1;
};

}  // namespace shahmat
