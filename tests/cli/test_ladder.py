"""Runs that outgrow their networks, with tiny ones."""

import json
import shutil
import signal

import pytest
from program import (
    TINY_RESNET,
    as_srun,
    assert_same_outputs,
    newest,
    ranks,
    report,
    series,
    settings,
    shahmat,
    started,
    wait_until,
)

pytestmark = pytest.mark.slow

QUICK = settings(
    "search.simulations=8",
    "rating.time_share=0",
    "ladder.games=60",
    "ladder.nodes=8",
    "run.checkpoint_seconds=0.3",
)
# The first network hardly learns, so that a successor that does is sure to win.
DULL = [*QUICK, *settings("network.width=64", "learner.learning_rate=1e-9")]
DULL += settings("search.simulations=16", "learner.reuse=0.2", "ladder.nodes=32")
DULL += settings("ladder.lesson_share=3")
WIDER = "sparse width=128 learner.learning_rate=0.003 search.simulations=6 at=60000"
DEEP = "pieces-cpu width=16 layers=1 learner.learning_rate=0.002 search.simulations=2 at=1"
WARM = settings("warm_start.sparse_minutes=10", "warm_start.learn_minutes=10")


def ladder_of(run):
    return [(each["network"], each["state"]) for each in report("status", "--run", run)["ladder"]]


def state_of(run, number):
    record = run / f"ladder/{number:06}.json"
    return record.exists() and json.loads(record.read_text())["state"]


def heartbeat(run):
    file = newest(run / "learners") / "state.json"
    return json.loads(file.read_text()) if file.exists() else {}


def simulations_of_newest_games(run):
    shard = max(run.glob("games/*/*/*.games"))
    last = shahmat("data", "export", shard, "--format", "json").stdout.splitlines()[-1]
    return max(move["simulations"] for move in json.loads(last)["targets"])


def test_a_run_grows_and_repeats_itself_exactly(tmp_path):
    command = ["train", *DULL, "--set", f"ladder.rungs={WIDER}", "--threads", 1, "--seed", 1]
    for name in "ab":
        said = shahmat(*command, "--run", tmp_path / name, "--positions", 200_000).stderr
    run = tmp_path / "b"
    assert "the sparse 128 takes over from the sparse 64" in said and "is still stronger" in said
    assert ladder_of(run) == [("sparse 128", "took over")] and "at random" not in said
    assert "sparse 128: took over at step" in shahmat("status", "--run", run).stdout
    info = report("net", "info", run)
    assert info["width"] == 128 and info["from_zero"] and "simulations = 6" in info["settings"]
    assert info["id"] == report("net", "info", tmp_path / "a")["id"]
    assert simulations_of_newest_games(run) <= 6
    steps = series(run, "step")
    assert steps == sorted(steps) and report("status", "--run", run)["finished"]
    assert "is finished" in shahmat(*command, "--run", run, "--positions", 200_000).stderr


def test_a_run_climbs_from_sparse_to_deep_and_survives_a_kill_at_each_stage(tmp_path):
    # In a GPU's arithmetic, the deep network plays through the queue and the lanes.
    command = ["train", "--run", tmp_path, "--precision", "fp16", "--threads", 2]
    first = [*DULL, *settings(f"ladder.rungs={WIDER}", "ladder.match=nodes", "selfplay.batch=32")]
    stages = [
        lambda: len(list(tmp_path.glob("ladder/000001/checkpoints/*.checkpoint"))) > 1,
        lambda: "the match" in str(heartbeat(tmp_path).get("waiting_for")),
        lambda: state_of(tmp_path, 1) == "took over",
        lambda: heartbeat(tmp_path).get("shape") == "sparse 128",
    ]
    for stage, reached in enumerate(stages):
        # A match that is played at leisure can be caught in the act.
        leisure = settings("ladder.nodes=100000" if stage < 2 else "ladder.match=none")
        with started(*command, *first, *leisure):
            wait_until(reached, pause=0.002)
    assert ladder_of(tmp_path) == [("sparse 128", "took over")]

    extended = settings(
        f"ladder.rungs={WIDER}, {DEEP}", "ladder.match=none", "ladder.lesson_share=0.02"
    )
    with started(*command, *extended):
        wait_until(lambda: state_of(tmp_path, 2) == "took over", pause=0.002)

    def plays_on_a_device():
        return any(worker["devices"] for worker in report("status", "--run", tmp_path)["workers"])

    with started(*command) as process:
        wait_until(plays_on_a_device)
        process.send_signal(signal.SIGTERM)
        assert process.wait() == 0
    info = report("net", "info", tmp_path)
    assert info["description"] == "pieces 1x16 (32 move units, on sparse 128)"
    assert "muon = true" in info["settings"] and info["from_zero"]
    assert report("data", "check", tmp_path)["games"] > 0


def test_a_worse_successor_is_refused_and_tried_again_later(tmp_path):
    rung = "resnet-tiny learner.learning_rate=1e-9 at=20000"
    flags = settings(f"ladder.rungs={rung}", "ladder.lesson_share=0.02", "ladder.match=nodes")
    command = ["train", "--run", tmp_path, "--init", "builtin", *QUICK, *flags, "--threads", 1]
    said = shahmat(*command, "--positions", 100_000, "--seed", 1).stderr
    first, second = report("status", "--run", tmp_path)["ladder"][:2]
    assert first["state"] == second["state"] == "refused" and "did not beat the sparse" in said
    assert first["trial"]["score"] < 0.1 and "so it begins at random" in said
    assert second["trial"]["positions"] >= 2 * first["trial"]["positions"]
    assert report("net", "info", tmp_path)["family"] == "sparse"
    assert list((tmp_path / "ladder/000001/sources").glob("teacher-*.net"))


