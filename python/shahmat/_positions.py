from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, TypeGuard

from ._core import Board
from ._errors import InputError

if TYPE_CHECKING:
    import chess

type Position = str | Board | chess.Board


def is_position(value: object) -> TypeGuard[Position]:
    return isinstance(value, str | Board) or hasattr(value, "move_stack")


def board_of(position: Any) -> Board:
    if isinstance(position, Board):
        return position
    if isinstance(position, str):
        return Board(position)
    if not is_position(position):
        raise TypeError(f"a position is a FEN or a board, not {type(position).__name__}")
    return _from_python_chess(position)


def boards_of(positions: Position | Iterable[Position]) -> list[Board]:
    if is_position(positions):
        return [board_of(positions)]
    if isinstance(positions, bytes) or not isinstance(positions, Iterable):
        raise TypeError(f"a position is a FEN or a board, not {type(positions).__name__}")
    boards = []
    for number, position in enumerate(positions):
        try:
            boards.append(board_of(position))
        except InputError as error:
            raise InputError(f"position {number}: {error}") from None
    return boards


def _from_python_chess(board: Any) -> Board:
    if board.uci_variant != "chess":
        raise InputError(f"the variant {board.uci_variant} is not supported")
    moves = " ".join(move.uci() for move in board.move_stack)
    return Board(f"fen {board.root().fen()} moves {moves}", board.chess960)
