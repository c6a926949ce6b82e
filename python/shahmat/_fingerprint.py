"""A hash of a model's code and options, to tell apart models that have the same tensors."""

import functools
import hashlib
from types import CodeType

from torch import Tensor, nn, tensor

PARTS = 4


def fingerprint_of(model: nn.Module) -> Tensor:
    """It differs between versions of Python, and misses what a model calls outside its classes."""
    described = []
    for name, module in model.named_modules():
        options = {key: each for key, each in vars(module).items() if key != "training"}
        own_classes = (c for c in type(module).__mro__ if not c.__module__.startswith("torch."))
        methods = [each for kind in own_classes for each in vars(kind).values()]
        described.append([name, type(module).__qualname__, _plain(options), _plain(methods, False)])
    dtypes = [str(each.dtype) for each in model.state_dict().values() if isinstance(each, Tensor)]
    digest = hashlib.sha256(repr([described, dtypes]).encode()).digest()
    # In 16 bits each, which a float holds exactly.
    return tensor([float(int.from_bytes(digest[2 * i : 2 * i + 2])) for i in range(PARTS)])


def _plain(value: object, keeps_text: bool = True, depth: int = 0) -> object:
    """Only what is the same in every process."""
    if value is None or isinstance(value, int | float):
        return value
    if isinstance(value, str):
        return value if keeps_text else None
    if depth > 4 or isinstance(value, nn.Module | Tensor):
        return None
    inner = functools.partial(_plain, depth=depth + 1)
    if isinstance(value, list | tuple):
        return [inner(each, keeps_text) for each in value]
    if isinstance(value, dict):
        return [(key, inner(each)) for key, each in value.items() if isinstance(key, str)]
    if isinstance(value, functools.partial):
        return inner([value.func, value.args, value.keywords])
    code = getattr(value, "__code__", value)
    if isinstance(code, CodeType):
        return [code.co_code, code.co_names, inner(code.co_consts)]
    if hasattr(value, "__dataclass_fields__") and not isinstance(value, type):
        return inner({name: getattr(value, name, None) for name in value.__dataclass_fields__})
    return getattr(value, "__name__", None)
