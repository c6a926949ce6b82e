"""Input past a limit, or from a later release, is refused with its reason, under a cap."""

import gzip
import resource
import shutil
import struct
import subprocess
import zlib

import pytest
import zstandard
from program import ROOT, SHAHMAT, shahmat

FIXTURES = ROOT / "tests/fixtures/format-1"
MB = 1 << 20


def cap():
    resource.setrlimit(resource.RLIMIT_DATA, (700 * MB, 700 * MB))
    resource.setrlimit(resource.RLIMIT_CPU, (20, 20))


def endless(piece, start=b""):
    """Four gigabytes, in a small file."""
    return zstandard.compress(start) + zstandard.compress(piece * (4 * MB // len(piece))) * 1024


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def field(number, content):
    return varint(number << 3 | 2) + varint(len(content)) + content


def shard(games, version=1):
    return zstandard.compress(b"\x08" + varint(version) + games)


def sealed(kind, version, payload):
    checksum = struct.pack("<I", zlib.crc32(bytes([version]) + payload))
    return (
        field(1, b"shahmat " + kind) + bytes([16, version]) + b"\x1d" + checksum + field(4, payload)
    )


def game_of(plies):
    return field(2, b"\x28\x06" + b"".join(field(n, bytes(plies)) for n in range(9, 16)))


IMPORT = "data import FILE --out out"
BOOK = "match builtin random --book FILE"
CASES = {
    "line": (IMPORT, lambda: endless(b"e4"), "line 1: longer than the limit of 16 MB"),
    "comment": (IMPORT, lambda: endless(b"a\n", b"e4 {"), "within the limit of 16 MB"),
    "variations": (IMPORT, lambda: b"e4 " + b"(" * MB, "nested past the limit of 500"),
    "game": (IMPORT, lambda: b"Nf3 Nf6 Ng1 Ng8\n" * 500_000, "limit of 20000 plies"),
    "book": (BOOK, lambda: endless(b"e4 *\n"), "64 MB"),
    "book plies": (BOOK, lambda: (b"Nf3 Nf6 Ng1 Ng8 " * 25 + b"*\n") * 83_887, "8388608 plies"),
    "book openings": (BOOK, lambda: b"e4 *\n" * (2 * MB + 1), "2097152 openings"),
    "book faults": (BOOK, lambda: b"8/8/8/8\n" * 5 * MB, "limit of 100000 faults"),
    "zstd window": (IMPORT, lambda: b"\x28\xb5\x2f\xfd\0\xa0\1\0\0", "--long=31"),
    "config": ("train --config FILE", lambda: b"#" * 2 * MB, "1 MB"),
    "keys": ("train --config FILE", lambda: b"a." * 400_000 + b"a = 1", "limit of 10000 dots"),
    "tables": ("train --config FILE", lambda: b"a." * 9999 + b"a = 1", "nested past the limit"),
    "arrays": ("train --config FILE", lambda: b"a = " + b"[" * 500_000, "nested"),
    "eval": ("eval", lambda: b"startpos" + b" " * 2 * MB, "longer than the limit of 1 MB"),
    "shard": (
        "data export FILE --format pgn",
        lambda: b"\x28\xb5\x2f\xfd\xe0" + struct.pack("<Q", 1 << 40),
        "limit of 512 MB",
    ),
    "games": ("data export FILE --format pgn", lambda: shard(b"\x12\0" * 20 * MB), "262144 games"),
    "plies": ("data export FILE --format pgn", lambda: shard(game_of(20001)), "20000 plies"),
    "all plies": (
        "data export FILE --format pgn",
        lambda: shard(game_of(20000) * 420),
        "8388608 plies",
    ),
    "lc0": (
        "net info FILE",
        lambda: gzip.compress(bytes(4 * MB)) * 512,
        "unpacks to more than the limit",
    ),
    "width": (
        "net info FILE",
        lambda: sealed(
            b"network", 1, field(1, b"sparse") + field(2, b"attacks-2") + b"\x18" + varint(1 << 30)
        ),
        "width is a multiple of 64 up to",
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", CASES)
def test_input_past_a_limit(name, tmp_path):
    words, content, reason = CASES[name]
    (tmp_path / "FILE").write_bytes(content())
    with open(tmp_path / "FILE") as file:
        done = subprocess.run(
            [SHAHMAT, *words.split()],
            stdin=file,
            cwd=tmp_path,
            preexec_fn=cap,
            capture_output=True,
            text=True,
        )
    assert done.returncode == 2 and reason in done.stderr, done.stderr


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("games/000001/000000/000000002.games", shard(field(7, b"new"), version=99)),
        ("nets/000001-0000000021.net", sealed(b"network", 99, b"new")),
        ("checkpoints/000001-0000000021.checkpoint", sealed(b"checkpoint", 99, b"new")),
    ],
    ids=["games", "network", "checkpoint"],
)
def test_a_later_releases_file_is_not_taken_for_a_damaged_one(name, content, tmp_path):
    run = shutil.copytree(FIXTURES / "run", tmp_path / "run")
    (run / name).write_bytes(content)
    opening = {
        "games": ["data", "export", run, "--format", "pgn"],
        "nets": ["net", "info", run],
        "checkpoints": ["train", "--run", run, "--positions", 1e5],
    }
    for command in (["data", "check", run], opening[name.split("/")[0]]):
        said = shahmat(*command, status=1).stderr
        assert f"{name}: a later release wrote this" in said and "version 99" in said
