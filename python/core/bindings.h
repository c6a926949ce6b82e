#pragma once

#include "engine/board/game.h"
#include "nn/encoder.h"
#include "python/core/interpreter.h"

// shahmat/_core.pyi declares what these bind.
namespace shahmat::python {

struct Board {
  Game game;
  bool chess960;  // whether castling is written as the king taking its rook
};

// Throws InputError if there is none.
const Encoder& encoder_named(std::string_view name);

void bind_board(nb::module_& module);
void bind_networks(nb::module_& module);
void bind_evaluation(nb::module_& module);
void bind_data(nb::module_& module);
void bind_runs(nb::module_& module);
void bind_store(nb::module_& module);

}  // namespace shahmat::python
