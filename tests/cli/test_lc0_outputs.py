"""Lc0 is the referee, with no outside data.

fixtures/lc0/tiny.pb.gz is a resnet of one block and four channels, written by `net export`. Its
weights are random and large, on every plane of history too. tiny.outputs.jsonl has what the Eigen
backend of Lc0 909a4082 computes with it, with history fill `fen_only`. The policy is the exact
softmax of its logits; the priors that Lc0 prints come from a rougher exponential.

The other three have attention, were trained here for a few hundred steps, and were written by
`net export` too. Their outputs are as that Lc0 prints them, which is good to about 0.004.
"""

import json

import pytest
from program import ROOT, shahmat

FOLDER = ROOT / "tests/fixtures/lc0"


def cases_of(name):
    lines = (FOLDER / f"{name}.outputs.jsonl").read_text().splitlines()
    return [json.loads(line) for line in lines]


def check_against_lc0(name, network, precision, tolerance):
    cases = cases_of(name)
    asked = "".join(case["position"] + "\n" for case in cases)
    answers = shahmat("eval", "--net", network, "--precision", precision, stdin=asked).stdout
    for case, answer in zip(cases, map(json.loads, answers.splitlines()), strict=True):
        assert answer["wdl"] == pytest.approx(case["wdl"], abs=tolerance)
        assert answer["policy"] == pytest.approx(case["policy"], abs=tolerance)
        assert answer["moves_left"] == pytest.approx(case["moves_left"], rel=10 * tolerance)


@pytest.mark.parametrize(
    ("name", "values", "flat_policies"),
    [("tiny", 10, 0), ("tower", 8, 6), ("map", 8, 6), ("dense", 8, 6)],
)
def test_the_outputs_tell_positions_apart(name, values, flat_policies):
    cases = cases_of(name)
    assert len({round(case["wdl"][2], 2) for case in cases}) >= values
    flat = [case for case in cases if max(case["policy"].values()) <= 2 / len(case["policy"])]
    assert len(flat) <= flat_policies
    moves = {move for case in cases for move in case["policy"]}
    assert moves >= {"e1g1", "e1c1", "e8c8", "a7b8n", "b2a1q", "e5d6", "c4b3"}


@pytest.mark.parametrize(
    ("name", "precision", "tolerance"),
    [
        ("tiny", "fp32", 2e-5),
        *((name, "int16", 5e-3) for name in ["tiny", "tower", "map", "dense"]),
    ],
)
def test_a_network_computes_what_it_does_in_lc0(name, precision, tolerance):
    check_against_lc0(name, FOLDER / f"{name}.pb.gz", precision, tolerance)


@pytest.mark.parametrize(
    ("name", "tolerance"), [("tiny", 1e-3), ("tower", 5e-3), ("map", 5e-3), ("dense", 5e-3)]
)
def test_it_still_does_after_our_format_and_an_export(name, tolerance, tmp_path):
    ours, again = tmp_path / "ours.net", tmp_path / "a.pb.gz"
    shahmat("net", "export", FOLDER / f"{name}.pb.gz", "--format", "shahmat", "--out", ours)
    shahmat("net", "export", ours, "--format", "lc0", "--out", again)
    check_against_lc0(name, again, "fp32", tolerance)
