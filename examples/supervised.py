"""A small convolutional network learns to predict the moves of some games, in a plain loop.

./run python examples/supervised.py games.pgn
./run uci --net human.net --model examples/supervised.py:Convolutional
"""

import argparse

import shahmat
import torch
from torch import Tensor, nn
from torch.utils.data import DataLoader


class Convolutional(nn.Module):
    def __init__(self, width: int = 32) -> None:
        super().__init__()
        self.tower = nn.Sequential()
        for inputs in (112, width, width):
            convolution = nn.Conv2d(inputs, width, 3, padding=1, bias=False)
            self.tower.extend([convolution, nn.BatchNorm2d(width), nn.ReLU()])
        self.policy = nn.Linear(64 * width, len(shahmat.POLICY_MOVES))
        self.value = nn.Linear(width, 3)

    def forward(self, planes: Tensor) -> tuple[Tensor, Tensor]:
        x = self.tower(planes)
        return self.policy(x.flatten(1)), self.value(x.mean((2, 3)))


def main() -> None:
    parser = argparse.ArgumentParser(description="Learns from PGN, and saves the network.")
    parser.add_argument("pgn", nargs="+", help="files, compressed or not, or folders of them")
    parser.add_argument("--games", default="human-games", help="where they are kept, imported")
    parser.add_argument("--out", default="human.net")
    parser.add_argument("--epochs", type=int, default=3)
    flags = parser.parse_args()

    games = shahmat.import_games(flags.pgn, flags.games)
    split = {"window.held_out_share": 0.05}
    training = shahmat.Dataset(games, 256, settings=split, augment=False)
    held_out = shahmat.Dataset(games, 256, settings=split, held_out=True)

    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    torch.manual_seed(1)
    model = Convolutional().to(device)
    optimizer = torch.optim.AdamW(model.parameters(), lr=1e-3)
    for epoch in range(1, flags.epochs + 1):
        model.train()
        for batch in DataLoader(training, batch_size=None, num_workers=1):
            batch = batch.to(device)
            losses = shahmat.losses(shahmat.forward(model, batch), batch)
            optimizer.zero_grad()
            torch.autograd.backward(losses["policy_loss"] + losses["value_loss"])
            optimizer.step()

        model.eval()
        hits = positions = 0.0
        with torch.no_grad():
            for batch in (each.to(device) for each in held_out):
                losses = shahmat.losses(shahmat.forward(model, batch), batch)
                hits += float(losses["move_accuracy"]) * len(batch)
                positions += len(batch)
        print(f"Epoch {epoch}: it predicts {hits / positions:.1%} of the held-out moves")
        shahmat.Network(model).save(flags.out)


if __name__ == "__main__":
    main()
