"""A network's model on one device, as the search's threads and the lanes call it."""

import contextlib
from collections.abc import Callable, Mapping
from typing import Any

import torch
from torch import Tensor

from . import _core, _torch_threads
from ._batch import Batch
from ._errors import Error, InputError
from ._known import Code, alone, module_of
from ._models import PLIES_PER_UNIT, forward, interface_of

_TYPES = {"fp32": torch.float32, "fp16": torch.float16, "bf16": torch.bfloat16}


def resolved(precision: str, device: torch.device) -> str:
    if precision == "auto":
        has_bf16 = device.type == "cuda" and torch.cuda.get_device_capability(device)[0] >= 8
        return "bf16" if has_bf16 else "fp32"
    if precision not in _TYPES:
        raise InputError(f"PyTorch runs a network in fp32, fp16 or bf16, and not in {precision}")
    return precision


def autocast(precision: str, device: torch.device) -> contextlib.AbstractContextManager[Any]:
    if precision == "fp32":
        return contextlib.nullcontext()
    # All threads share the cache of cast weights, so one's stream would read what another's has yet
    # to write.
    return torch.autocast(device.type, _TYPES[precision], cache_enabled=False)


class Runner:
    def __init__(self, network: _core.Network, device: str, precision: str) -> None:
        self._device = torch.device(device)
        is_ours = network.family != "module"
        if is_ours and precision == "auto" and self._device.type == "cuda":
            precision = "fp16"
        self._precision = resolved(precision, self._device)
        self._use(module_of(network, device))
        self._encoding = interface_of(self._code.model).encoding
        self.path = f"{self._precision} in PyTorch{', compiled' if self._code.compiler else ''}"

    def take_up(self, network: _core.Network) -> None:
        """Batches under way end with the weights that they began with."""
        if network.family != "module":
            self._use(module_of(network, str(self._device)))
            return
        # Two runs' networks may have the same tensors, and yet other code.
        try:
            self._use(module_of(network, str(self._device), among=[self._code]))
        except InputError:
            self._use(module_of(network, str(self._device)))

    def _use(self, code: Code) -> None:
        if self._device.type == "cuda":
            torch.cuda.current_stream(self._device).synchronize()
        self._code, self._model = code, code.compiled()

    def __call__(self, arrays: Mapping[str, Any]) -> Tensor:
        """A row for each position: win, draw, loss, the plies left, and then the priors."""
        _torch_threads.use_threads(1)
        batch = Batch(self._encoding, arrays).to(self._device)
        rows = self._outputs(batch, self._precision)
        is_finite = rows[:, :5].sum(1).isfinite()
        if self._precision == "fp16" and not is_finite.all():
            rows = self._outputs(batch, "fp32")
            is_finite = rows[:, :5].sum(1).isfinite()
        # The search passes over the odd position.
        if not is_finite.any():
            raise Error("the model's outputs are not finite")
        return rows

    @torch.no_grad()
    def _outputs(self, batch: Batch, precision: str) -> Tensor:
        with alone(), autocast(precision, self._device):
            outputs = forward(self._model, batch)
        left = outputs.moves_left
        plies = outputs.wdl.new_zeros(len(batch)) if left is None else left.relu()
        parts = outputs.wdl.softmax(1), plies[:, None] * PLIES_PER_UNIT
        return torch.cat([*parts, outputs.policy.softmax(1)], 1).cpu()

    def lane(self) -> Callable[[Mapping[str, Any]], Tensor]:
        """With a stream of its own, so that a GPU works while the next batch is launched."""
        if self._device.type != "cuda":
            return self
        stream = torch.cuda.Stream(self._device)

        def run(arrays: Mapping[str, Any]) -> Tensor:
            with torch.cuda.device(self._device), torch.cuda.stream(stream):
                return self(arrays)

        return run
