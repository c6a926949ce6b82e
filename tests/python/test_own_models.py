"""A user's module in the loop."""

import json
import re
import shutil
import signal
import sys

import chess.engine
import pytest
import torch
from models import Momentum, OnPlanes, Tiny
from package import MODELS, QUICK, QUICK_FLAGS, TINY, command, python, random_boards, shahmat
from program import DATA, ROOT, as_srun, newest_step, series, wait_until
from program import shahmat as program
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

FIXTURE = ROOT / "tests/fixtures/format-3/module-run"


@pytest.fixture(autouse=True)
def no_code_is_known():
    from shahmat import _known

    _known._known.clear()


def seeded(make=Tiny, **options):
    torch.manual_seed(1)
    return make(**options)


def train(model, run, positions=3000, settings=None, **options):
    options = {"seed": 1, "threads": 1} | options
    return shahmat.train(
        model, run, positions=positions, settings=QUICK | (settings or {}), **options
    )


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    model = seeded()
    rated = {"rating.time_share": 0.02, "rating.games": 2, "rating.nodes": 2}
    return train(model, tmp_path_factory.mktemp("runs") / "it's mine", settings=rated), model


def test_the_run_is_an_ordinary_one(finished):
    run, _ = finished
    status = json.loads(program("status", "--run", run.path, "--json").stdout)
    assert status["finished"] and status["elo"] == run.elo < 0
    assert "module Tiny" in program("net", "info", run.path).stdout
    assert run.metrics()[-1]["held_out/move_accuracy"] > 0
    events = EventAccumulator(str(run.path / "metrics")).Reload()
    assert len(events.Scalars("train/policy_loss")) > 3
    assert sum(len(game.moves) for game in shahmat.games(run)) >= 3000


def test_the_model_ends_with_the_runs_weights_and_the_search_sees_its_outputs(finished):
    run, model = finished
    assert not model.value.weight.equal(seeded().value.weight) and model.mask[1] == -torch.inf
    boards = random_boards(300)
    batch = shahmat.encode(boards, "squares")
    outputs = shahmat.forward(model.eval(), batch)
    # With bf16 it goes through a GPU's lanes.
    for precision, bar in (("auto", 1e-5), ("bf16", 0.05)):
        network = shahmat.Network(run, model=Tiny(), precision=precision)
        for row, seen in enumerate(network.evaluate(boards)):
            assert seen.wdl == pytest.approx(outputs.wdl[row].softmax(0).tolist(), abs=bar)
            expected = outputs.policy[row].softmax(0)[batch.legal[row]].tolist()
            assert list(seen.policy.values()) == pytest.approx(expected, abs=bar)
        assert all(found.nodes > 0 for found in shahmat.search(network, boards[:20], nodes=8))


def test_no_code_runs_unless_it_is_named_and_only_the_right_code(finished):
    run, _ = finished
    with pytest.raises(shahmat.InputError, match="use_model"):
        shahmat.match(run, "random")
    for words in (["eval", "--net"], ["train", "--run"], ["match", "random"]):
        assert "--model FILE.py:NAME" in program(*words, run.path, status=2).stderr
    assert "--model FILE.py:NAME" in command("train", "--run", run.path, status=2).stderr
    for model, cause in [
        (Tiny(width=16), r"rows.weight is \[1024, 16\], and the network's \[1024, 8\]"),
        (OnPlanes(), "another encoding"),
        (Tiny(torch.tanh), "its code differs"),
    ]:
        with pytest.raises(shahmat.InputError, match=cause):
            shahmat.Network(run, model=model).evaluate("startpos")
        with pytest.raises(shahmat.InputError, match=cause):
            train(model, shutil.copytree(run, run.path.with_name(str(id(cause)))), 9000)
    shahmat.use_model(Tiny())
    shahmat.use_model(Tiny(torch.sigmoid))
    assert shahmat.Network(run).module().activation is torch.relu


