"""The code that the user has named. Nothing else is ever run for a stored module."""

import contextlib
import copy
import functools
import threading
import weakref
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import torch
from torch import nn

from . import _core
from ._batch import stored_name
from ._errors import InputError
from ._models import interface_of, unwrapped
from ._weights import (
    SIGNATURE,
    SIGNED_POSITIONS,
    layout_of,
    load_weights,
    signature_of,
    stored_layout,
    stored_tensors,
    values_of,
)
from .families import FAMILIES, FamilyModule

type Compiler = Callable[[nn.Module], nn.Module]

# Of logarithms of probabilities. It leaves room for a GPU's TF32, and for weights in 16 bits.
_LARGEST_DIFFERENCE = 0.02
_compiler_lock = threading.RLock()


@dataclass(frozen=True)
class Code:
    model: nn.Module
    compiler: Compiler | None = None

    def copy_to(self, device: torch.device | str) -> "Code":
        with alone():
            return Code(copy.deepcopy(self.model).to(device).eval(), self.compiler)

    def compiled(self, wrapped: nn.Module | None = None) -> nn.Module:
        model = self.model if wrapped is None else wrapped
        return model if self.compiler is None else self.compiler(model)


_known: list[Code] = []
_code_of_instance: weakref.WeakKeyDictionary[nn.Module, Code] = weakref.WeakKeyDictionary()


def alone() -> contextlib.AbstractContextManager[object]:
    """For any use of a model: while torch.compile traces one, it changes all, in every thread."""
    compiles = any(code.compiler for code in _known)
    return _compiler_lock if compiles else contextlib.nullcontext()


def use_model(model: nn.Module, *, compile: bool | Compiler = False) -> None:
    """Lets this process run stored networks of this model. Its present weights do not matter.

    `compile` is True for `torch.compile`, or a function to use in its place. A model that is
    compiled already is compiled anew, with the default options.
    """
    code_of(model, compile)


def code_of(model: nn.Module, compile: bool | Compiler = False) -> Code:
    interface_of(model)
    plain = unwrapped(model)
    was_compiled = hasattr(model, "_orig_mod") or plain._compiled_call_impl is not None
    compiler = compile if callable(compile) else None
    if compiler is None and (compile or was_compiled):
        compiler = functools.partial(torch.compile, dynamic=True)  # type: ignore[assignment]
    code = Code(plain, compiler).copy_to("cpu")
    if any(map(nn.parameter.is_lazy, plain.state_dict().values())):
        signature_of(code.model, torch.device("cpu"))  # from which lazy layers take their sizes
    earlier = _code_of_instance.get(plain)
    if earlier is not None and _is_same_code(earlier, code):
        _known.remove(earlier)
    _known.append(code)
    _code_of_instance[plain] = code
    return code


def _is_same_code(earlier: Code, code: Code) -> bool:
    """An instance may have been changed since, as for the next experiment."""
    if layout_of(earlier.model) != layout_of(code.model):
        return False
    cpu = torch.device("cpu")
    try:
        with alone():
            earlier.model.load_state_dict(code.model.state_dict())
            return signature_of(earlier.model, cpu).equal(signature_of(code.model, cpu))
    except RuntimeError:
        return False  # it runs only on a GPU


def network_of(model: nn.Module) -> _core.Network:
    plain = unwrapped(model)
    if isinstance(plain, FamilyModule) and type(plain) is FAMILIES[plain.family]:
        values = values_of(plain)
        by_name = dict(zip(plain.state_dict(), values, strict=True))
        ordered = [by_name[name] for name in plain.stored_order]
        return _core.family_network(plain.family, plain.settings, ordered, False)
    device = next(iter(plain.state_dict().values()), torch.empty(0)).device
    return module_network(code_of(model).copy_to(device).model, device, from_zero=False)


def module_network(model: nn.Module, device: torch.device, from_zero: bool) -> _core.Network:
    with alone():
        signature = signature_of(model, device)
    return _core.module_network(
        stored_name(interface_of(model).encoding),
        type(model).__qualname__,
        [*layout_of(model), (SIGNATURE, [len(signature)])],
        [*values_of(model), signature],
        from_zero,
    )


def module_of(network: _core.Network, device: str, among: Iterable[Code] | None = None) -> Code:
    """A new model with the network's weights: of our own, or of the code that gives its outputs."""
    if network.family in FAMILIES:
        return Code(FAMILIES[network.family](network).to(device).eval())
    codes = [*(reversed(_known) if among is None else among)]
    if not codes:
        raise InputError(
            f"this network is a {network.description}, whose code is run only if you name it: "
            "call shahmat.use_model(YourModel()), or give a command --model FILE.py:NAME"
        )
    fitting = [code.copy_to(device) for code in codes if not _misfit(code.model, network)]
    if not fitting:
        raise InputError(
            f"this network is a {network.description}, which {type(codes[0].model).__name__} "
            f"does not fit: {_misfit(codes[0].model, network)}"
        )
    differences = [_difference(code.model, network, torch.device(device)) for code in fitting]
    if not min(differences) <= _LARGEST_DIFFERENCE:
        raise InputError(
            f"this network is a {network.description}. {type(fitting[0].model).__name__} has its "
            f"tensors, but gives other outputs with them (by {min(differences):.2g}): its code "
            "differs, or is random in eval() mode"
        )
    return fitting[differences.index(min(differences))]


def _misfit(model: nn.Module, network: _core.Network) -> str:
    if stored_name(interface_of(model).encoding) != network.encoder:
        return f"it reads another encoding than {network.encoder}"
    own, stored = layout_of(model), stored_layout(network)
    for name in dict(stored) | dict(own) if own != stored else ():
        ours, theirs = dict(own).get(name, "missing"), dict(stored).get(name, "missing")
        if ours != theirs:
            return f"its {name} is {ours}, and the network's {theirs}"
    return "" if own == stored else "its tensors are in another order"


def _difference(model: nn.Module, network: _core.Network, device: torch.device) -> float:
    with alone():
        load_weights(model, network)
        seen = signature_of(model, device)
    expected = stored_tensors(network).get(SIGNATURE)
    if expected is None or expected.shape != seen.shape:
        raise InputError(f"this {network.description} has no signature: the file is not ours")
    differences = ((seen - expected).abs() / expected.abs().clamp(min=1)).view(
        len(SIGNED_POSITIONS), -1
    )
    # Not the largest of all: rounding may tip a choice within the model, for one position.
    return float(differences.amax(1).sort().values[-2])
