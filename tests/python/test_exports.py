"""Our families in PyTorch and in ONNX Runtime, against `eval`."""

import numpy as np
import onnxruntime
import pytest
import torch
from models import OnPlanes
from package import command, programs_outputs, random_boards, shahmat
from program import ROOT
from program import shahmat as program

FIXTURES = ROOT / "tests/fixtures"
STORED = {
    "sparse": "builtin",
    "resnet": FIXTURES / "format-1/mish.net",
    "transformer": FIXTURES / "format-1/transformer.net",
    "pieces": FIXTURES / "format-1/pieces-1.net",
    **{name: FIXTURES / f"lc0/{name}.pb.gz" for name in ("dense", "map", "tower")},
}
BOARDS = [board for board in random_boards(24) if not board.chess960]


@pytest.fixture(scope="module")
def networks(tmp_path_factory, many_games):
    """With those, an SE network and a correction, all of whose weights show in their outputs."""
    folder, made = tmp_path_factory.mktemp("networks"), dict(STORED)
    correction = ["--config", "pieces-cpu", "--init", "builtin", "--set", "network.width=32"]
    for name, flags in {"se": ["--config", "resnet-tiny"], "correction": correction}.items():
        quick = ["--positions", 1, "--set", "rating.time_share=0", "--data", many_games]
        program("learn", "--run", folder / name, *flags, *quick)
        model = shahmat.Network(folder / name).module()
        torch.manual_seed(1)
        for parameter in model.parameters():
            parameter.data += 0.05 * torch.randn_like(parameter)
        made[name] = folder / f"{name}.net"
        shahmat.Network(model).save(made[name])
    return made


def assert_as_eval(network, batch, logits, wdl, plies):
    if logits.shape[1] == len(shahmat.POLICY_MOVES):
        logits = logits.gather(1, batch.moves)
    priors = logits.masked_fill(~batch.legal, -torch.inf).softmax(1)
    for row, expected in enumerate(programs_outputs(network, BOARDS)):
        moves = shahmat.Board(BOARDS[row].fen()).legal_moves
        policy = dict(zip(moves, priors[row].tolist(), strict=False))
        assert policy == pytest.approx(expected["policy"], abs=1e-4)
        assert wdl[row].tolist() == pytest.approx(expected["wdl"], abs=1e-4)
        assert float(plies[row]) == pytest.approx(expected["moves_left"], abs=1e-2)


def batch_for(network):
    family = shahmat.Network(network).family
    return shahmat.encode(BOARDS, family if family in ("sparse", "pieces") else "planes")


def run_onnx(path, batch):
    session = onnxruntime.InferenceSession(path)
    feed = {each.name: np.asarray(batch[each.name].contiguous()) for each in session.get_inputs()}
    return map(torch.from_numpy, session.run(None, feed))


@pytest.mark.parametrize("name", [*STORED, "se", "correction"])
def test_a_module_gives_the_outputs_of_eval_and_goes_back_into_a_file(name, networks, tmp_path):
    model, batch = shahmat.Network(networks[name]).module(), batch_for(networks[name])
    outputs = shahmat.forward(model, batch)
    parts = outputs.policy, outputs.wdl.softmax(1), 32 * outputs.moves_left.relu()
    assert_as_eval(networks[name], batch, *(part.detach() for part in parts))
    sum(part.sum() for part in parts).backward()
    assert all(parameter.grad is not None for parameter in model.parameters())
    shahmat.Network(model).save(tmp_path / "again.net")
    assert programs_outputs(tmp_path / "again.net", BOARDS) == programs_outputs(
        networks[name], BOARDS
    )


@pytest.mark.slow
@pytest.mark.parametrize("name", [*STORED, "se", "correction"])
def test_onnx_gives_the_outputs_of_eval(name, networks, tmp_path):
    shahmat.Network(networks[name]).save(tmp_path / "net.onnx", "onnx")
    batch = batch_for(networks[name])
    assert_as_eval(networks[name], batch, *run_onnx(tmp_path / "net.onnx", batch))
    assert str(ROOT).encode() not in (tmp_path / "net.onnx").read_bytes()


@pytest.mark.slow
def test_the_command_exports_a_users_module_and_replaces_only_its_own_kind(tmp_path):
    model, stored, out = OnPlanes(), tmp_path / "mine.net", tmp_path / "mine.onnx"
    shahmat.Network(model).save(stored)
    export = ["net", "export", stored, "--format", "onnx", "--out"]
    assert "python -m shahmat" in program(*export, out, status=2).stderr
    named = ["--model", "models:OnPlanes"]
    command(*export, out, *named)
    shahmat.Network(model).save(out, "onnx")
    command(*export, stored, *named, status=2)
    batch = shahmat.encode(BOARDS)
    policy, wdl, _ = run_onnx(out, batch)
    outputs = shahmat.forward(model, batch)
    assert policy.gather(1, batch.moves)[batch.legal].allclose(
        outputs.policy[batch.legal], atol=1e-5
    )
    assert wdl.allclose(outputs.wdl.softmax(1), atol=1e-5)
