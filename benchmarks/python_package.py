"""Speeds of the Python package: ./run python benchmarks/python_package.py [--device cuda]"""

import argparse
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import shahmat
import torch
from torch import Tensor, nn

sys.path.append(str(Path(__file__).parents[1] / "examples"))
from transformer import Transformer  # noqa: E402

CPU_BATCH, GPU_BATCH = 128, 1024


class Free(nn.Module):
    def forward(self, legal: Tensor, squares: Tensor) -> tuple[Tensor, Tensor]:
        return legal.new_zeros(legal.shape, dtype=torch.float), legal.new_zeros(
            len(legal), 3
        ).float()


class Meter:
    """Counts the positions that a model is given, once the start is over."""

    def __init__(self) -> None:
        self.calls: list[tuple[float, int]] = []

    def attach(self, model: nn.Module) -> None:
        def count(_: nn.Module, __: Any, outputs: tuple[Tensor, Tensor]) -> None:
            self.calls.append((time.perf_counter(), len(outputs[0])))

        model.register_forward_hook(count)

    def take_rate(self) -> float:
        calls, self.calls[:] = self.calls[:], []
        late = calls[len(calls) // 3 : len(calls) * 9 // 10]
        return sum(size for _, size in late[1:]) / (late[-1][0] - late[0][0])


def in_threads(count: int, work: Callable[[], None]) -> None:
    threads = [threading.Thread(target=work) for _ in range(count)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()


def measure_model(model: nn.Module, games: Path, device: str, threads: int, seconds: float) -> str:
    on_gpu = device != "cpu"
    size = GPU_BATCH if on_gpu else CPU_BATCH
    batch = next(iter(shahmat.Dataset(games, size, encoding=model))).to(device)
    meter = Meter()
    meter.attach(model.to(device).eval())

    def alone() -> None:
        torch.set_num_threads(1)
        end = time.perf_counter() + seconds / 2
        with torch.no_grad(), torch.autocast("cuda", torch.bfloat16, enabled=on_gpu):
            while time.perf_counter() < end:
                shahmat.forward(model, batch)
        if on_gpu:
            torch.cuda.synchronize()

    def rate_alone() -> float:
        in_threads(1 if on_gpu else threads, alone)
        return meter.take_rate()

    before = rate_alone()
    with tempfile.TemporaryDirectory() as out:
        shahmat.selfplay(
            model, out, minutes=seconds / 60, config="module", threads=threads, device=device
        )
    playing = meter.take_rate()
    peak = max(before, rate_alone())
    return f"{threads} | {peak:,.0f} | {playing:,.0f} | {playing / peak:.0%}"


def dataset_rate(games: Path, encoding: str, seconds: float, unpacks: bool) -> float:
    dataset = shahmat.Dataset(games, encoding=encoding)
    start, positions = time.perf_counter(), 0
    while time.perf_counter() < start + seconds:
        for batch in dataset:
            positions += len(batch)
            for name in batch.names if unpacks else ():
                batch[name]
    return positions / (time.perf_counter() - start)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cpu", help="cpu or cuda")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--seconds", type=float, default=10, help="of each measurement")
    flags = parser.parse_args()
    models = {"none": Free(), "transformer 2x32": Transformer(32, 2)}
    width, layers = (128, 4) if flags.device == "cpu" else (256, 8)
    models[f"transformer {layers}x{width}"] = Transformer(width, layers)
    torch.set_num_threads(1)
    with tempfile.TemporaryDirectory() as folder:
        games = Path(folder)
        shahmat.selfplay("builtin", games, positions=200_000, seed=1, quiet=True)
        print("| Model | Threads | Alone | In self-play | Share |\n|---|---|---|---|---|")
        for name, model in models.items():
            figures = measure_model(model, games, flags.device, flags.threads, flags.seconds)
            print(f"| {name} | {figures} |", flush=True)
        if flags.device != "cpu":
            return
        print("\n| Dataset | Packed | With every tensor unpacked |\n|---|---|---|")
        for encoding in ("planes", "squares", "sparse", "pieces"):
            rates = (
                dataset_rate(games, encoding, flags.seconds / 5, each) for each in (False, True)
            )
            print(f"| {encoding} |", *(f"{rate:,.0f} |" for rate in rates), flush=True)


if __name__ == "__main__":
    main()
