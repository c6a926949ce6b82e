import shlex

import pytest
from program import TINY_RESNET, metrics, newest, report, series, settings, shahmat
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator


def test_the_loop_learns(trained):
    run, _ = trained
    untrained = min((run / "nets").iterdir())
    assert report("net", "info", untrained)["steps"] == 0
    assert report("match", run, untrained, "--nodes", 100, "--games", 60)["score"] > 0.9


def test_the_summary_gives_commands_that_work(trained):
    run, done = trained
    assert str(newest(run / "nets")) in done.stdout
    line = next(line for line in done.stdout.splitlines() if line.startswith("Play it:"))
    command = shlex.split(line.removeprefix("Play it:").split("   (")[0])
    assert "bestmove" in shahmat(*command[1:], stdin="go nodes 10\n").stdout


def test_the_summary_says_when_no_step_was_taken(trained, tmp_path):
    short = shahmat("train", "--run", tmp_path / "run", "--config", "resnet", "--minutes", 0.001)
    assert " 0 steps" in short.stdout and "learned nothing" in short.stdout
    assert "learned nothing" not in trained[1].stdout


def test_status_and_data_check_agree(trained):
    run, _ = trained
    status, check = report("status", "--run", run), report("data", "check", run)
    assert (status["games"], status["positions"]) == (check["games"], check["positions"])
    assert status["positions"] >= 500_000
    assert status["finished"] and not status["learner"]["alive"] and not status["workers"]
    assert check["duplicate_games"] == 0 and not status["warnings"]
    assert f"steps      {status['steps']}" in shahmat("status", "--run", run).stdout


def test_tensorboard_reads_the_metrics(trained):
    run, _ = trained
    events = EventAccumulator(str(run / "metrics")).Reload()
    for name in ["train/policy_loss", "held_out/value_loss", "games/decisive", "rating/elo"]:
        lines = [line for line in metrics(run) if name in line]
        assert lines
        assert [event.step for event in events.Scalars(name)] == [line["step"] for line in lines]
        values = [event.value for event in events.Scalars(name)]
        assert values == pytest.approx([line[name] for line in lines], rel=1e-6)


@pytest.mark.slow
@pytest.mark.parametrize(
    "options",
    [[], ["--teacher", "builtin", *settings("learner.muon=true")]],
    ids=["plain", "taught"],
)
def test_a_resnet_learns_from_a_sparse_networks_games(many_games, tmp_path, options):
    command = ["learn", "--run", tmp_path, "--data", many_games, *TINY_RESNET, *options]
    held_out = settings("window.held_out_share=0.2", "learner.reuse=0.6")
    shahmat(*command, *held_out, "--seed", 1, "--threads", 1)
    losses = series(tmp_path, "held_out/value_loss")
    assert sum(losses[-5:]) / 5 < 0.7 * sum(losses[:2]) / 2
    assert report("net", "info", tmp_path)["from_zero"]


def test_a_resnet_runs_the_whole_loop_with_puct(tmp_path):
    quick = settings(
        "search.root=puct",
        "search.simulations=2",
        "selfplay.max_plies=20",
        "rating.nodes=1",
        "rating.games=2",
    )
    shahmat("train", "--run", tmp_path, *TINY_RESNET, *quick, "--positions", 1500)
    assert report("net", "info", tmp_path)["steps"] > 10
    assert report("data", "check", tmp_path)["games"] > 100


@pytest.mark.slow
def test_a_run_repeats_exactly(tmp_path):
    def published(name, seed):
        run = tmp_path / name
        shahmat("train", "--run", run, "--positions", 25_000, "--seed", seed, "--threads", 1)
        files = [*run.glob("nets/*"), *run.glob("games/*/*/*"), *run.glob("ratings/**/*.json*")]
        return {file.relative_to(run): file.read_bytes() for file in files}

    first = published("a", 7)
    assert len(first) > 10
    assert first == published("b", 7)
    assert first != published("c", 8)


@pytest.mark.slow
def test_a_collapse_is_reported_in_words(tmp_path):
    drawn = settings(
        "selfplay.start_fen=4k3/8/8/p1p1p1p1/P1P1P1P1/8/8/4K3 w - - 80 1",
        "learner.batch=64",
        "search.simulations=4",
    )
    done = shahmat("train", "--run", tmp_path, *drawn, "--positions", 20_000)
    assert "games are draws" in done.stderr and "almost the same value" in done.stderr
    assert len(report("status", "--run", tmp_path)["warnings"]) == 2
