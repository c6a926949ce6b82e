"""What the C++ core asks of Python. PyTorch is imported only once it is needed."""

import importlib.util
import os
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from . import _core
from ._torch_threads import use_threads as use_threads

if TYPE_CHECKING:
    from ._runner import Runner
    from ._trainer import Trainer

_DRIVER_FILES = ("/dev/nvidiactl", "/dev/dxg")


def lack_of_cuda() -> str:
    if importlib.util.find_spec("torch") is None:
        return "PyTorch is not installed"
    import torch

    return "" if torch.backends.cuda.is_built() else "this PyTorch has no CUDA"


def gpu_count() -> int:
    may_have_one = "torch" in sys.modules or any(map(os.path.exists, _DRIVER_FILES))
    if not may_have_one or lack_of_cuda():
        return 0
    import torch

    return torch.cuda.device_count()


def gpu_name(number: int) -> str:
    import torch

    return torch.cuda.get_device_name(number)


def runner(network: _core.Network, device: str, precision: str) -> "Runner":
    from ._runner import Runner

    return Runner(network, device, precision)


def to_onnx(network: _core.Network) -> bytes:
    from ._onnx import to_onnx

    return to_onnx(network)


def check_has_model() -> None:
    from ._trainer import check_can_learn, present_training

    check_can_learn(present_training().code)


def check_resumes(averaged: _core.Network, optimizer_state: bytes) -> None:
    from ._trainer import check_resumes

    check_resumes(averaged, optimizer_state)


def trainer(*arguments: Any) -> "Trainer":
    from ._trainer import Trainer

    return Trainer(*arguments)


def join_ranks(store: _core.Store, rank: int, size: int, device: str) -> Callable[[], None]:
    from ._ranks import join

    return join(store, rank, size, device)
