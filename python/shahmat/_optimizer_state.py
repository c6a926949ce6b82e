"""An optimiser's state as bytes. It is JSON and raw numbers, since a pickle can hold code."""

import io
import json
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ._errors import InputError


def _kind_of(optimizer: torch.optim.Optimizer) -> list[Any]:
    shapes = [[*each.shape] for group in optimizer.param_groups for each in group["params"]]
    return [type(optimizer).__qualname__, shapes]


def to_bytes(optimizer: torch.optim.Optimizer, step: str) -> bytes:
    arrays: list[Any] = []

    def plain(value: Any) -> Any:
        if isinstance(value, Tensor):
            arrays.append(value.detach().cpu().contiguous().flatten().view(torch.uint8).numpy())
            return {"tensor": [len(arrays) - 1, str(value.dtype), [*value.shape]]}
        if isinstance(value, dict):
            return {"dict": [[key, plain(each)] for key, each in value.items()]}
        if isinstance(value, list | tuple):
            return {"list": [plain(each) for each in value]}
        if value is None or isinstance(value, int | float | str):
            return {"value": value}
        raise InputError(f"a checkpoint cannot hold the optimizer's {type(value).__name__}")

    text = json.dumps([_kind_of(optimizer), plain(optimizer.state_dict()["state"])])
    file = io.BytesIO()
    np.savez(file, *arrays, tree=np.frombuffer(text.encode(), np.uint8), step=np.str_(step))
    return file.getvalue()


def step_in(stored: bytes) -> str:
    return str(np.load(io.BytesIO(stored), allow_pickle=False)["step"])


def restore(optimizer: torch.optim.Optimizer, stored: bytes) -> bool:
    """False if the state is another kind of optimiser's. Its options stay as they are now."""
    arrays = np.load(io.BytesIO(stored), allow_pickle=False)
    types = {str(each): each for each in vars(torch).values() if isinstance(each, torch.dtype)}

    def value_of(node: dict[str, Any]) -> Any:
        ((kind, content),) = node.items()
        if kind == "tensor":
            number, type_name, shape = content
            return torch.from_numpy(arrays[f"arr_{number}"]).view(types[type_name]).view(shape)
        if kind == "dict":
            return {key: value_of(each) for key, each in content}
        return [value_of(each) for each in content] if kind == "list" else content

    kind, tree = json.loads(arrays["tree"].tobytes())
    if kind != _kind_of(optimizer):
        return False
    optimizer.load_state_dict(optimizer.state_dict() | {"state": value_of(tree)})
    return True
