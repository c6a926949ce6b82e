"""Users' models, as small as they can be."""

import shahmat
import torch
from torch import nn


class Tiny(nn.Module):
    def __init__(self, activation=torch.relu, width=8):
        super().__init__()
        self.activation = activation
        self.rows = nn.EmbeddingBag(64 * 16, width, mode="sum")
        self.norm = nn.BatchNorm1d(width)
        self.policy = nn.Linear(width, 128)
        self.value = nn.Linear(width, 3)
        self.register_buffer("offsets", 16 * torch.arange(64))
        self.register_buffer("mask", torch.tensor([0, -torch.inf]))

    def forward(self, squares, origins, destinations):
        x = self.activation(self.norm(self.rows(squares + self.offsets)))
        logits = self.policy(x) * self.mask.softmax(0)[0]
        return logits.gather(1, origins) + logits.gather(1, 64 + destinations), self.value(x)


class OnPlanes(nn.Module):
    def __init__(self):
        super().__init__()
        self.layer = nn.Linear(13 * 64, 1858 + 2)
        self.unused = nn.Parameter(torch.zeros(()))

    def forward(self, x):
        policy, value, moves_left = self.layer(x[:, :13].flatten(1)).split([1858, 1, 1], 1)
        return {"policy": policy, "value": value, "moves_left": moves_left, "size": value.abs()}


class Momentum(shahmat.Step):
    def make_optimizer(self):
        return torch.optim.SGD(self.model.parameters(), lr=0.01, momentum=0.9)

    def losses(self, model, batch):
        figures = super().losses(model, batch)
        return figures | {"own_rate": torch.tensor(self.optimizer.param_groups[0]["lr"])}
