"""How a model is called, and what is made of its answer."""

import functools
import inspect
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn

from . import _core
from ._batch import ENCODINGS, POLICY_MOVES, Batch, stored_name
from ._errors import InputError
from ._positions import Position, boards_of

NO_MOVE_LOGIT = -1e4
PLIES_PER_UNIT = 32


@dataclass(frozen=True, slots=True)
class Outputs:
    """A model's answer, in fp32 and in the form of a batch's targets."""

    policy: Tensor
    """Logits, [positions, moves], and far below any other where there is no move."""
    wdl: Tensor
    """Logits, [positions, 3]."""
    moves_left: Tensor | None
    """[positions], in units of 32 plies."""
    others: dict[str, Any]
    """Whatever else it returned, by name."""


@dataclass(frozen=True)
class Interface:
    encoding: str
    inputs: dict[str, str]
    """For each parameter of `forward`, the tensor that it gets."""
    is_positional: bool = False

    def call(self, model: nn.Module, tensors: Batch | Mapping[str, Tensor]) -> Any:
        given = {parameter: tensors[name] for parameter, name in self.inputs.items()}
        return model(*given.values()) if self.is_positional else model(**given)


def unwrapped(model: nn.Module) -> nn.Module:
    if isinstance(model, nn.parallel.DistributedDataParallel | nn.DataParallel):
        return unwrapped(model.module)
    inner = model._modules.get("_orig_mod")
    return model if inner is None else unwrapped(inner)


def interface_of(model: nn.Module) -> Interface:
    if not isinstance(model, nn.Module):
        raise TypeError(f"a model is an instance of torch.nn.Module, not {model!r}")
    if isinstance(model, torch.jit.ScriptModule):
        raise InputError("a model must not be TorchScript: give the module that was scripted")
    forward: Callable[..., Any] = type(unwrapped(model)).forward
    return _interface_of(forward)


@functools.cache
def _interface_of(forward: Callable[..., Any]) -> Interface:
    parameters = [
        each
        for each in list(inspect.signature(forward).parameters.values())[1:]
        if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)
    ]
    known = {name for encoding in ENCODINGS.values() for name in encoding.inputs}
    wanted = [each.name for each in parameters if each.name in known or each.default is each.empty]
    if len(wanted) == 1 and wanted[0] not in known:
        return Interface("planes", {wanted[0]: "planes"}, is_positional=True)
    for name, encoding in ENCODINGS.items():
        if wanted and all(each in encoding.inputs for each in wanted):
            return Interface(name, {each: each for each in wanted})
    choices = "; ".join(f"{name}: {', '.join(each.inputs)}" for name, each in ENCODINGS.items())
    raise InputError(
        f"{forward.__qualname__} takes ({', '.join(wanted)}), but its parameters must be named "
        f"after tensors of one encoding ({choices})"
    )


def encoding_of(encoding: str | nn.Module) -> str:
    return encoding if isinstance(encoding, str) else interface_of(encoding).encoding


def encode(positions: Position | Iterable[Position], encoding: str | nn.Module = "planes") -> Batch:
    """A batch with no targets. Each row's moves are in the order of `Board.legal_moves`.

    `encoding` is a name, or a model whose encoding is wanted.
    """
    name = encoding_of(encoding)
    return Batch(name, _core.encode(boards_of(positions), stored_name(name)))


def forward(model: nn.Module, batch: Batch) -> Outputs:
    """Gives a model the tensors that its `forward` names, and picks out its legal moves' logits."""
    interface = interface_of(model)
    if not all(name in ENCODINGS[batch.encoding].inputs for name in interface.inputs.values()):
        raise InputError(
            f"the model reads the encoding {interface.encoding!r}, "
            f"but the batch has {batch.encoding!r}"
        )
    heads = heads_of(interface.call(model, batch))
    moves_left = heads.pop("moves_left", None)
    return Outputs(
        _legal_logits(heads.pop("policy").float(), batch),
        wdl_logits(heads.pop("value").float(), len(batch)),
        None if moves_left is None else _one_each("moves_left", moves_left.float(), len(batch)),
        heads,
    )


def heads_of(answer: Any) -> dict[str, Any]:
    if hasattr(answer, "_asdict"):
        answer = answer._asdict()
    if isinstance(answer, tuple | list) and len(answer) in (2, 3):
        answer = dict(zip(("policy", "value", "moves_left"), answer, strict=False))
    heads = dict(answer) if isinstance(answer, Mapping) else {}
    if not all(isinstance(heads.get(name), Tensor) for name in ("policy", "value")):
        raise InputError(
            "a model returns (policy, value), (policy, value, moves_left), or a dict with those "
            f"keys and any others, but this one returned {type(answer).__name__} {[*heads] or ''}"
        )
    return heads


def _legal_logits(logits: Tensor, batch: Batch) -> Tensor:
    legal = batch.legal
    is_numbered = "moves" in batch.names
    if is_numbered and logits.shape == (len(batch), len(POLICY_MOVES)):
        logits = logits.gather(1, batch.moves)
    elif logits.shape != legal.shape:
        numbered = f", or {[len(batch), len(POLICY_MOVES)]}" if is_numbered else ""
        raise InputError(
            f"the model's policy has the shape {[*logits.shape]}, but must have that of `legal`, "
            f"here {[*legal.shape]}{numbered}"
        )
    return logits.masked_fill(~legal, NO_MOVE_LOGIT)


def wdl_logits(value: Tensor, size: int) -> Tensor:
    if value.shape == (size, 3):
        return value
    advantage = _one_each("value", value, size, f"{[size, 3]}, ")
    return torch.stack([advantage, torch.zeros_like(advantage), -advantage], 1)


def _one_each(name: str, numbers: Tensor, size: int, other_shape: str = "") -> Tensor:
    if numbers.shape not in ((size,), (size, 1)) and not numbers.numel() == size == 1:
        raise InputError(
            f"the model's {name} has the shape {[*numbers.shape]}, but must have "
            f"{other_shape}{[size, 1]} or {[size]}"
        )
    return numbers.reshape(size)