def test_models_that_nearly_agree_each_run_their_own_networks(tmp_path):
    class WithLoneKings(Tiny):
        def __init__(self, bonus):
            super().__init__()
            self.bonus = bonus

        def forward(self, squares, origins, destinations):
            policy, value = super().forward(squares, origins, destinations)
            is_bare = (squares > 0).sum(1, keepdim=True) == 3
            return policy, value + self.bonus * is_bare * torch.tensor([0, 1, 0])

    fen, expected = "8/8/3k4/8/8/8/1Q6/6K1 w - - 0 1", {}
    for bonus in (0, 5):
        model = seeded(WithLoneKings, bonus=bonus).eval()
        shahmat.Network(model).save(tmp_path / f"{bonus}.net")
        expected[bonus] = (
            shahmat.forward(model, shahmat.encode(fen, model)).wdl.softmax(1)[0, 1].item()
        )
    for bonus in (0, 5):
        seen = shahmat.Network(tmp_path / f"{bonus}.net").evaluate(fen).wdl[1]
        assert seen == pytest.approx(expected[bonus], abs=1e-6) and expected[0] < expected[5] - 0.1


def test_a_faulty_model_is_refused_and_forgotten():
    class Swapped(Tiny):
        def forward(self, squares, origins, destinations):
            return super().forward(squares, origins, destinations)[::-1]

    with pytest.raises(shahmat.InputError, match="policy has the shape"):
        shahmat.Network(Swapped())
    with pytest.raises(TypeError, match="an instance"):
        shahmat.Network(Tiny)
    assert shahmat.search(Tiny(), "startpos", nodes=1e1).nodes > 0
    with pytest.raises(shahmat.Error, match="not finite"):
        shahmat.match(Tiny(lambda x: x * torch.nan), "random", games=2, nodes=2)


def test_it_plays_matches_and_uci(finished):
    run, model = finished
    assert shahmat.match(model, "builtin", games=4, nodes=8).losses >= 3
    played = command("match", run.path, "random", "--games", 2, "--nodes", 4, "--model", TINY)
    assert "2 games" in played.stdout
    words = [sys.executable, "-m", "shahmat", "uci", "--net", str(run.path), f"--model={TINY}"]
    with chess.engine.SimpleEngine.popen_uci(words, timeout=120) as engine:
        mate = chess.Board("6k1/5ppp/8/8/8/8/8/R5K1 w - - 0 1")
        assert engine.play(mate, chess.engine.Limit(nodes=100)).move.uci() == "a1a8"


def test_a_stop_and_a_resume_learn_what_one_go_does(tmp_path, many_games):
    """So the checkpoint holds the optimiser's state, and batch norm's."""

    class Stopped(shahmat.Step):
        steps = 0

        def __call__(self, parts):
            Stopped.steps += 1
            if Stopped.steps == 30:
                raise ZeroDivisionError("mine")
            return super().__call__(parts)

    whole, resumed = seeded(), seeded()
    options = {"data": many_games, "settings": {"run.checkpoint_seconds": 0, "learner.reuse": 0.5}}
    train(whole, tmp_path / "whole", 6000, **options)
    with pytest.raises(ZeroDivisionError, match="mine"):
        train(resumed, tmp_path / "resumed", 6000, step=Stopped, **options)
    assert 20 < newest_step(tmp_path / "resumed/checkpoints") < 30
    train(resumed, tmp_path / "resumed", 6000, step=shahmat.Step, **options)
    torch.testing.assert_close(resumed.state_dict(), whole.state_dict(), rtol=0, atol=0)


def test_a_step_of_ours_is_that_of_the_cpp_learner(tmp_path, many_games):
    """Both begin as one network, and draw the same batches."""
    network = ROOT / "tests/fixtures/format-1/transformer.net"
    shared = {
        "learner.batch": 64,
        "learner.reuse": 0.5,
        "learner.augment": "true",
        "learner.value_weight": 2,
        "learner.clip_norm": 10,
        "learner.weight_decay": 0,
        "learner.learning_rate": 0.001,
        "learner.warmup_steps": 0,
        "learner.rewarm_share": 0,
        "learner.publish_steps": 1,
        "learner.muon": "false",
        "rating.time_share": 0,
    }
    flags = [word for pair in shared.items() for word in ("--set", "{}={}".format(*pair))]
    flags += ["--data", many_games, "--positions", 1000, "--seed", 1, "--threads", 1]
    program("learn", "--run", tmp_path / "cpp", "--init", network, *flags)
    (tmp_path / "own.py").write_text(
        f"import shahmat\nmodel = shahmat.Network({str(network)!r}).module()\n"
    )
    command("learn", "--run", tmp_path / "py", "--model", tmp_path / "own.py:model", *flags)
    for name in ("policy_loss", "value_loss", "moves_left_loss", "gradient_norm"):
        ours, theirs = (series(tmp_path / run, f"train/{name}")[:5] for run in ("py", "cpp"))
        assert len(ours) == 5 and ours == pytest.approx(theirs, rel=2e-3), name


