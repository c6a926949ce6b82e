"""Our own families of networks, in plain PyTorch. `Network.module()` makes one."""

from collections.abc import Callable

from .. import _core
from .common import FamilyModule
from .pieces import Pieces
from .resnet import ResNet
from .sparse import Sparse
from .transformer import Transformer

FAMILIES: dict[str, Callable[[_core.Network], FamilyModule]] = {
    "sparse": Sparse,
    "pieces": Pieces,
    "resnet": ResNet,
    "transformer": Transformer,
}
__all__ = ["FAMILIES", "FamilyModule", "Pieces", "ResNet", "Sparse", "Transformer"]
