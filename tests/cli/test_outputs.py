"""No output destroys an input, or a file of another kind."""

import gzip
import os
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from program import ROOT, SHAHMAT, read_games, shahmat, started, wait_until

FIXTURES = ROOT / "tests/fixtures/format-1"
GAMES = FIXTURES / "imported.games"
MATCH = ["match", "random", "random", "--games", 4]
WRITERS = {
    "a.pgn": ["data", "export", GAMES, "--format", "pgn", "--out"],
    "a.jsonl": ["data", "export", GAMES, "--format", "json", "--out"],
    "a.v6": ["data", "export", GAMES, "--format", "v6", "--out"],
    "a.gz": ["data", "export", GAMES, "--format", "v6", "--out"],
    "a.tar.gz": ["data", "export", GAMES, "--format", "v6", "--out"],
    "a.net": ["net", "export", FIXTURES / "mish.net", "--format", "shahmat", "--out"],
    "a.pb.gz": ["net", "export", FIXTURES / "mish.net", "--format", "lc0", "--out"],
    "match.pgn": [*MATCH, "--pgn"],
}
each_writer = pytest.mark.parametrize("name", WRITERS)


@pytest.fixture(scope="module")
def one_of_each_kind(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kinds")
    for name in ("a.pgn", "a.jsonl", "a.gz", "a.net", "a.pb.gz"):
        shahmat(*WRITERS[name], folder / name)
    (folder / "notes.txt").write_text("[section]\n1. a thesis\n")
    (folder / "notes.txt.gz").write_bytes(gzip.compress(b"a thesis\n"))
    shutil.copy(GAMES, folder)
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.slow
@each_writer
def test_a_file_of_another_kind_is_refused(one_of_each_kind, tmp_path, name):
    own_kind = {"a.v6": "a.gz", "a.tar.gz": "a.gz", "match.pgn": "a.pgn"}.get(name, name)
    for kind, content in one_of_each_kind.items():
        if kind != own_kind:
            (tmp_path / name).write_bytes(content)
            said = shahmat(*WRITERS[name], tmp_path / name, status=2).stderr
            assert "holds something other than" in said, kind
            assert (tmp_path / name).read_bytes() == content


@pytest.mark.slow
@each_writer
def test_a_links_target_is_written_and_may_be_written_again(tmp_path, name):
    link, target = tmp_path / name, tmp_path / "far/target"
    link.symlink_to("far/target")
    shahmat(*WRITERS[name], link)
    first = target.read_bytes()
    target.chmod(0o600)
    shahmat(*WRITERS[name], link)
    assert link.is_symlink() and target.stat().st_mode & 0o777 == 0o600
    if name == "match.pgn":
        assert len(read_games(target)) == 8
    else:
        assert first and target.read_bytes() == first


@pytest.mark.slow
@each_writer
def test_pipes_and_devices_are_written(tmp_path, name):
    pipe, copy, plain = tmp_path / name, tmp_path / "copy", tmp_path / "plain" / name
    os.mkfifo(pipe)
    with copy.open("wb") as file, subprocess.Popen(["cat", pipe], stdout=file):
        shahmat(*WRITERS[name], pipe)
    shahmat(*WRITERS[name], plain)
    assert pipe.is_fifo() and copy.stat().st_size == plain.stat().st_size > 0
    shahmat(*WRITERS[name], "/dev/null")
    assert "No space left" in shahmat(*WRITERS[name], "/dev/full", status=1).stderr


def test_standard_output_by_its_name_keeps_what_its_file_held(tmp_path):
    log = tmp_path / "log"
    log.write_text("before\n")
    with log.open("a") as file:
        subprocess.run([SHAHMAT, *WRITERS["a.pgn"], "/dev/stdout"], stdout=file, check=True)
    assert log.read_text().startswith("before\n[Event ")


@pytest.mark.slow
@pytest.mark.parametrize("link", [None, os.symlink, os.link])
def test_an_input_is_refused_under_any_name(tmp_path, link):
    run = shutil.copytree(FIXTURES / "run", tmp_path / "run")
    network, shard = max(run.glob("nets/*")), min(run.glob("games/*/*/*"))
    book = tmp_path / "book.pgn"
    book.write_text('[Event "?"]\n\n1. e4 *\n')
    cases = [
        (shard, ["data", "export", run, "--format", "pgn", "--out"]),
        (network, ["net", "export", network, "--format", "shahmat", "--out"]),
        (network, ["net", "export", run, "--format", "shahmat", "--out"]),
        (network, ["match", network, "random", "--pgn"]),
        (book, [*MATCH, "--book", book, "--pgn"]),
    ]
    for number, (source, command) in enumerate(cases):
        before, name = source.read_bytes(), tmp_path / str(number) if link else source
        if link:
            link(source, name)
        assert "is an input of this command" in shahmat(*command, name, status=2).stderr
        assert source.read_bytes() == before


def test_a_folder_of_games_never_replaces_a_file(tmp_path):
    notes = tmp_path / "notes"
    notes.write_text("a thesis")
    for command in (
        ["selfplay", "--net", "builtin", "--games", "1", "--out", notes],
        ["data", "import", FIXTURES / "imported.v6.gz", "--out", notes],
        [*WRITERS["a.v6"], f"{notes}/"],
    ):
        assert subprocess.run([SHAHMAT, *command], capture_output=True).returncode in (1, 2)
        assert notes.read_text() == "a thesis"


def test_a_matchs_games_stand_apart_from_an_unended_line(tmp_path):
    pgn = tmp_path / "games.pgn"
    pgn.write_text('[Event "?"]\n\n1. e4 *')
    shahmat(*MATCH, "--pgn", pgn)
    assert len(read_games(pgn)) == 5


@pytest.mark.parametrize("blow", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_an_interrupted_export_leaves_nothing(many_games, tmp_path, blow):
    def is_writing(process):
        try:
            files = [os.readlink(each) for each in Path(f"/proc/{process.pid}/fd").iterdir()]
        except FileNotFoundError:
            return False
        return any(file.startswith(f"{tmp_path}/") for file in files)

    out = tmp_path / "a.gz"
    with started("data", "export", *[many_games] * 50, "--format", "v6", "--out", out) as process:
        wait_until(lambda: is_writing(process))
        process.send_signal(blow)
        assert process.wait() != 0
    assert not [*tmp_path.iterdir()]
