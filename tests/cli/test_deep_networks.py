import json
import signal

import pytest
from program import (
    ROOT,
    TINY_RESNET,
    newest,
    report,
    series,
    settings,
    shahmat,
    started,
    wait_until,
)

WARM = settings("warm_start.sparse_minutes=10", "warm_start.learn_minutes=10")
TINY_PIECES = settings("network.width=16", "network.layers=1", "rating.time_share=0")


def outputs_of(network):
    return json.loads(shahmat("eval", "--net", network, stdin="startpos moves e2e4 d7d5").stdout)


def assert_same_outputs(first, second):
    seen, expected = outputs_of(first), outputs_of(second)
    assert seen["wdl"] == pytest.approx(expected["wdl"], abs=1e-3)
    assert seen["policy"] == pytest.approx(expected["policy"], abs=1e-3)


@pytest.mark.slow
def test_a_correction_begins_as_its_sparse_parent_and_lowers_its_loss(many_games, tmp_path):
    command = ["learn", "--run", tmp_path, "--config", "pieces-cpu", *TINY_PIECES, "--seed", 1]
    command += ["--init", "builtin", "--data", many_games, "--threads", 1]
    said = shahmat(*command, "--positions", 40_000).stderr
    assert "on sparse 128" in said and "rises slowly" not in said
    assert_same_outputs(min((tmp_path / "nets").iterdir()), "builtin")
    shahmat(*command, "--positions", 100_000)
    info = report("net", "info", tmp_path)
    assert info["from_zero"] and info["parent"]["name"] == "builtin"
    assert outputs_of(tmp_path)["policy"] != pytest.approx(
        outputs_of("builtin")["policy"], abs=1e-3
    )
    losses = series(tmp_path, "train/policy_loss")
    assert sum(losses[-3:]) / 3 < losses[0]


@pytest.mark.slow
def test_a_warm_start_builds_on_its_sparse_network(tmp_path):
    narrow = settings("network.sparse_width=64")
    shahmat(
        "train",
        "--run",
        tmp_path,
        "--config",
        "warm-cpu",
        *TINY_PIECES,
        *narrow,
        *WARM,
        "--minutes",
        0.2,
    )
    sparse, deep = tmp_path / "warm-start/sparse", tmp_path / "warm-start/deep"
    assert report("net", "info", sparse)["width"] == 64
    assert_same_outputs(min((deep / "nets").iterdir()), sparse)
    first = report("net", "info", min((tmp_path / "nets").iterdir()))
    assert first["id"] == report("net", "info", deep)["id"] and first["from_zero"]


@pytest.mark.slow
def test_lc0s_transformer_is_trained_on_and_teaches(many_games, tmp_path):
    theirs = ROOT / "tests/fixtures/lc0/dense.pb.gz"
    quick = ["--data", many_games, "--positions", 2000, "--threads", 1, "--seed", 1]
    quick += settings("learner.batch=64", "learner.reuse=1", "rating.time_share=0")
    shahmat("learn", "--run", tmp_path / "on", "--init", theirs, *quick)
    assert_same_outputs(min((tmp_path / "on/nets").iterdir()), theirs)
    assert report("net", "info", tmp_path / "on")["steps"] > 20
    for name, teacher in [("taught", theirs), ("alone", "none")]:
        shahmat("learn", "--run", tmp_path / name, "--teacher", teacher, *quick)
    taught, alone = (report("net", "info", tmp_path / name) for name in ("taught", "alone"))
    assert taught["id"] != alone["id"] and alone["from_zero"] and not taught["from_zero"]


@pytest.mark.slow
def test_a_warm_start_survives_a_stop_and_a_kill_and_fits_the_budget(tmp_path):
    command = ["train", "--run", tmp_path, *TINY_RESNET, *WARM, "--minutes", 0.25, "--seed", 1]
    sparse, deep = tmp_path / "warm-start/sparse", tmp_path / "warm-start/deep"
    with started(*command) as process:
        wait_until(lambda: newest(sparse / "nets"))
        process.send_signal(signal.SIGINT)
        assert "stopped in the warm start" in process.communicate()[0] and process.returncode == 0
    with started("train", "--run", tmp_path):
        wait_until(lambda: newest(deep / "checkpoints"))
    shahmat("train", "--run", tmp_path)

    first = report("net", "info", min((tmp_path / "nets").iterdir()))
    learned = report("net", "info", deep)
    assert first["id"] == learned["id"] and learned["steps"] > 0 and first["from_zero"]
    assert report("net", "info", sparse)["family"] == "sparse"
    assert series(tmp_path, "run/seconds")[0] >= 7.5
    assert report("status", "--run", tmp_path)["finished"]
    # The window began with the sparse network's games.
    assert series(tmp_path, "run/window")[0] > series(tmp_path, "run/positions")[0]


@pytest.mark.slow
def test_the_whole_loop_runs_in_a_gpus_arithmetic_and_reports_its_batches(tmp_path):
    quick = settings(
        "selfplay.batch=8",
        "selfplay.max_plies=12",
        "search.simulations=2",
        "learner.batch=32",
        "learner.accumulation=2",
        "learner.batch_threads=2",
        "learner.precision=bf16",
        "rating.nodes=1",
    )
    command = ["train", "--run", tmp_path, *TINY_RESNET, *quick, "--precision", "fp16"]

    def devices():
        workers = report("status", "--run", tmp_path)["workers"]
        return workers and workers[0]["devices"]

    with started(*command) as process:
        wait_until(lambda: len(list(tmp_path.glob("nets/*.net"))) > 2 and devices())
        (device,) = devices()
        assert device["evaluations_per_second"] > 0 and 0 < device["batch_fill"] <= 1
        assert device["path"] == "fp16 with graphs and our kernels"
        assert "evaluations/s, batches of 8" in shahmat("status", "--run", tmp_path).stdout
        process.send_signal(signal.SIGTERM)
        assert "device auto chose" not in process.communicate()[1] and process.returncode == 0
    assert report("data", "check", tmp_path)["games"] > 50

    players = [f"{tmp_path},precision={name}" for name in ("bf16", "int16")]
    assert report("match", *players, "--games", 2, "--nodes", 1)["games"] == 2
