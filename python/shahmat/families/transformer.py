import torch
from torch import Tensor

from .. import _core
from .._batch import table
from . import attention
from .common import ACTIVATIONS, FamilyModule, Heads

_PIECE_PLANES = 12


class Transformer(FamilyModule):
    """Lc0's transformer over the 64 squares. Its policy is over the 1,858 moves."""

    def __init__(self, network: _core.Network) -> None:
        super().__init__(network)
        self.register_buffer("places", attention.policy_places(), persistent=False)
        cpu = torch.device("cpu")
        reach = -torch.eye(64)
        reach[table("origins", cpu), table("destinations", cpu)] = 1
        self.register_buffer("positional_map", reach, persistent=False)

    def forward(self, planes: Tensor) -> Heads:
        settings = self.settings
        activate = ACTIVATIONS[settings["activation"]]
        smolgen = ACTIVATIONS[settings["smolgen_activation"]]
        shape = attention.Encoder(
            settings["heads"],
            ACTIVATIONS[settings["ffn_activation"]],
            branch_scale=(2 * settings["layers"]) ** -0.25,
            epsilon=1e-3 if settings["dense_width"] > 0 else 1e-6,
            smolgen_activation=smolgen if settings["smolgen_channels"] > 0 else None,
        )
        x = self.embedded(planes.flatten(2).mT, shape)
        for layer in range(settings["layers"]):
            x = attention.encoder_layer(self, f"layer{layer}", shape, x)

        def head(name: str) -> Tensor:
            board = activate(self.dense(f"{name}_embedding", x)).flatten(1)
            return self.dense(f"{name}_out", activate(self.dense(f"{name}_hidden", board)))

        policy = attention.policy(self, x, activate, shape.ffn_activation)
        return policy, head("value"), head("moves_left")[:, 0]

    def embedded(self, squares: Tensor, shape: attention.Encoder) -> Tensor:
        is_dense = self.settings["dense_width"] > 0
        if is_dense:
            board = self.dense("board", squares[..., :_PIECE_PLANES].flatten(1))
            extra = board.view(squares.shape[0], 64, -1)
        else:
            extra = self.tensor("positional_map").expand(squares.shape[0], -1, -1)
        x = self.dense("embedding", torch.cat([squares, extra], 2))
        x = ACTIVATIONS[self.settings["activation"]](x)
        if is_dense:
            x = attention.norm(self, "embedding", x, shape.epsilon)
        if self.settings["gates"]:
            x = x * self.tensor("gates_factor").T + self.tensor("gates_shift").T
        return attention.feed_forward(self, "embedding_ffn", shape, x) if is_dense else x
