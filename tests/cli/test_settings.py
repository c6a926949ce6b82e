"""The settings command, and what the choices make of stored settings."""

import shutil
import tomllib

import pytest
from program import ROOT, newest, settings, shahmat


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


@pytest.fixture(scope="module")
def begun(tmp_path_factory):
    run = tmp_path_factory.mktemp("begun")
    own = settings("rating.time_share=0", "run.disk_gb=7", "cluster.workers=9", "learner.reuse=3")
    shahmat("train", "--run", run, "--positions", 300, "--threads", 1, *own)
    return run


def test_a_preset_changes_the_recipe_and_keeps_the_budget(begun):
    before, after = shown("--run", begun), shown("--run", begun, "--config", "sparse")
    assert (before["learner"]["reuse"], after["learner"]["reuse"]) == (3, 2)
    assert (after["run"], after["cluster"]) == (before["run"], before["cluster"])


@pytest.mark.parametrize("preset", sorted(path.stem for path in ROOT.glob("configs/*.toml")))
def test_no_preset_touches_a_budget_a_seed_or_a_cap(preset, begun, tmp_path):
    # Without a checkpoint the shape may still change.
    shutil.copytree(begun / "config", tmp_path / "config")
    before, after = shown("--run", begun), shown("--run", tmp_path, "--config", preset)
    for key in ("positions", "seed", "disk_gb"):
        assert after["run"][key] == before["run"][key] > 0


def test_it_refuses_what_train_would(begun, tmp_path):
    def refusal(*flags):
        return shahmat("settings", *flags, status=2).stderr

    assert "network.width from 128 to 64" in refusal("--run", begun, *settings("network.width=64"))
    assert "--defaults" in refusal("--defaults", "--config", "resnet")
    (tmp_path / "late.toml").write_text('[learner]\npreset = "h100"\n')
    assert "before the first [section]" in refusal("--config", tmp_path / "late.toml")


def test_notes_name_only_what_holds(tmp_path):
    def notes(*flags):
        return shahmat("settings", "--run", tmp_path, *flags).stderr

    assert "network.blocks has no effect" in notes(*settings("network.blocks=3"))
    assert notes("--config", "resnet", *settings("network.blocks=3")) == ""
    assert "value_weight" in notes("--init", "builtin")
    assert "value_weight" not in notes("--init", "builtin", *settings("learner.value_weight=5"))
    assert notes("--init", "builtin-small", "--config", "sparse") == ""
    assert "network.width from 128 to 256" in notes("--init", "builtin", "--config", "sparse")


@pytest.mark.parametrize("family", ["resnet", "pieces", "transformer"])
def test_a_family_that_is_set_brings_its_recipe(family, tmp_path):
    run = ["--run", tmp_path]
    expected = shown(*run, "--config", family, *settings("learner.batch=77"))
    assert shown(*run, *settings("learner.batch=77", f"network.family={family}")) == expected
    assert expected["learner"] != shown(*run, *settings("learner.batch=77"))["learner"]


def test_a_correction_has_its_own_familys_recipe_and_its_parents_width(tmp_path):
    start = ["--run", tmp_path, "--init", "builtin"]
    correction = shown(*start, *settings("network.family=pieces"))
    assert correction == shown(*start, "--config", "pieces")
    assert correction["learner"]["muon"] and correction["network"]["sparse_width"] == 256
    narrow = ["--config", "pieces", *settings("network.sparse_width=64")]
    assert "sparse_width is 64" in shahmat("settings", *start, *narrow, status=2).stderr


def test_sizes_that_do_not_fit_together_are_blamed_on_the_one_that_was_set(tmp_path):
    flags = ["--run", tmp_path, "--config", "transformer-small", *settings("network.heads=5")]
    assert "--set: network.heads is 5" in shahmat("settings", *flags, status=2).stderr


def test_a_submission_gives_notes_once_and_of_the_settings_that_it_takes(tmp_path):
    def notes(gpus):
        flags = settings(f"cluster.worker_gpus={gpus}", "network.layers=10")
        return shahmat("cluster", "submit", "--run", tmp_path, "--dry-run", *flags).stderr

    assert notes(gpus=0).count("network.layers has no effect") == 1
    assert "no effect" not in notes(gpus=1)


def test_settings_from_a_pipe_hold_wherever_they_are_needed_twice(tmp_path):
    piped = ["--run", tmp_path, "--config", "/dev/stdin"]
    text = '[learner]\nvalue_weight = 5\n[cluster]\nworker_gpus = 1\npartition = "piped"\n'
    assert (
        "--partition=piped" in shahmat("cluster", "submit", "--dry-run", *piped, stdin=text).stdout
    )
    done = shahmat("settings", "--init", "builtin", *piped, stdin=text)
    assert tomllib.loads(done.stdout)["learner"]["value_weight"] == 5
    assert "learner.value_weight" not in done.stderr
