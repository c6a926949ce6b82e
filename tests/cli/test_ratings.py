"""One rating system, in train, status and rate."""

import re
import shlex
import shutil

from program import ROOT, STOCKFISH, needs_stockfish, newest, report, settings, shahmat


def copy_of(trained, tmp_path):
    return shutil.copytree(
        trained[0],
        tmp_path / "run",
        ignore=lambda folder, _: ["games"] * (folder == str(trained[0])),
    )


def headline(text):
    return re.search(r"[-+]\d+ \(.*\) Elo at step .*", text)[0]


def test_every_command_shows_the_final_networks_one_rating(trained, tmp_path):
    run = copy_of(trained, tmp_path)
    status = report("status", "--run", run)
    last = status["ratings"]["networks"][-1]
    assert (last["step"], last["elo"]) == (status["steps"], status["elo"])
    assert last["games"] >= 180 and status["elo_margin"] < 90
    line = headline(trained[1].stdout)
    assert f"at step {status['steps']}, searching 64 nodes a move; Stockfish 15.1" in line
    assert "about as strong as builtin-small" in trained[1].stdout
    assert headline(shahmat("rate", "--run", run, "--stockfish", "none").stdout) == line
    assert headline(shahmat("status", "--run", run).stdout) == line


def test_the_match_that_the_summary_advises_works(trained):
    line = next(line for line in trained[1].stdout.splitlines() if line.startswith("Test it:"))
    command = shlex.split(line.removeprefix("Test it:"))[1:]
    assert "builtin-small," in command[2] and report(*command, "--games", 4)["games"] == 4


def test_rate_plays_only_what_is_missing(trained, tmp_path):
    run = copy_of(trained, tmp_path)
    rate = ["rate", "--run", run, "--games", 16, "--nodes", 16, "--stockfish", "none"]
    table = report(*rate, "--follow")
    rows = table["networks"]
    assert [row["network"] for row in rows] == sorted(path.name for path in run.glob("nets/*"))
    assert rows[-1]["elo"] > rows[0]["elo"] + 300
    assert table["nodes"] == 16 and report("status", "--run", run)["ratings"] == table
    writers = sorted(run.glob("ratings/games/*"))
    assert report(*rate) == table and sorted(run.glob("ratings/games/*")) == writers


@needs_stockfish
def test_stockfish_is_rated_and_moves_no_networks_rating(trained, tmp_path):
    rate = ["rate", "--run", copy_of(trained, tmp_path), "--games", 40, "--nodes", 4]
    alone = report(*rate, "--stockfish", "none")
    table = report(*rate, "--stockfish", STOCKFISH)
    assert table["networks"] == alone["networks"]
    rated = {row["name"]: row["elo"] for row in table["references"] if not row["fixed"]}
    assert len(rated) >= 2
    assert abs(rated.get(table["anchor"], 0)) < 200, "if it is the version that the scale names"


def test_a_very_short_run_is_rated_unless_rating_is_off(tmp_path):
    done = shahmat("train", "--run", tmp_path / "a", "--positions", 3000)
    assert f"at step {report('status', '--run', tmp_path / 'a')['steps']}," in headline(done.stdout)
    off = settings("rating.time_share=0")
    assert "Rate it:" in shahmat("train", "--run", tmp_path / "b", "--positions", 3000, *off).stdout


def test_an_earlier_releases_ratings_open_and_damage_is_named(tmp_path):
    run = shutil.copytree(ROOT / "tests/fixtures/format-1/run", tmp_path / "run")
    assert "provisional" in shahmat("status", "--run", run).stdout
    with open(run / "ratings/000001.jsonl", "a") as file:
        file.write('{"elo":"x"}\n')
    (run / "ratings/anchor.net").write_bytes(newest(run / "nets").read_bytes()[:-9])
    assert "000001.jsonl: line 2" in report("status", "--run", run)["warnings"][-1]
    assert "000001.jsonl: line 2" in shahmat("train", "--run", run, "--positions", 3000).stderr
    assert "provisional" not in shahmat("status", "--run", run).stdout
    damage = shahmat("data", "check", run, status=1).stdout
    assert "anchor.net" in damage and "line 2" in damage
