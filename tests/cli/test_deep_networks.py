import signal

import pytest
from program import (
    ROOT,
    TINY_RESNET,
    assert_same_outputs,
    outputs_of,
    report,
    series,
    settings,
    shahmat,
    started,
    wait_until,
)

TINY_PIECES = settings("network.width=16", "network.layers=1", "rating.time_share=0")


@pytest.mark.slow
def test_a_correction_begins_as_its_sparse_parent_and_lowers_its_loss(many_games, tmp_path):
    command = ["learn", "--run", tmp_path, "--config", "pieces-cpu", *TINY_PIECES, "--seed", 1]
    command += ["--init", "builtin", "--data", many_games, "--threads", 1]
    said = shahmat(*command, "--positions", 40_000).stderr
    assert "on sparse 256" in said and "rises slowly" not in said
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
