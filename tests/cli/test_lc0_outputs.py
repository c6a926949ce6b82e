"""Lc0 is the referee, with no outside data.

fixtures/lc0/tiny.pb.gz is a resnet of one block and four channels, written by `net export`. Its
weights are random and large, on every plane of history too. tiny.outputs.jsonl has what the Eigen
backend of Lc0 909a4082 computes with it, with history fill `fen_only`. The policy is the exact
softmax of its logits; the priors that Lc0 prints come from a rougher exponential.
"""

import json

import pytest
from program import ROOT, shahmat

NETWORK = ROOT / "tests/fixtures/lc0/tiny.pb.gz"
OUTPUTS = ROOT / "tests/fixtures/lc0/tiny.outputs.jsonl"
CASES = [json.loads(line) for line in OUTPUTS.read_text().splitlines()]


def check_against_lc0(network, precision, tolerance):
    asked = "".join(case["position"] + "\n" for case in CASES)
    answers = shahmat("eval", "--net", network, "--precision", precision, stdin=asked).stdout
    for case, answer in zip(CASES, map(json.loads, answers.splitlines()), strict=True):
        assert answer["wdl"] == pytest.approx(case["wdl"], abs=tolerance)
        assert answer["policy"] == pytest.approx(case["policy"], abs=tolerance)
        assert answer["moves_left"] == pytest.approx(case["moves_left"], rel=10 * tolerance)


def test_the_outputs_tell_positions_apart():
    assert len({round(case["wdl"][2], 2) for case in CASES}) >= 10
    assert all(max(case["policy"].values()) > 2 / len(case["policy"]) for case in CASES)
    moves = {move for case in CASES for move in case["policy"]}
    assert moves >= {"e1g1", "e1c1", "e8c8", "a7b8n", "b2a1q", "e5d6", "c4b3"}


@pytest.mark.parametrize(("precision", "tolerance"), [("fp32", 2e-5), ("int16", 5e-3)])
def test_a_network_computes_what_it_does_in_lc0(precision, tolerance):
    check_against_lc0(NETWORK, precision, tolerance)


def test_it_still_does_after_our_format_and_an_export(tmp_path):
    shahmat("net", "export", NETWORK, "--format", "shahmat", "--out", tmp_path / "ours.net")
    shahmat(
        "net", "export", tmp_path / "ours.net", "--format", "lc0", "--out", tmp_path / "a.pb.gz"
    )
    check_against_lc0(tmp_path / "a.pb.gz", "fp32", 1e-3)