def test_a_users_step_has_its_own_optimiser_and_figures(tmp_path, capsys):
    settings = {"learner.accumulation": 2, "learner.decay_share": 0}
    run = train(seeded(OnPlanes), tmp_path / "run", step=Momentum, settings=settings)
    assert series(run.path, "train/own_rate")[-1] == pytest.approx(0.01)
    with pytest.raises(shahmat.InputError, match="by the step Momentum"):
        train(OnPlanes(), run, 6000)
    assert len(list(run.path.glob("config/*"))) == 1
    train(OnPlanes(), run, 6000, step=shahmat.Step)
    assert "begins with no state" in capsys.readouterr().err


def test_a_step_that_is_not_finite_changes_nothing(tmp_path, capsys):
    class Unlucky(shahmat.Step):
        steps = 0

        def losses(self, model, batch):
            figures = super().losses(model, batch)
            Unlucky.steps += model.training
            if Unlucky.steps == 3 and model.training:
                model.norm.running_mean.data.fill_(torch.nan)
                figures["loss"] = figures["loss"] * torch.nan
            return figures

    model = seeded()
    train(model, tmp_path / "run", step=Unlucky)
    assert "skipped step 3" in capsys.readouterr().err and model.norm.running_mean.isfinite().all()


@pytest.mark.parametrize(
    ("forward", "cause"),
    [
        (lambda self, squares, planes: None, "named after tensors of one encoding"),
        (lambda self, planes: planes, r"returns \(policy, value\)"),
        (
            lambda self, planes: (planes.flatten(1), planes[:, 0, 0, :3]),
            r"\[10, 7168\].*\[10, 1858\]",
        ),
        (
            lambda self, legal: (legal.float(), legal[:, :2].float()),
            r"value has the shape \[10, 2\]",
        ),
        (lambda self, legal: (legal.float(), legal[:, :3].float()), "no parameters"),
    ],
)
def test_a_model_that_cannot_be_trained_is_refused(forward, cause, tmp_path):
    model = type("Wrong", (torch.nn.Module,), {"forward": forward})()
    with pytest.raises(shahmat.InputError, match=cause):
        train(model, tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_a_model_with_lazy_layers_is_trained(tmp_path):
    model = OnPlanes()
    model.layer = torch.nn.LazyLinear(1858 + 2)
    assert train(model, tmp_path / "run", 100).status()["steps"] > 0
    assert model.layer.weight.shape == (1858 + 2, 13 * 64)


def test_the_manuals_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL)
    text = "\n".join([blocks[1], blocks[0], *blocks[2:]])
    text = text.replace("minutes=10", f"positions=100, settings={QUICK}")
    text = text.replace("nodes=400", "nodes=4, games=2").replace("runs/default", "builtin")
    exec(text.replace("MyTransformer", "Mine"), {"torch": torch, "fen": chess.STARTING_FEN})
    assert series(tmp_path / "runs/sgd", "train/size") and (tmp_path / "changed.net").exists()


def test_other_runs_and_settings_are_refused(tmp_path):
    sparse = shutil.copytree(ROOT / "tests/fixtures/format-2/run", tmp_path / "sparse")
    with pytest.raises(shahmat.InputError, match="cannot become a module"):
        train(Tiny(), sparse)
    with pytest.raises(shahmat.InputError, match="did you mean 'learner.batch'"):
        train(Tiny(), tmp_path / "run", settings={"learner": {"bach": 1}})
    with pytest.raises(shahmat.InputError, match="no ladder"):
        train(Tiny(), tmp_path / "run", settings={"ladder.rungs": "auto"})
    assert "use the program" in command("train", "--run", tmp_path / "run", status=2).stderr
    assert "has no Large" in command("train", "--model", f"{MODELS}:Large", status=2).stderr


