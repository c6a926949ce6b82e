"""Encoded positions, and the named tensors that each encoding makes of them."""

import functools
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Self

import torch
from torch import Tensor
from torch.utils.dlpack import from_dlpack

from . import _core
from ._errors import InputError

_TEXTS, _ORIGINS, _DESTINATIONS, _PROMOTIONS, _OUTPUTS = zip(*_core.policy_table(), strict=True)
POLICY_MOVES: tuple[str, ...] = _TEXTS
"""Lc0's 1,858 moves, as the mover sees the board. Castling is the king taking its rook, and a
promotion to a knight is the pawn's plain step."""

CONVOLUTION_OUTPUTS = 80 * 64
_CLOCK_PLANE, _CLOCK_SCALE = 109, 99


@functools.cache
def table(name: str, device: torch.device) -> Tensor:
    # Or one that was first made while evaluating could not be used in training.
    with torch.inference_mode(False):
        outputs = torch.tensor(_OUTPUTS)
        numbers = torch.zeros(CONVOLUTION_OUTPUTS, dtype=torch.long)
        numbers[outputs] = torch.arange(len(outputs))
        return {
            "outputs": outputs,
            "numbers": numbers,
            "origins": torch.tensor(_ORIGINS),
            "destinations": torch.tensor(_DESTINATIONS),
            "promotions": torch.tensor(_PROMOTIONS),
            "bits": (torch.arange(256)[:, None] >> torch.arange(8) & 1).float(),
        }[name].to(device)


class Batch:
    """Positions in one encoding, with their targets if they come from games.

    Its tensors are its attributes, such as `batch.planes` and `batch.policy`; `names` lists them,
    and docs/python.md describes them. It holds the inputs packed, and unpacks each when it is first
    asked for, on the device where the batch then is.
    """

    def __init__(self, encoding: str, arrays: Mapping[str, Any]) -> None:
        self.encoding = encoding
        self._held = {
            name: array if isinstance(array, Tensor) else from_dlpack(array)
            for name, array in arrays.items()
        }
        self._unpacked: dict[str, Tensor] = {}

    @property
    def names(self) -> list[str]:
        targets = [name for name in ("policy", "wdl", "moves_left") if name in self._held]
        return [*ENCODINGS[self.encoding].inputs, *targets]

    @property
    def device(self) -> torch.device:
        return self._held["move_counts"].device

    def __len__(self) -> int:
        return len(self._held["move_counts"])

    def __getitem__(self, name: str) -> Tensor:
        if name in self._held:
            return self._held[name]
        if name not in self._unpacked:
            self._unpacked[name] = ENCODINGS[self.encoding].inputs[name](self)
        return self._unpacked[name]

    def __getattr__(self, name: str) -> Tensor:
        if name.startswith("_"):
            raise AttributeError(name)
        if name not in self._held and name not in self.names:
            raise AttributeError(f"this batch has {', '.join(self.names)}, but no {name}")
        return self[name]

    def to(self, device: torch.device | str, non_blocking: bool = False) -> Self:
        return self._mapped(lambda tensor: tensor.to(device, non_blocking=non_blocking))

    def pin_memory(self) -> Self:
        return self._mapped(Tensor.pin_memory)

    def __reduce__(self) -> tuple[type[Self], tuple[str, dict[str, Tensor]]]:
        return type(self), (self.encoding, self._held)

    def __repr__(self) -> str:
        return f"<shahmat.Batch of {len(self)} on {self.device}: {', '.join(self.names)}>"

    def _mapped(self, change: Callable[[Tensor], Tensor]) -> Self:
        return type(self)(self.encoding, {name: change(each) for name, each in self._held.items()})


@dataclass(frozen=True)
class Encoding:
    stored_as: str
    inputs: dict[str, Callable[[Batch], Tensor]]


@functools.cache
def _fields_of(encoding: str) -> dict[str, tuple[bool, str, int, int]]:
    return _core.fields_of(ENCODINGS[encoding].stored_as)


def _field(batch: Batch, name: str) -> Tensor:
    is_of_move, type_name, offset, count = _fields_of(batch.encoding)[name]
    kind: torch.dtype = getattr(torch, type_name)
    records = batch["move_records" if is_of_move else "position_records"]
    return records[..., offset : offset + count * kind.itemsize].view(kind)


def _list(name: str) -> Callable[[Batch], Tensor]:
    return lambda batch: _field(batch, name).long()


def _number(name: str) -> Callable[[Batch], Tensor]:
    return lambda batch: _field(batch, name)[..., 0].long()


def _of_moves(name: str) -> Callable[[Batch], Tensor]:
    return lambda batch: table(name, batch.device).take(batch.moves)


def _below(counts: Tensor, length: int) -> Tensor:
    return torch.arange(length, device=counts.device) < counts[:, None]


def _legal(batch: Batch) -> Tensor:
    return _below(batch["move_counts"], batch["move_records"].shape[1])


def _planes(batch: Batch) -> Tensor:
    ranks = _field(batch, "planes").view(torch.uint8)
    planes = table("bits", batch.device).index_select(0, ranks.int().flatten()).view(-1, 112, 8, 8)
    planes[:, _CLOCK_PLANE] *= _field(batch, "clock")[..., None] / _CLOCK_SCALE
    return planes


def _counters(batch: Batch) -> Tensor:
    return torch.cat([_field(batch, "clock") / 100, _field(batch, "repetitions") / 2], 1)


def _relations(batch: Batch) -> Tensor:
    places = batch.places
    sides, ranks, files = places >> 6, places >> 3 & 7, places & 7
    attacks = _field(batch, "attacks")[..., None] >> torch.arange(32, device=batch.device) & 1
    ahead = (ranks[:, None] - ranks[..., None]) * (2 * sides - 1)[..., None]
    step = (ahead + 7) * 15 + files[:, None] - files[..., None] + 7
    return (step * 2 + (sides[:, None] ^ sides[..., None])) * 4 + attacks + 2 * attacks.mT


_NUMBERED_MOVES: dict[str, Callable[[Batch], Tensor]] = {
    "legal": _legal,
    "moves": lambda batch: table("numbers", batch.device).take(_number("policy_output")(batch)),
    "origins": _of_moves("origins"),
    "destinations": _of_moves("destinations"),
    "promotions": _of_moves("promotions"),
}
_SPARSE: dict[str, Callable[[Batch], Tensor]] = {
    "legal": _legal,
    "input_rows": _list("inputs"),
    "input_count": _number("input_count"),
    "output_rows": _list("outputs"),
    "output_count": _number("output_count"),
    "origin_slots": _number("origin"),
    "move_classes": _list("classes"),
}
_PIECES = _SPARSE | {
    "is_piece": lambda batch: _below(_number("tokens")(batch), 32),
    "places": _list("places"),
    "facts": lambda batch: _list("facts")(batch).view(len(batch), 32, -1),
    "context": _list("context"),
    "relations": _relations,
    "move_rows": _list("rows"),
    "links": _list("links"),
}
ENCODINGS = {
    "planes": Encoding("lc0-classical-112", {"planes": _planes} | _NUMBERED_MOVES),
    "squares": Encoding(
        "squares-1", {"squares": _list("squares"), "counters": _counters} | _NUMBERED_MOVES
    ),
    "sparse": Encoding("attacks-3", _SPARSE),
    "pieces": Encoding("pieces-1", _PIECES),
}


def stored_name(encoding: str) -> str:
    if encoding not in ENCODINGS:
        raise InputError(f"the encoding {encoding!r} is not one of {', '.join(ENCODINGS)}")
    return ENCODINGS[encoding].stored_as
