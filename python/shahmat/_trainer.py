"""What a run needs around a Step: the average, the schedule, checkpoints and the other ranks."""

import contextlib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn

from . import _core, _optimizer_state, _ranks
from ._batch import Batch
from ._errors import Error, InputError, OutOfDeviceMemory
from ._known import Code, alone, check_fits, module_of
from ._models import interface_of
from ._runner import resolved
from ._step import Step, StepSettings
from ._weights import load_weights, signature_of, values_of

type StepMaker = Callable[[nn.Module, StepSettings], Step]

# Early on the average is short, or it would hold on to the random first weights.
_FIRST_AVERAGE = 9


@dataclass(frozen=True)
class Training:
    code: Code
    step: StepMaker | None


_present: list[Training] = []


@contextlib.contextmanager
def training(own: Training) -> Iterator[None]:
    if _present:
        raise Error("a process trains one model at a time")
    _present.append(own)
    try:
        yield
    finally:
        _present.clear()


def present_training() -> Training:
    if not _present:
        raise InputError("this run trains a module: name its code with --model FILE.py:NAME")
    return _present[0]


def check_can_learn(code: Code) -> None:
    if not any(each.requires_grad for each in code.model.parameters()):
        raise InputError("the model has no parameters to learn")


def check_resumes(averaged: _core.Network, optimizer_state: bytes) -> None:
    named = present_training()
    check_fits(named.code, averaged)
    earlier = _optimizer_state.step_in(optimizer_state) if optimizer_state else None
    if named.step is None and earlier not in (None, _name_of(Step)):
        raise InputError(
            f"this run has learned by the step {earlier}: name it again, by step= or --step, or "
            "else name shahmat.Step to go on without it"
        )


def _name_of(step: StepMaker) -> str:
    return str(getattr(step, "__qualname__", type(step).__qualname__))


class Trainer:
    def __init__(
        self,
        weights: _core.Network,
        averaged: _core.Network,
        optimizer_state: bytes,
        updates: int,
        settings: dict[str, Any],
        device: str,
        has_ranks: bool,
        note: Callable[[str], None],
    ) -> None:
        self._device = torch.device(device)
        self._has_ranks, self._is_aligned = has_ranks, False
        self.updates = updates
        precision = resolved(settings["precision"], self._device)
        if precision == "fp16":
            raise InputError("learner.precision is fp16, but a module learns in bf16 or fp32")
        self._settings = StepSettings(**settings | {"precision": precision})

        named = present_training()
        average = module_of(averaged, device, among=[named.code])
        self._averaged = average.model
        self._encoding = interface_of(self._averaged).encoding
        code = average.copy_to(device)
        self._model = code.model.train()
        load_weights(self._model, weights)
        shared = None
        if has_ranks:
            shared = nn.parallel.DistributedDataParallel(self._model, find_unused_parameters=True)
        self._step_name = _name_of(named.step or Step)
        self._step = (named.step or Step)(code.compiled(shared), self._settings)
        self._first_rates = [float(group["lr"]) for group in self._step.optimizer.param_groups]
        if optimizer_state and not _optimizer_state.restore(self._step.optimizer, optimizer_state):
            note("the optimizer is not the one in the checkpoint, so it begins with no state")

    def step(self, parts: list[Mapping[str, Any]], rate: float) -> dict[str, float] | None:
        share = rate / self._settings.learning_rate if rate > 0 else 0
        for group, first in zip(self._step.optimizer.param_groups, self._first_rates, strict=True):
            group["lr"] = first * share
        statistics = [(each, each.clone()) for each in self._model.buffers()]
        figures = None
        try:
            with self._on_device():
                figures = self._step([self._batch_of(arrays) for arrays in parts])
        finally:
            # Or one batch that is not finite would spoil batch norm for good.
            for buffer, before in statistics if figures is None else ():
                buffer.copy_(before)
        if figures is None:
            return None
        self.updates += 1
        self._move_average()
        return _as_numbers(figures)

    def validate(self, arrays: Mapping[str, Any]) -> dict[str, float]:
        with self._on_device(), torch.no_grad():
            return _as_numbers(self._step.losses(self._averaged, self._batch_of(arrays)))

    def align(self) -> int:
        """Gives every rank the state of the first, and returns how many had other weights."""
        if not self._has_ranks:
            return 0
        with self._on_device():
            differed = _ranks.take_from_first(self._model.parameters())
            drifted = _ranks.count(differed, self._device)
            if drifted or not self._is_aligned:
                _ranks.take_from_first(self._averaged.state_dict().values())
                state = _ranks.first_ranks_bytes(self.optimizer_bytes(), self._device)
                _optimizer_state.restore(self._step.optimizer, state)
                is_first = torch.distributed.get_rank() == 0
                self.updates = _ranks.count(self.updates * is_first, self._device)
        self._is_aligned = True
        return drifted

    def weights(self) -> list[Tensor]:
        return [*values_of(self._model), self._signature()]

    def averaged_weights(self) -> list[Tensor]:
        return [*values_of(self._averaged), self._signature()]

    def optimizer_bytes(self) -> bytes:
        return _optimizer_state.to_bytes(self._step.optimizer, self._step_name)

    def _signature(self) -> Tensor:
        with self._on_device():
            return signature_of(self._averaged, self._device)

    def _batch_of(self, arrays: Mapping[str, Any]) -> Batch:
        return Batch(self._encoding, arrays).to(self._device)

    @torch.no_grad()
    def _move_average(self) -> None:
        young = _FIRST_AVERAGE / (self.updates + _FIRST_AVERAGE)
        share = max(young, 1 - self._settings.average_decay)
        torch._foreach_lerp_([*self._averaged.parameters()], [*self._model.parameters()], share)
        for averaged, present in zip(self._averaged.buffers(), self._model.buffers(), strict=True):
            if present.is_floating_point():
                averaged.copy_(averaged.where(averaged == present, averaged.lerp(present, share)))
            else:
                averaged.copy_(present)

    @contextlib.contextmanager
    def _on_device(self) -> Iterator[None]:
        on_gpu = self._device.type == "cuda"
        try:
            with alone(), torch.cuda.device(self._device) if on_gpu else contextlib.nullcontext():
                yield
        except torch.OutOfMemoryError:
            raise OutOfDeviceMemory(f"{self._device} ran out of memory in training") from None


def _as_numbers(figures: Mapping[str, Tensor | float]) -> dict[str, float]:
    return {name: float(value) for name, value in figures.items()}