@pytest.mark.slow
@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGINT, signal.SIGTERM])
def test_the_example_goes_on_after_a_kill(number, tmp_path):
    run = tmp_path / "run"
    script = f"""
import signal, sys, shahmat
signal.signal(signal.SIGINT, signal.default_int_handler)
sys.path.append({str(ROOT / "examples")!r})
from transformer import Transformer
settings = {QUICK | {"run.checkpoint_seconds": 0.2}}
shahmat.train(Transformer(16, 1), sys.argv[1], positions=int(sys.argv[2]), settings=settings)
"""
    with python("-c", script, run, 10**9) as process:
        wait_until(lambda: process.poll() or newest_step(run / "checkpoints") > 0)
        process.send_signal(number)
        errors = process.communicate(timeout=100)[1]
    assert ("KeyboardInterrupt" in errors) == (number == signal.SIGINT), errors
    step = newest_step(run / "checkpoints")
    if number != signal.SIGKILL:
        assert (
            process.returncode == -number
            and "saved and stopped" in next(run.glob("logs/*")).read_text()
        )
    with python("-c", script, run, shahmat.Run(run).status()["positions"] + 2000) as process:
        errors = process.communicate(timeout=300)[1]
    assert process.returncode == 0 and f"at step {step}: module Transformer" in errors, errors
    assert shahmat.Run(run).status()["finished"] and newest_step(run / "nets") > step


@pytest.mark.slow
def test_two_ranks_learn_what_one_does_and_resume(tmp_path, many_games):
    def learn(run, launch, positions):
        words = ["-m", "shahmat", "learn", "--model", f"{MODELS}:OnPlanes", "--run", tmp_path / run]
        words += [*QUICK_FLAGS, "--set", "learner.reuse=0.3", "--seed", 1, "--threads", 1]
        words += ["--data", many_games, "--positions", positions, "--step", "models:Momentum"]
        with python(*words, variables=launch[0]) as first:
            for variables in launch[1:]:
                with python(*words, variables=variables) as other:
                    assert other.wait(300) == 0, other.stderr.read()
            assert first.wait(300) == 0, first.stderr.read()
        return shahmat.Network(tmp_path / run, model=OnPlanes()).module().state_dict()

    for positions in (3000, 40000):
        alone, shared = learn("alone", [{}], positions), learn("shared", as_srun(2), positions)
        torch.testing.assert_close(shared, alone, rtol=0, atol=1e-5)
    assert not alone["layer.bias"].allclose(seeded(OnPlanes).layer.bias, atol=1e-3)
    assert set(series(tmp_path / "shared", "run/drifted_ranks")) == {0}


@pytest.mark.slow
def test_a_compiled_model_plays_and_learns(tmp_path):
    graphs = []

    def backend(graph, inputs):
        graphs.append(graph)
        return graph

    def compiler(model):
        return torch.compile(model, backend=backend, dynamic=True)

    run = train(seeded(OnPlanes), tmp_path / "run", compile=compiler, threads=2)
    # Not one for each network that it published.
    assert 2 <= len(graphs) <= 5 < len(series(run.path, "train/policy_loss"))


@pytest.mark.slow
def test_the_supervised_example_learns(tmp_path, many_games):
    program("data", "export", many_games, "--format", "pgn", "--out", tmp_path / "games.pgn")
    example, out = ROOT / "examples/supervised.py", tmp_path / "human.net"
    files = [tmp_path / "games.pgn", *DATA.glob("pgn/kasparov*")]
    with python(example, *files, "--games", tmp_path / "g", "--out", out, "--epochs", 1) as process:
        said, errors = process.communicate(timeout=500)
    assert process.returncode == 0, errors
    assert float(said.split("predicts ")[1].split("%")[0]) > 10  # chance is about 6
    answer = command("eval", "--net", out, "--model", f"{example}:Convolutional", stdin="startpos")
    assert len(json.loads(answer.stdout)["policy"]) == 20


def test_the_first_stored_run_of_a_module_goes_on(tmp_path):
    run = shutil.copytree(FIXTURE, tmp_path / "run")
    expected = json.loads(FIXTURE.with_suffix(".json").read_text())
    seen = shahmat.Network(run, model=Tiny(width=2)).evaluate(expected["position"])
    assert seen.policy == pytest.approx(expected["policy"], abs=1e-5)
    step = newest_step(run / "checkpoints")
    shahmat.train(Tiny(width=2), run, positions=6000, threads=1)
    assert newest_step(run / "checkpoints") > step > 0
    assert "no state" not in "".join(log.read_text() for log in run.glob("logs/*.log"))
