"""From --init, with a larger budget, and with --run alone."""

import itertools
import re
import shutil
import tomllib

import pytest
from program import ROOT, TINY_RESNET, newest, report, series, settings, shahmat

UNRATED = settings("rating.time_share=0")
REPEATABLE = ["--seed", 1, "--threads", 1]


@pytest.mark.slow
def test_a_short_run_from_a_trained_network_does_not_damage_it(tmp_path):
    command = ["train", "--run", tmp_path, "--init", "builtin", "--positions", 50_000]
    assert "against the network it went on from, of step 0" in shahmat(*command, *REPEATABLE).stdout
    first = min((tmp_path / "nets").iterdir())
    assert report("net", "info", first)["id"] == report("net", "info", "builtin")["id"]
    assert report("match", tmp_path, "builtin", "--nodes", 32, "--games", 400)["elo"] > -60
    assert report("status", "--run", tmp_path)["ratings"]["gain"]["over"] == first.name


@pytest.mark.slow
def test_an_extended_run_keeps_its_result_and_its_rate_does_not_jump(tmp_path):
    train = ["train", "--run", tmp_path, *settings("learner.batch=64"), *REPEATABLE]
    shahmat(*train, "--positions", 20_000)
    result, before = newest(tmp_path / "nets"), len(series(tmp_path, "train/learning_rate"))
    shahmat(*train, "--positions", 80_000)
    rates = series(tmp_path, "train/learning_rate")[before - 1 :]
    assert max(after - earlier for earlier, after in itertools.pairwise(rates)) < 0.0015 / 20
    assert max(rates) == pytest.approx(0.0015)
    assert result.exists()
    assert report("status", "--run", tmp_path)["ratings"]["gain"]["over"] == result.name


@pytest.mark.parametrize(
    ("flags", "named"),
    [
        (settings("network.width=192"), "--set: network.width is 192"),
        (settings("network.family=resnet"), "--set: network.family"),
        (["--config", "resnet"], "the preset resnet"),
    ],
)
def test_init_overrules_no_flag(tmp_path, flags, named):
    command = ["train", "--run", tmp_path / "run", "--init", "builtin", "--positions", 1000]
    error = shahmat(*command, *flags, status=2).stderr
    assert named in error and "sparse 256" in error and not (tmp_path / "run").exists()


def test_init_of_a_resnet_brings_a_resnets_settings(tmp_path):
    (tmp_path / "my.toml").write_text(
        "run.positions = 1\nrating.time_share = 0\nsearch.simulations = 2"
    )
    parent = ROOT / "tests/fixtures/format-1/run"
    shahmat("train", "--run", tmp_path / "run", "--init", parent, "--config", tmp_path / "my.toml")
    stored = tomllib.loads(newest(tmp_path / "run/config").read_text())
    assert (stored["network"]["width"], stored["learner"]["value_weight"]) == (2, 2)


def test_init_keeps_what_its_network_was_taught_unless_told_otherwise(tmp_path):
    given = settings("gumbel.full_noise_plies=20")
    shahmat("train", "--run", tmp_path, "--init", "builtin", "--positions", 1, *UNRATED, *given)
    stored = tomllib.loads(newest(tmp_path / "config").read_text())
    assert (stored["learner"]["value_weight"], stored["gumbel"]["full_noise_plies"]) == (32, 20)
    assert stored["learner"]["rewarm_share"] > 0


@pytest.mark.slow
def test_init_is_not_passed_over_for_a_run_that_began_otherwise(tmp_path):
    train = ["train", "--positions", 1000, *UNRATED, "--run"]
    shahmat(*train, tmp_path / "a")
    assert "has begun" in shahmat(*train, tmp_path / "a", "--init", "builtin", status=2).stderr
    shahmat(*train, tmp_path / "b", "--init", tmp_path / "a")
    shahmat("train", "--run", tmp_path / "a", "--positions", 4000)
    assert "is finished" in shahmat(*train, tmp_path / "b", "--init", tmp_path / "a").stderr


@pytest.mark.slow
def test_what_an_earlier_release_did_not_record_is_guessed_safely(tmp_path):
    def inherited(name, *flags):
        shahmat("train", "--run", tmp_path / name, *flags, *UNRATED)
        return report("net", "info", tmp_path / name)["inherited_positions"]

    old = ROOT / "tests/fixtures/format-1/run"
    start = ["--positions", 1, *settings("search.simulations=2", "selfplay.max_plies=20"), "--init"]
    assert inherited("a", *start, old) == inherited("b", *start, newest(old / "nets")) < 5000
    assert inherited("c", *start, shutil.copy(newest(old / "nets"), tmp_path)) > 100_000_000

    run = shutil.copytree(old, tmp_path / "began trained")
    shutil.copy(newest(run / "nets"), min((run / "nets").iterdir()))
    shutil.copytree(run / "games/000001", run / "games/000002")
    assert inherited(run.name, "--positions", 12_000) == 100_000_000
    assert report("net", "info", run)["parent"]["name"] == "not recorded"
    assert report("status", "--run", run)["repeated_games"] == 255


