"""An import appears whole or not at all, and a directory holds each game once."""

import bz2
import contextlib
import gzip
import io
import json
import lzma
import random
import shutil
import signal
import subprocess
import tarfile
import zipfile

import pytest
import zstandard
from program import DATA, ROOT, SHAHMAT, report, shahmat, wait_until

MOVES = "1. e4 e5 2. Nf3 Nc6 3. Bb5 a6 4. Ba4 Nf6 5. O-O Be7 6. Re1 b5 7. Bb3 d6 8. c3 O-O 1-0"
# These fill a shard, and more than a pipe's buffer after it.
MANY = 12_000


def rounds(first, end):
    return "".join(f'[Round "{number}"]\n\n{MOVES}\n\n' for number in range(first, end))


def zipped(content, method=zipfile.ZIP_DEFLATED, name="Partien für dich/a.pgn"):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", method) as archive:
        archive.writestr("folder/", b"")
        archive.writestr("__MACOSX/._a.pgn", b"\0\5\26\7")
        archive.writestr(name, content)
    return file.getvalue()


def tarred(content):
    file = io.BytesIO()
    with tarfile.open(fileobj=file, mode="w:xz") as archive:
        info = tarfile.TarInfo("é.pgn")
        info.size = len(content)
        archive.addfile(info, io.BytesIO(content))
    return file.getvalue()


PACKINGS = {
    "gzip": gzip.compress,
    "zstd": zstandard.ZstdCompressor(write_checksum=True).compress,
    "xz": lzma.compress,
    "xz twice": lambda content: lzma.compress(content[:99]) + lzma.compress(content[99:]),
    "bzip2": bz2.compress,
    "bzip2 twice": lambda content: bz2.compress(content[:99]) + bz2.compress(content[99:]),
    "zip": zipped,
    "zip, stored": lambda content: zipped(content, zipfile.ZIP_STORED),
    "zip, bzip2": lambda content: zipped(content, zipfile.ZIP_BZIP2),
    "zip of gzip": lambda content: zipped(gzip.compress(content), name="a.pgn.gz"),
    "tar.xz": tarred,
    "zip of tar.xz": lambda content: zipped(tarred(content), name="a.tar.xz"),
}


def imported(out, text, *flags, **options):
    return report("data", "import", "-", "--out", out, *flags, stdin=text, **options)


def stored(out):
    checked = report("data", "check", out)
    assert checked["duplicate_games"] == 0
    return checked["games"]


def names(folder):
    return sorted(path.name for path in folder.iterdir())


@contextlib.contextmanager
def under_way(out, text):
    """An import that has written a shard, and waits for more."""
    before = set(out.rglob("*.games"))
    command = [SHAHMAT, "data", "import", "-", "--out", out, "--json"]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, text=True) as process:
        try:
            process.stdin.write(text)
            process.stdin.flush()
            wait_until(lambda: set(out.rglob("*.games")) - before)
            yield process
        finally:
            process.kill()


def test_a_killed_import_shows_nothing_and_the_next_clears_it_away(tmp_path):
    out = tmp_path / "out"
    imported(out, "1. d4 *")
    with under_way(out, rounds(0, MANY)):
        assert stored(out) == 1
    assert stored(out) == 1
    assert imported(out, rounds(0, MANY))["games"] == MANY
    assert stored(out) == MANY + 1 and names(out) == ["000001", "000002"]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize("pipe_ends", [False, True])
def test_a_stopped_import_leaves_nothing(tmp_path, number, pipe_ends):
    with under_way(tmp_path, rounds(0, MANY)) as process:
        process.send_signal(number)
        if pipe_ends:
            process.stdin.close()
        assert process.wait(60) == 1 and "nothing was imported" in process.stderr.read()
    assert names(tmp_path) == []


def test_imports_at_the_same_time_share_no_game(tmp_path):
    with under_way(tmp_path, rounds(0, MANY)) as process:
        assert imported(tmp_path, rounds(MANY - 30, MANY + 20))["games"] == 50
        counts = json.loads(process.communicate()[0])
    assert (counts["games"], counts["duplicates"]) == (MANY - 30, 30)
    assert stored(tmp_path) == MANY + 20 and names(tmp_path) == ["000001", "000002"]


@pytest.mark.slow
@pytest.mark.parametrize("packing", PACKINGS)
def test_a_file_is_read_and_known_however_it_is_packed(tmp_path, packing):
    out, file = tmp_path / "out", tmp_path / "any name"
    file.write_bytes(PACKINGS[packing](rounds(0, 30).encode()))
    imported(out, rounds(0, 10))
    for games in (20, 0):
        counts = report("data", "import", file, "--out", out)
        assert (counts["games"], counts["duplicates"], counts["skipped"]) == (games, 30 - games, 0)
    assert stored(out) == 30 and names(out) == ["000001", "000002"]


