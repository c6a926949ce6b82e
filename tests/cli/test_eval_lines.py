"""`eval` answers each line, in whatever form it gives its position."""

import json
import subprocess

import pytest
from program import SHAHMAT, shahmat

START = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq -"


def answers(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_every_form_of_a_position_has_the_same_answer(encoding):
    forms = [START + "\0", "startpos", f"fen {START} 0 1", f"{START} 0 1", f'"{START}"']
    forms += [f'{START} bm e4; c0 "all moves win";', "position startpos"]
    moved = ["startpos moves e2e4", f"{START} 0 1 moves e2e4"]
    text = "\r\n".join(["# a suite", "", *forms, *moved]).encode(encoding)
    got = answers(subprocess.run([SHAHMAT, "eval"], input=text, capture_output=True, check=True))
    assert got == [got[0]] * len(forms) + [got[-1]] * len(moved)
    assert "e2e4" in got[0]["policy"] and "e7e5" in got[-1]["policy"]


def test_a_bad_line_gets_an_error_and_the_rest_their_answers():
    bad = {"8/8 w - -": "2 ranks", "startpos moves e2e5": "'e2e5'", "x" * (3 << 20): "of 1 MB"}
    done = shahmat("eval", stdin="".join(f"{line}\r\n{START}\r\n" for line in bad), status=2)
    got = answers(done)
    assert [answer["line"] for answer in got[::2]] == [1, 3, 5]
    for answer, reason in zip(got[::2], bad.values(), strict=True):
        assert reason in answer["error"] and answer["error"] in done.stderr
    assert [len(answer["policy"]) for answer in got[1::2]] == [20] * 3


def test_a_line_is_answered_before_the_next_comes():
    pipe = subprocess.PIPE
    with subprocess.Popen([SHAHMAT, "eval"], stdin=pipe, stdout=pipe, text=True) as process:
        for line, field in (("no", "error"), (START, "wdl")):
            print(line, file=process.stdin, flush=True)
            assert field in json.loads(process.stdout.readline())
