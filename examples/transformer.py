"""A small transformer learns chess from zero.

./run python examples/transformer.py
./run match runs/mine builtin --nodes 100 --model examples/transformer.py:Transformer
"""

import argparse

import shahmat
import torch
from torch import Tensor, nn


class Transformer(nn.Module):
    """A token for each square. A move's logit is its origin's query times its destination's key."""

    def __init__(self, width: int = 32, layers: int = 2) -> None:
        super().__init__()
        self.pieces = nn.Embedding(16, width)
        self.places = nn.Parameter(0.5 * torch.randn(64, width))
        self.layers = nn.Sequential(
            *(
                nn.TransformerEncoderLayer(
                    width, width // 16, 2 * width, dropout=0, batch_first=True, norm_first=True
                )
                for _ in range(layers)
            ),
            nn.LayerNorm(width),
        )
        self.moves = nn.Linear(width, 2 * width)
        self.promotions = nn.Parameter(torch.zeros(5))
        self.value = nn.Linear(width, 3)

    # These names choose the inputs: see docs/python.md.
    def forward(
        self, squares: Tensor, origins: Tensor, destinations: Tensor, promotions: Tensor
    ) -> tuple[Tensor, Tensor]:
        x = self.layers(self.pieces(squares) + self.places)
        queries, keys = self.moves(x).chunk(2, dim=2)
        pairs = (queries @ keys.mT).flatten(1) / x.shape[2]
        policy = pairs.gather(1, 64 * origins + destinations) + self.promotions[promotions]
        return policy, self.value(x.sum(1) / 16)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Trains, or resumes, and then plays a match.")
    parser.add_argument("--run", default="runs/mine")
    parser.add_argument("--minutes", type=float, default=20)
    parser.add_argument("--games", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    flags = parser.parse_args()

    torch.manual_seed(flags.seed)
    model = Transformer()
    untrained = shahmat.Network(model)
    run = shahmat.train(model, flags.run, minutes=flags.minutes, seed=flags.seed)
    print("Against its untrained self:", shahmat.match(run, untrained, games=flags.games, nodes=16))
