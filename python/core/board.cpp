#include "base/error.h"
#include "engine/board/movegen.h"
#include "engine/notation/fen.h"
#include "engine/notation/move_text.h"
#include "engine/notation/pgn.h"
#include "engine/notation/position_line.h"
#include "python/core/bindings.h"

namespace shahmat::python {
namespace {

Board board_of(std::string_view text, bool chess960) {
  std::optional<Game> game = parse_position_line(text);
  if (!game) throw InputError(in_quotes(text), " is not a position");
  const bool needs_chess960 = game->start().needs_chess960();
  return {std::move(*game), chess960 || needs_chess960};
}

std::vector<std::string> texts_of(std::span<const Move> moves, bool chess960) {
  std::vector<std::string> texts;
  for (const Move move : moves) texts.push_back(to_uci(move, chess960));
  return texts;
}

Move move_of(const Board& board, std::string_view text) {
  const Move move = find_uci_move(board.game.position(), text);
  return move != Move::none() ? move : parse_san(board.game.position(), text);
}

std::string take_back(Board& board) {
  const Game played = board.game;
  if (played.moves().empty()) throw nb::index_error("no move has been played");
  board.game.restart(played.start());
  for (const Move move : played.moves().first(played.moves().size() - 1)) board.game.play(move);
  return to_uci(played.moves().back(), board.chess960);
}

std::optional<Result> result_of(const Board& board) {
  return board.game.ending() == Ending::None ? std::nullopt : std::optional(board.game.result());
}

}  // namespace

void bind_board(nb::module_& module) {
  using namespace nb::literals;
  nb::class_<Board>(module, "Board", "A game from some position: see docs/python.md.")
      .def(
          "__init__",
          [](Board* board, nb::handle position, bool chess960) {
            new (board) Board(
                nb::isinstance<nb::str>(position)
                    ? board_of(nb::cast<std::string_view>(position), chess960)
                    : nb::cast<Board>(
                          nb::module_::import_("shahmat._positions").attr("board_of")(position)));
            board->chess960 = board->chess960 || chess960;
          },
          "position"_a = "startpos", "chess960"_a = false)
      .def_ro("chess960", &Board::chess960)
      .def_prop_ro("fen", [](const Board& board) { return to_fen(board.game.position()); })
      .def_prop_ro("white_to_move",
                   [](const Board& board) { return board.game.position().mover() == White; })
      .def_prop_ro("in_check", [](const Board& board) { return board.game.position().in_check(); })
      .def_prop_ro("moves",
                   [](const Board& board) { return texts_of(board.game.moves(), board.chess960); })
      .def_prop_ro("legal_moves",
                   [](const Board& board) {
                     return texts_of(legal_moves(board.game.position()), board.chess960);
                   })
      .def_prop_ro("ending",
                   [](const Board& board) {
                     return result_of(board) ? std::optional(name_of(board.game.ending()))
                                             : std::nullopt;
                   })
      .def_prop_ro("result", [](const Board& board) { return result_text(result_of(board)); })
      .def(
          "push",
          [](Board& board, std::string_view move) { board.game.play(move_of(board, move)); },
          "move"_a)
      .def("pop", take_back)
      .def(
          "san",
          [](const Board& board, std::string_view move) {
            return to_san(board.game.position(), move_of(board, move));
          },
          "move"_a)
      .def("pgn",
           [](const Board& board) {
             return to_pgn(board.game, {}, result_of(board), board.chess960, "");
           })
      .def("copy", [](const Board& board) { return board; })
      .def("__getstate__",
           [](const Board& board) {
             return std::pair(to_game_line(board.game, true), board.chess960);
           })
      .def("__setstate__",
           [](Board* board, const std::pair<std::string, bool>& state) {
             new (board) Board(board_of(state.first, state.second));
           })
      .def("__repr__", [](const Board& board) {
        return concat("Board('", to_game_line(board.game, board.chess960), "')");
      });
}

}  // namespace shahmat::python
