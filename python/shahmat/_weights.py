"""Between a model's tensors and a network file's."""

import functools

import torch
from torch import Tensor, nn
from torch.utils.dlpack import from_dlpack

from . import _core
from ._batch import Batch
from ._errors import InputError
from ._fingerprint import fingerprint_of
from ._models import encode, forward, interface_of

# A file holds no code, so it holds these outputs, by which the right code is known.
SIGNATURE = "(signature)"
# Two or more of each kind: with Black to move, castling, promotions, repetitions, a late clock.
SIGNED_POSITIONS = (
    "startpos moves e2e4",
    "startpos moves d2d4 g8f6 c2c4 e7e6 b1c3 f8b4",
    "startpos moves g1f3 g8f6 f3g1 f6g8",
    "startpos moves e2e4 c7c5 g1f3 b8c6 f3g1 c6b8 g1f3",
    "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1",
    "r3k2r/1P4P1/8/3pP3/8/8/1p4p1/R3K2R w KQkq d6 0 30",
    "r3k2r/1P4P1/8/8/3Pp3/8/1p4p1/R3K2R b KQkq d3 0 30",
    "8/2p5/3p4/KP5r/1R3p1k/8/4P1P1/8 b - - 45 60",
    "8/8/3k4/8/2n5/8/1Q3B2/6K1 w - - 90 120",
    "6k1/5pp1/7p/8/3r4/1N6/5PPP/2R3K1 b - - 75 90",
)
_SIGNED_MOVES = 8
# A file's numbers are finite, but a mask's need not be.
_INFINITY = torch.finfo(torch.float32).max

type Layout = list[tuple[str, list[int]]]


def layout_of(model: nn.Module) -> Layout:
    for name, tensor in model.state_dict().items():
        if not isinstance(tensor, Tensor) or tensor.is_complex() or tensor.is_sparse:
            raise InputError(f"the model's {name} is not a dense tensor of real numbers")
    return [(name, [*tensor.shape]) for name, tensor in model.state_dict().items()]


def stored_layout(network: _core.Network) -> Layout:
    return [(name, dims) for name, dims, _, _ in network.tensors() if name != SIGNATURE]


def stored_tensors(network: _core.Network) -> dict[str, Tensor]:
    """They share the network's memory."""
    return {name: from_dlpack(values).view(dims) for name, dims, _, values in network.tensors()}


def values_of(model: nn.Module) -> list[Tensor]:
    buffers = {name for name, _ in model.named_buffers(remove_duplicate=False)}
    values = {name: each.to("cpu", torch.float32) for name, each in model.state_dict().items()}
    return [
        (each.clamp(-_INFINITY, _INFINITY) if name in buffers else each).contiguous().flatten()
        for name, each in values.items()
    ]


def load_weights(model: nn.Module, network: _core.Network) -> None:
    stored = stored_tensors(network)
    stored.pop(SIGNATURE, None)
    for name, _ in model.named_buffers(remove_duplicate=False):
        if name in stored:
            each = stored[name]
            stored[name] = torch.where(each.abs() == _INFINITY, each * torch.inf, each)
    model.load_state_dict(stored)


@functools.cache
def _signed_batch(encoding: str) -> Batch:
    return encode(SIGNED_POSITIONS, encoding)


def signature_of(model: nn.Module, device: torch.device) -> Tensor:
    """Of a model in `eval()` mode: outputs that ignore the moves' order, and its fingerprint."""
    with torch.no_grad():
        outputs = forward(model, _signed_batch(interface_of(model).encoding).to(device))
    likeliest = outputs.policy.log_softmax(1).topk(_SIGNED_MOVES).values
    rows = torch.cat([outputs.wdl.log_softmax(1), likeliest], 1).nan_to_num().cpu()
    return torch.cat([rows.flatten(), fingerprint_of(model)])
