import torch
import torch.nn.functional as F
from torch import Tensor

from .. import _core
from .._batch import table
from . import attention
from .common import ACTIVATIONS, FamilyModule, Heads


class ResNet(FamilyModule):
    """Lc0's residual network, with squeeze and excitation. Its policy is over the 1,858 moves."""

    def __init__(self, network: _core.Network) -> None:
        super().__init__(network)
        has_attention = self.settings["policy_width"] > 0
        cpu = torch.device("cpu")
        places = attention.policy_places() if has_attention else table("outputs", cpu).clone()
        self.register_buffer("places", places, persistent=False)

    def forward(self, planes: Tensor) -> Heads:
        x = self.activate(self.normalised_conv("stem", planes))
        for number in range(self.settings["blocks"]):
            x = self.block(f"block{number}", x)
        return self.policy(x), self.head("value", x), self.head("moves_left", x)[:, 0]

    def activate(self, x: Tensor) -> Tensor:
        return ACTIVATIONS[self.settings["activation"]](x)

    def normalised_conv(self, name: str, x: Tensor) -> Tensor:
        weight, mean, variance, gamma, beta = (
            self.tensor(f"{name}_{part}")
            for part in ("weight", "mean", "variance", "gamma", "beta")
        )
        x = F.conv2d(x, weight, padding=weight.shape[2] // 2)
        return F.batch_norm(x, mean, variance, gamma, beta, self.training)

    def block(self, name: str, x: Tensor) -> Tensor:
        y = self.activate(self.normalised_conv(f"{name}_conv1", x))
        y = self.normalised_conv(f"{name}_conv2", y)
        if self.settings["se_width"] > 0:
            squeezed = self.activate(self.dense(f"{name}_se1", y.mean((2, 3))))
            gate, shift = self.dense(f"{name}_se2", squeezed)[..., None, None].chunk(2, 1)
            y = gate.sigmoid() * y + shift
        return self.activate(x + y)

    def policy(self, x: Tensor) -> Tensor:
        if self.settings["policy_width"] > 0:
            return attention.policy(self, x.flatten(2).mT, F.selu, F.selu)
        x = self.activate(self.normalised_conv("policy_conv", x))
        if self.settings["policy_channels"] > 0:
            return self.dense("policy_out", x.flatten(1))
        weight, bias = self.tensor("policy_out_weight"), self.tensor("policy_out_bias")
        return F.conv2d(x, weight, bias, padding=1).flatten(1)[:, self.tensor("places")]

    def head(self, name: str, x: Tensor) -> Tensor:
        x = self.activate(self.normalised_conv(f"{name}_conv", x)).flatten(1)
        return self.dense(f"{name}_out", self.activate(self.dense(f"{name}_hidden", x)))
