"""Between a model's tensors and a network file's."""

import functools

import torch
from torch import Tensor, nn
from torch.utils.dlpack import from_dlpack

from . import _core
from ._batch import Batch, encode
from ._errors import InputError
from ._models import forward, interface_of

# A file holds no code, so it holds these outputs, by which the right code is known.
SIGNATURE = "(signature)"
SIGNED_POSITIONS = (
    "startpos moves e2e4",
    "startpos moves d2d4 g8f6 c2c4 e7e6 b1c3 f8b4",
    "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1",
    "8/2p5/3p4/KP5r/1R3p1k/8/4P1P1/8 b - - 7 40",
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
    """Of a model in `eval()` mode. It does not depend on the order of the moves."""
    with torch.no_grad():
        outputs = forward(model, _signed_batch(interface_of(model).encoding).to(device))
    likeliest = outputs.policy.log_softmax(1).topk(_SIGNED_MOVES).values
    return torch.cat([outputs.wdl.log_softmax(1), likeliest], 1).nan_to_num().flatten().cpu()
