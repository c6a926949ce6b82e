"""Python's tarfile and gzip, and python-chess, are the referees."""

import gzip
import io
import json
import struct
import subprocess
import tarfile

import chess.pgn
import pytest
from program import DATA, ENGINE, ROOT, SHAHMAT, TINY_RESNET, report, shahmat

RECORD = 8356
MAIA = DATA / "lc0/maia-1500.pb.gz"
needs_data = pytest.mark.skipif(not MAIA.exists(), reason=f"{MAIA} is absent")


@pytest.fixture(scope="module")
def games(tmp_path_factory):
    folder = tmp_path_factory.mktemp("games")
    shahmat(
        "selfplay", "--net", "builtin", "--games", 5, "--out", folder, "--seed", 1, "--threads", 1
    )
    return folder


def pgn_games(text):
    stream = io.StringIO(text)
    found = iter(lambda: chess.pgn.read_game(stream), None)
    return [(g.board().fen(), list(g.mainline_moves()), g.headers["Result"]) for g in found]


def as_pgn(folder):
    return pgn_games(shahmat("data", "export", folder, "--format", "pgn").stdout)


def write_tar(path, members, **options):
    with tarfile.open(path, **options) as archive:
        for name, content in members.items():
            info = tarfile.TarInfo(name)
            info.size = len(content)
            archive.addfile(info, io.BytesIO(content))


@pytest.mark.slow
@needs_data
@pytest.mark.parametrize("layout", [tarfile.GNU_FORMAT, tarfile.PAX_FORMAT])
@pytest.mark.parametrize("mode", ["w", "w:gz"])
def test_an_archive_of_lc0s_games_imports_as_their_pgn(tmp_path, layout, mode):
    names = ["standard", "chess960"]
    members = {f"{'é' * 80}/{n}.gz": (DATA / f"lc0/{n}.v6.gz").read_bytes() for n in names}
    extras = {"LICENSE": b"terms", "empty.gz": gzip.compress(b""), "._standard.gz": b"\0\5\26\7"}
    write_tar(tmp_path / "games.tar", extras | members, mode=mode, format=layout)
    assert report("data", "import", tmp_path / "games.tar", "--out", tmp_path / "out")["games"] == 2
    expected = [pgn_games((DATA / f"lc0/{name}.pgn").read_text())[0] for name in names]
    assert as_pgn(tmp_path / "out") == expected


@pytest.mark.slow
@pytest.mark.parametrize("name", ["a b.gz", "a.v6", "a.tar", "a.tar.gz", "folder/"])
def test_every_kind_of_export_comes_back(games, tmp_path, name):
    out = f"{tmp_path}/{name}"
    shahmat("data", "export", games, "--format", "v6", "--out", out)
    positions = report("data", "check", games)["positions"]
    if ".tar" in name:
        with tarfile.open(out) as archive:
            files = [gzip.decompress(archive.extractfile(member).read()) for member in archive]
        assert len(files) == 5 and sum(map(len, files)) == positions * RECORD
    back = report("data", "import", out, "--out", tmp_path / "back")
    assert (back["games"], back["positions"]) == (5, positions)
    assert sorted(game[2] for game in as_pgn(tmp_path / "back")) == sorted(
        game[2] for game in as_pgn(games)
    )


@pytest.mark.slow
def test_records_go_through_a_pipe_and_can_be_learned_from(games, tmp_path):
    export = [SHAHMAT, "data", "export", games, "--format", "v6"]
    packed = subprocess.run(export, capture_output=True, check=True).stdout
    records = gzip.decompress(packed)
    for start in range(0, len(records), RECORD):
        version, _, *policy = struct.unpack_from("<II1858f", records, start)
        assert version == 6 and sum(p for p in policy if p >= 0) == pytest.approx(1, abs=1e-4)
    take = [SHAHMAT, "data", "import", "-", "--out", tmp_path / "back"]
    subprocess.run(take, input=packed, check=True)
    shahmat("learn", "--run", tmp_path / "run", "--data", tmp_path / "back", *TINY_RESNET)
    info = report("net", "info", tmp_path / "run")
    assert info["steps"] > 0 and not info["from_zero"]


