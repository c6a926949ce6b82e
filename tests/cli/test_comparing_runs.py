"""`rate` with several runs."""

import statistics
from xml.etree import ElementTree

import pytest
from program import report, settings, shahmat

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    """Two seeds of one setting, and one of another."""
    folder = tmp_path_factory.mktemp("compared")
    made = {"a1": (1, 8), "<b&>": (1, 4), "a2": (2, 8)}
    for name, (seed, simulations) in made.items():
        changes = settings(f"search.simulations={simulations}", "rating.time_share=0")
        flags = ["--positions", 100_000, "--seed", seed, "--threads", 1, *changes]
        shahmat("train", "--run", folder / name, *flags)
    return [folder / name for name in made]


def test_seeds_are_pooled_and_games_are_kept(runs, tmp_path):
    plot = tmp_path / "plot.svg"
    command = ["rate", *runs, "--against", "positions", "--nodes", 4, "--games", 80, "--plot", plot]
    result = report(*command)
    pooled, single = result["curves"]
    assert (pooled["name"], single["name"]) == ("search.simulations=8", "search.simulations=4")
    assert pooled["runs"] == [str(runs[0]), str(runs[2])]
    for point in pooled["points"]:
        assert point["elo"] == pytest.approx(statistics.mean(n["elo"] for n in point["networks"]))
    positions = [point["positions"] for point in single["points"]]
    assert len(positions) >= 3 and positions == sorted(set(positions))
    assert positions[-1] == pytest.approx(100_000, rel=0.1)
    assert single["points"][-1]["elo"] > single["points"][0]["elo"]

    games = [
        [network["games"] for point in curve["points"] for network in point["networks"]]
        for curve in (pooled, single)
    ]
    assert 80 <= statistics.mean(games[0] + games[1]) < 90
    # A seed that stands alone has all of its point's interval to narrow.
    assert statistics.mean(games[1]) > statistics.mean(games[0])
    assert report(*command) == result

    svg = ElementTree.parse(plot)
    assert len(svg.findall(".//{*}polyline")) == 2
    assert "search.simulations=8 (2 seeds)" in [text.text for text in svg.findall(".//{*}text")]


def test_a_run_s_name_stays_text(runs, tmp_path):
    plot = tmp_path / "plot.svg"
    assert "minutes" in shahmat("rate", runs[1], "--nodes", 1, "--games", 4, "--plot", plot).stdout
    assert str(runs[1]) in [text.text for text in ElementTree.parse(plot).findall(".//{*}text")]


def test_refusals(runs, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "given twice" in shahmat("rate", runs[0], f"{runs[0]}/.", status=2).stderr
    assert "no run in" in shahmat("rate", runs[0], tmp_path, status=2).stderr
    (tmp_path / "strength.svg").write_text("<svg>mine</svg>")
    shahmat("rate", runs[0], status=2)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["<svg>mine</svg>"]