def test_a_rung_that_comes_too_late_says_what_budget_it_needs(tmp_path):
    command = ["train", "--run", tmp_path, *QUICK, "--threads", 1, "--seed", 1, "--positions"]
    assert "ladder" not in shahmat(*command, 40_000).stderr.replace(str(tmp_path), "")
    rung = settings("ladder.rungs=sparse width=192 at=1", "ladder.lesson_share=0.02")
    said = shahmat(*command, 50_000, *rung).stderr
    assert said.count("for a sparse 192; to try it, extend the run to twice its budget") == 1
    assert ladder_of(tmp_path) == []
    shahmat(*command, 100_000)
    assert ladder_of(tmp_path)[0][0] == "sparse 192"


def test_a_network_that_ends_weaker_than_its_predecessor_gives_way(tmp_path):
    rung = "resnet-tiny learner.learning_rate=1e-9 search.simulations=2 at=5000"
    flags = settings(f"ladder.rungs={rung}", "ladder.lesson_share=0.1", "ladder.match=none")
    command = ["train", "--run", tmp_path, "--threads", 1]
    shahmat(*command, "--init", "builtin", *QUICK, *flags, "--positions", 20_000)
    assert report("net", "info", tmp_path)["family"] == "resnet"

    timed = ["train", "--run", tmp_path, "--threads", 2, "--set", "ladder.match=time"]
    assert "gives way to" in shahmat(*timed).stderr
    (attempt,) = report("status", "--run", tmp_path)["ladder"]
    assert attempt["state"] == "gave way"
    assert attempt["rematch"]["nodes"] < attempt["rematch"]["predecessor_nodes"]
    assert report("net", "info", tmp_path)["family"] == "sparse"
    assert report("status", "--run", tmp_path)["finished"]
    assert "is finished" in shahmat(*command).stderr


def test_separate_workers_and_ranks_follow_a_takeover(tmp_path):
    flags = ["--run", tmp_path, *DULL, *settings(f"ladder.rungs={WIDER}", "ladder.match=nodes")]
    with ranks(as_srun(2), *flags) as learners:
        wait_until(lambda: newest(tmp_path / "nets"))
        with started("selfplay", "--run", tmp_path, "--threads", 1) as worker:
            assert any("gone on to a sparse 128" in line for line in worker.stderr)
            wait_until(lambda: simulations_of_newest_games(tmp_path) <= 6)
            # The ranks compare their weights at each checkpoint.
            for _ in range(2):
                last = newest(tmp_path / "checkpoints")
                wait_until(lambda last=last: newest(tmp_path / "checkpoints") != last)
        learners[0].terminate()
        assert [learner.wait(120) for learner in learners] == [0, 0]
    assert ladder_of(tmp_path) == [("sparse 128", "took over")]
    assert set(series(tmp_path, "run/drifted_ranks")) == {0}
    assert "starting" in (tmp_path / "logs/learner-000001.log").read_text()
    assert "sparse 128 on cpu, the first of 2" in (tmp_path / "logs/learner-000002.log").read_text()


def test_a_warm_start_builds_on_its_sparse_network(tmp_path):
    tiny = settings("network.width=16", "network.layers=1", "network.sparse_width=64")
    warm = settings("warm_start.sparse_minutes=0.05", "warm_start.learn_minutes=0.03")
    command = ["train", "--run", tmp_path, "--config", "warm-cpu", *tiny, *warm, *QUICK]
    shahmat(*command, "--positions", 2000)
    (attempt,) = report("status", "--run", tmp_path)["ladder"]
    assert attempt["predecessor"] == "sparse 64" and attempt["state"] == "took over"
    info = report("net", "info", tmp_path)
    assert info["family"] == "pieces" and info["from_zero"]
    # The budget counts only what follows the warm start.
    assert info["positions"] >= attempt["trial"]["positions"] + 2000 > 4000


def test_a_warm_start_survives_a_stop_and_a_kill_and_fits_the_budget(tmp_path):
    command = ["train", "--run", tmp_path, *TINY_RESNET, *WARM, "--minutes", 0.25, "--seed", 1]
    with started(*command) as process:
        wait_until(lambda: newest(tmp_path / "nets"))
        process.send_signal(signal.SIGINT)
        assert "warm start of a resnet" in process.communicate()[1] and process.returncode == 0
    with started("train", "--run", tmp_path):
        wait_until(lambda: state_of(tmp_path, 1))
    shahmat("train", "--run", tmp_path)

    taught = report("net", "info", tmp_path / "ladder/000001")
    every = [report("net", "info", file) for file in sorted((tmp_path / "nets").iterdir())]
    assert every[0]["family"] == "sparse" and every[-1]["family"] == "resnet"
    assert taught["steps"] > 0 and every[-1]["from_zero"]
    status = report("status", "--run", tmp_path)
    assert status["finished"] and status["ladder"][0]["trial"]["games"] == 0


def test_a_run_that_an_earlier_release_stopped_in_its_warm_start_goes_on(tmp_path):
    run, sparse = tmp_path / "run", tmp_path / "run/warm-start/sparse"
    flags = [*TINY_RESNET, *WARM, "--minutes", 0.15, *QUICK]
    stored = shahmat("settings", "--run", run, *flags).stdout
    shahmat("train", "--run", tmp_path / "sparse", *QUICK, "--positions", 50_000)
    shutil.copytree(tmp_path / "sparse", sparse)
    (run / "config").mkdir()
    (run / "config/000001.toml").write_text(stored + "\n")

    shahmat("train", "--run", run)
    assert_same_outputs(min((run / "nets").iterdir()), sparse)
    assert report("net", "info", run)["family"] == "resnet"
