import signal

import pytest
from program import TINY_RESNET, newest, report, series, settings, shahmat, started, wait_until

WARM = settings("warm_start.sparse_minutes=10", "warm_start.learn_minutes=10")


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