def test_a_bad_member_is_named_and_the_rest_is_kept(games, tmp_path):
    shahmat("data", "export", games, "--format", "v6", "--out", f"{tmp_path}/files/")
    first, second = (file.read_bytes() for file in sorted((tmp_path / "files").iterdir())[:2])
    old = gzip.compress(struct.pack("<I", 5) + bytes(8304))
    write_tar(tmp_path / "a.tar", {"cut.gz": first[:-99], "old.gz": old, "b.gz": second}, mode="w")
    done = shahmat("data", "import", tmp_path / "a.tar", "--out", tmp_path / "out", status=1)
    assert (
        "'cut.gz': record" in done.stderr
        and "'old.gz': record 1: it is in Lc0's format V5" in done.stderr
    )
    assert report("data", "check", tmp_path / "out")["games"] == 1


@pytest.mark.slow
@pytest.mark.parametrize("field", [0, 8280], ids=["version", "value"])
def test_a_bad_record_costs_only_its_own_game(games, tmp_path, field):
    file = tmp_path / "a.v6"
    shahmat("data", "export", games, "--format", "v6", "--out", file)
    shahmat("data", "import", file, "--out", tmp_path / "whole")
    records = bytearray(file.read_bytes())
    struct.pack_into("<f", records, 3 * RECORD + field, float("nan"))
    file.write_bytes(records)
    done = shahmat("data", "import", file, "--out", tmp_path / "out", status=1)
    assert "record 4: " in done.stderr
    assert as_pgn(tmp_path / "out") == as_pgn(tmp_path / "whole")[1:] != []


@pytest.mark.parametrize("name", ["x" * 300 + ".gz", "a._b/c.gz"])
def test_a_member_without_records_is_reported_whatever_its_name(tmp_path, name):
    write_tar(tmp_path / "a.tar", {name: gzip.compress(b"not records")}, mode="w")
    done = shahmat("data", "import", tmp_path / "a.tar", "--out", tmp_path / "out", status=2)
    assert name[:9] in done.stderr


@pytest.mark.slow
@needs_data
def test_maia_evaluates_plays_exports_and_trains_on(games, tmp_path):
    lines = (DATA / "lc0/maia-1500.expected.jsonl").read_text().splitlines()
    cases = [json.loads(line) for line in lines]
    asked = "".join(f"fen {case['fen']} moves {' '.join(case['moves'])}\n" for case in cases)

    def check(network, tolerance):
        answers = shahmat("eval", "--net", network, stdin=asked).stdout.splitlines()
        for case, answer in zip(cases, map(json.loads, answers), strict=True):
            assert answer["wdl"] == pytest.approx(case["wdl"], abs=tolerance)
            assert answer["policy"] == pytest.approx(case["policy"], abs=tolerance)

    check(MAIA, 1e-4)
    shahmat("net", "export", MAIA, "--format", "lc0", "--out", tmp_path / "again.pb.gz")
    check(tmp_path / "again.pb.gz", 1e-3)

    play = subprocess.run([ENGINE, "--net", MAIA], input=b"go nodes 1\n", capture_output=True)
    assert b"bestmove e2e4" in play.stdout

    # Learning nothing must change nothing, though these games are not those of its batch norm.
    still = ["--set", "learner.learning_rate=0", "--set", "learner.batch=64", "--positions", 16]
    still += ["--set", "rating.time_share=0"]
    shahmat(
        "learn", "--run", tmp_path / "run", "--init", MAIA, "--data", games, *still, "--seed", 1
    )
    assert report("net", "info", tmp_path / "run")["steps"] == 1
    check(tmp_path / "run", 0.01)


def test_an_imported_game_stored_in_format_1_keeps_its_exact_policies(tmp_path):
    folder = ROOT / "tests/fixtures/format-1"
    shahmat(
        "data", "export", folder / "imported.games", "--format", "v6", "--out", tmp_path / "a.v6"
    )
    seen = (tmp_path / "a.v6").read_bytes()
    expected = gzip.decompress((folder / "imported.v6.gz").read_bytes())
    assert len(seen) == len(expected) > 0
    for start in range(0, len(seen), RECORD):
        assert seen[start : start + 8278] == expected[start : start + 8278]
