"""The settings command."""

import tomllib
from program import newest, settings, shahmat


def shown(*flags):
    return tomllib.loads(shahmat("settings", *flags).stdout)


def test_a_saved_listing_gives_each_new_run_a_seed_of_its_own(tmp_path):
    saved = tmp_path / "saved.toml"
    flags = settings("learner.batch=64", "rating.time_share=0")
    saved.write_text(shahmat("settings", "--run", tmp_path / "a", *flags).stdout)
    assert tomllib.loads(saved.read_text())["run"]["seed"] == -1
    assert not (tmp_path / "a").exists()

    seeds = set()
    for run in (tmp_path / "a", tmp_path / "b"):
        shahmat("train", "--run", run, "--config", saved, "--positions", 300, "--threads", 1)
        stored = tomllib.loads(newest(run / "config").read_text())
        assert stored["learner"]["batch"] == 64
        assert shown("--run", run) == stored
        assert shown("--run", run, "--config", saved)["run"]["seed"] == stored["run"]["seed"]
        seeds.add(stored["run"]["seed"])
    assert len(seeds) == 2 and min(seeds) >= 0