@pytest.mark.slow
@pytest.mark.parametrize("packing", ["gzip", "zstd", "xz", "bzip2", "zip", "zip, stored", "tar.xz"])
def test_damage_is_named_however_a_file_is_packed(tmp_path, packing):
    noise = random.Random(1).randbytes(3000).hex()
    whole = PACKINGS[packing](f"{{{noise}}} {MOVES}".encode())
    middle = len(whole) // 2
    (tmp_path / "cut").write_bytes(whole[:middle])
    (tmp_path / "changed").write_bytes(whole[:middle] + b"zz" + whole[middle + 2 :])
    files = [tmp_path / "cut", tmp_path / "changed", "-"]
    done = shahmat("data", "import", *files, "--out", tmp_path / "out", stdin="d4 *", status=1)
    cut, changed = (
        next(line for line in done.stderr.splitlines() if f"skipped {file}: " in line)
        for file in files[:2]
    )
    assert "cut short" in cut.rpartition(": ")[2] and "is damaged" in changed


def test_what_a_filter_or_a_cut_left_out_can_be_added_later(tmp_path):
    text = rounds(0, 5) + "1. d4 *"
    assert imported(tmp_path, text, "--min-plies", 2)["games"] == 5
    assert imported(tmp_path, text + "\n" + text)["games"] == 1


@pytest.mark.slow
def test_games_with_the_same_moves_differ_by_result_players_or_date(tmp_path):
    texts = ["1. e4 1-0", "1. e4 0-1", "1. e4 *", "1. d4 1-0"]
    texts += [f'[{tag} "7"] 1. e4 1-0' for tag in ("White", "Black", "Date", "Site", "UTCTime")]
    for number, text in enumerate(texts):
        imported(tmp_path / str(number), text)
    assert stored(tmp_path) == len(texts)
    same = '[White "7"]\r\n[Black "?"]\r\n[ECO "B00"]\r\n\r\n1.e2-e4! {best} 1-0\r\n'
    assert imported(tmp_path, same)["duplicates"] == 1

    v6 = tmp_path / "a.v6"
    shahmat("data", "export", tmp_path / "0", tmp_path / "1", "--format", "v6", "--out", v6)
    for games in (2, 0):
        assert report("data", "import", v6, "--out", tmp_path / "v6")["games"] == games


def test_the_games_of_an_earlier_releases_import_are_known(tmp_path):
    fixtures, folder = ROOT / "tests/fixtures", tmp_path / "000001/000000"
    folder.mkdir(parents=True)
    shutil.copy(fixtures / "format-2/no-result.games", folder / "000000000.games")
    shutil.copy(fixtures / "format-1/imported.games", folder / "000000001.games")
    before = stored(tmp_path)
    again = report("data", "import", fixtures / "format-1/imported.v6.gz", "--out", tmp_path)
    assert again["games"] == 0 < again["duplicates"]
    assert imported(tmp_path, '[White "a"] 1. e4 e5 * 1. d4 1-0 1. d4 0-1')["games"] == 1
    assert stored(tmp_path) == before + 1


def test_tags_that_a_filter_cannot_read_are_counted_and_named(tmp_path):
    clocks = ["inf", "-", "15 min. + 10 s. per move", "30+0", "?", "slow", "slow", "1:30:00"]
    text = "".join(f'[Round "{n}"]\n[TimeControl "{c}"]\ne4 *\n' for n, c in enumerate(clocks))
    command = ["data", "import", "-", "--out", tmp_path, "--json"]
    done = shahmat(*command, "--min-seconds", 60, stdin=text)
    counts = json.loads(done.stdout)
    assert (counts["games"], counts["filtered"], counts["unread_tags"]) == (3, 5, 3)
    assert "TimeControl '1:30:00', TimeControl 'slow' (2)" in done.stderr
    rated = '[WhiteElo "2400 FIDE"]\n[BlackElo "2400"]\ne4 *'
    assert "'2400 FIDE'" in shahmat(*command, "--min-rating", 9, stdin=rated, status=2).stderr


def test_files_that_are_passed_over_are_named(tmp_path):
    (tmp_path / "games.rar").write_bytes(b"Rar!\x1a\7\0")
    (tmp_path / "games.txt").write_bytes(rounds(0, 1).encode("utf-16"))
    done = shahmat("data", "import", tmp_path, "--out", tmp_path / "out")
    assert done.stdout.startswith("1 games") and "games.rar" in done.stderr


@pytest.mark.slow
@pytest.mark.skipif(not (DATA / "faults").exists(), reason="the outside test data is absent")
@pytest.mark.parametrize(
    ("name", "games", "note"),
    [
        ("faults/symbols.pgn", [(4, "1-0"), (4, "1-0")], ""),
        ("faults/result-0-0.pgn", [(6, "*"), (4, "0-1")], ""),
        ("faults/result-against-mate.pgn", [(4, "0-1")], "0-1 by checkmate, and not 1-0"),
        ("faults/variant-regular.pgn", [(2, "*")], ""),
        ("more-pgn/anastasian-lewis.pgn", [(81, "1-0")], "81 plies before its null move"),
    ],
)
def test_ordinary_files(tmp_path, name, games, note):
    assert note in shahmat("data", "import", DATA / name, "--out", tmp_path).stderr
    lines = shahmat("data", "export", tmp_path, "--format", "json").stdout.splitlines()
    assert [(len(game["moves"]), game["result"]) for game in map(json.loads, lines)] == games
