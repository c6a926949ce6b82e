import contextlib
import sys
from collections.abc import Callable, Iterator

import torch
from torch import nn

from . import _core, _known
from ._errors import InputError
from ._named import Named, load
from ._step import Step
from ._trainer import StepMaker, Training, first_network, training


@contextlib.contextmanager
def use_named(named: Named) -> Iterator[Callable[[int], _core.Network]]:
    """Yields how a new run gets its first network, which is of the first model."""
    codes = [_known.code_of(_model_of(spec), named.compile) for spec in named.models]
    step: StepMaker = load(named.steps[-1]) if named.steps else Step

    def seeded_network(seed: int) -> _core.Network:
        torch.manual_seed(seed)
        return first_network(_known.Code(_model_of(named.models[0])), from_zero=True)

    with training(Training(codes[0], step)):
        yield seeded_network


def _model_of(spec: str) -> nn.Module:
    made = load(spec)
    with contextlib.redirect_stdout(sys.stderr):
        model = made() if callable(made) and not isinstance(made, nn.Module) else made
    if not isinstance(model, nn.Module):
        raise InputError(f"{spec} must be a torch.nn.Module, or make one with no arguments")
    return model
