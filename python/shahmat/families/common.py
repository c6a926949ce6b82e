from collections.abc import Callable

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch.utils.dlpack import from_dlpack

from .. import _core

type Activation = Callable[[Tensor], Tensor]
type Heads = tuple[Tensor, Tensor, Tensor]

# By the numbers that network files store.
ACTIVATIONS: list[Activation] = [
    F.relu,
    F.mish,
    F.silu,
    lambda x: F.relu(x).square(),
    F.selu,
    lambda x: x,
    torch.tanh,
    torch.sigmoid,
]


def attend(queries: Tensor, keys: Tensor, values: Tensor, biases: Tensor | None) -> Tensor:
    """From [positions, heads, tokens, channels] to [positions, tokens, all heads' channels]."""
    attended = F.scaled_dot_product_attention(queries, keys, values, biases).transpose(1, 2)
    # Always a copy, since the ONNX exporter changes the layout in memory.
    return attended.clone(memory_format=torch.contiguous_format).flatten(2)


class FamilyModule(nn.Module):
    """Its tensors have the names of the network file's, with underscores for the dots."""

    def __init__(self, network: _core.Network) -> None:
        super().__init__()
        self.family, self.settings = network.family, network.settings
        self.stored_order = []
        for name, dims, is_learned, values in network.tensors():
            tensor = from_dlpack(values).view(dims).clone()
            self.stored_order.append(name.replace(".", "_"))
            if is_learned:
                self.register_parameter(self.stored_order[-1], nn.Parameter(tensor))
            else:
                self.register_buffer(self.stored_order[-1], tensor)

    def tensor(self, name: str) -> Tensor:
        tensor: Tensor = getattr(self, name)
        return tensor

    def dense(self, name: str, x: Tensor) -> Tensor:
        return F.linear(x, self.tensor(f"{name}_weight"), getattr(self, f"{name}_bias", None))

    def extra_repr(self) -> str:
        return ", ".join(f"{name}={value}" for name, value in self.settings.items() if value)