@pytest.mark.slow
def test_a_run_stored_with_sources_and_ratings_goes_on(many_games, tmp_path):
    run = shutil.copytree(ROOT / "tests/fixtures/format-2/run", tmp_path / "run")
    stored, status = report("net", "info", run), report("status", "--run", run)
    assert (stored["seed"], stored["parent"]["name"], stored["data"]) == (
        1,
        "parent.net",
        ["a.games"],
    )
    assert status["ratings"]["gain"]["games"] == 6
    games = {row["name"]: row["games"] for row in status["ratings"]["references"]}
    assert games["builtin-small at 1 node, 20% random"] == 6, "they are stored under its old name"
    shahmat("learn", "--run", run, "--data", many_games, "--positions", 6000)
    later = report("net", "info", run)
    assert later["steps"] > stored["steps"] and later["teachers"] == stored["teachers"] != []


@pytest.mark.slow
def test_run_alone_resumes_with_the_same_data_and_teacher(many_games, tmp_path):
    teacher = shutil.copy(ROOT / "nets/builtin.net", tmp_path / "wise.net")
    given = ["--data", many_games, "--teacher", teacher, *TINY_RESNET, *UNRATED, *REPEATABLE]
    for name in ("again", "alone", "untaught"):
        shahmat("learn", "--run", tmp_path / name, *given, "--positions", 2000)
    shahmat("learn", "--run", tmp_path / "again", *given, "--positions", 8000)
    teacher.unlink()
    rest = ["--threads", 1, "--positions", 8000]
    shahmat("learn", "--run", tmp_path / "alone", *rest)
    shahmat("learn", "--run", tmp_path / "untaught", "--teacher", "none", *rest)
    again, alone, untaught = (
        report("net", "info", tmp_path / name) for name in ("again", "alone", "untaught")
    )
    assert again == alone and alone["id"] != untaught["id"]
    assert alone["teachers"] == untaught["teachers"]
    assert alone["teachers"] == [{"name": "wise.net", "id": report("net", "info", "builtin")["id"]}]
    assert alone["data"] == [many_games.name]


@pytest.mark.slow
def test_data_that_has_moved_is_reported(many_games, tmp_path):
    games = shutil.copytree(many_games, tmp_path / "games")
    learn = ["learn", "--run", tmp_path / "run", *UNRATED]
    shahmat(*learn, "--data", games, "--positions", 60_000, *settings("window.initial=1e6"))
    min(games.rglob("*.games")).unlink()
    notes = shahmat(*learn, "--positions", 70_000).stderr
    assert "some have been moved or deleted" in notes and "shards of the window" in notes
    games.rename(tmp_path / "elsewhere")
    assert (
        f"{games}, which has been moved" in shahmat(*learn, "--positions", 80_000, status=2).stderr
    )
    shahmat(*learn, "--data", tmp_path / "elsewhere", "--positions", 80_000)


def test_workers_differ_unless_given_a_seed_and_a_game_is_learned_once(trained, tmp_path):
    def play(name, *flags, network="builtin"):
        config = newest(trained[0] / "config")
        common = ["--config", config, "--games", 20, "--threads", 1, "--out", tmp_path / name]
        shahmat("selfplay", "--net", network, *common, *flags)
        return tmp_path / name

    def duplicates(*folders):
        return report("data", "check", *folders)["duplicate_games"]

    assert duplicates(play("a"), play("b")) == 0
    copies = [play("c", "--seed", 1), play("d", "--seed", 1)]
    assert duplicates(*copies) == 20
    assert duplicates(copies[0], play("e", "--seed", 1, network=trained[0])) == 0
    shahmat("learn", "--run", tmp_path / "run", "--data", *copies, *UNRATED)
    status = report("status", "--run", tmp_path / "run")
    assert (status["learned_games"], status["repeated_games"]) == (20, 20)


@pytest.mark.slow
def test_a_network_says_what_made_it(tmp_path):
    secret = settings("cluster.account=secret", "learner.batch=100")
    parent = ROOT / "nets/builtin.net"
    shahmat(
        "train",
        "--run",
        tmp_path / "run",
        "--init",
        parent,
        "--seed",
        5,
        "--positions",
        1000,
        *secret,
        *UNRATED,
    )
    shahmat("net", "export", tmp_path / "run", "--format", "shahmat", "--out", tmp_path / "a.net")
    info, builtin = report("net", "info", tmp_path / "a.net"), report("net", "info", "builtin")
    version = shahmat("--version").stdout.strip()
    assert info["program"] == version
    assert re.fullmatch(r"[\d.]+ \(commit ([0-9a-f]+(-dirty)?|unknown)\)", version)
    assert (info["seed"], info["parent"]) == (5, {"name": "builtin.net", "id": builtin["id"]})
    assert info["inherited_positions"] == builtin["positions"] + builtin["inherited_positions"]
    assert tomllib.loads(info["settings"])["learner"]["batch"] == 100
    stored = (tmp_path / "a.net").read_bytes()
    assert b"secret" not in stored and bytes(parent.parent) not in stored
    assert (
        f"parent      builtin.net ({builtin['id']})"
        in shahmat("net", "info", tmp_path / "a.net").stdout
    )
    older = ROOT / "tests/fixtures/format-1/sparse.net"
    assert "not recorded" in shahmat("net", "info", older).stdout
