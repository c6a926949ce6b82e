import os
import shutil
import subprocess

import pytest
from program import ROOT, report, shahmat


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["train", "--set", "learner.bach=3"], "did you mean 'learner.batch'"),
        (["train", "--config", "sparce"], "neither a file nor a preset"),
        (["train", "--minutes", "-1"], "run.minutes"),
        (["train", "--device", "cuda:7"], "there is no device cuda:7"),
        (["train", "--device", "cuda:0,1"], "there is no device cuda:0"),
        (["train", "--precision", "int4"], "int4"),
        (["train", "--set", "warm_start.sparse_minutes=1"], "must both be"),
        (["net", "export", "builtin", "--format", "lc0", "--out", "a"], "Lc0 has no sparse"),
        (["data", "import", __file__, "--out", "a"], "found no game to import, in PGN or V6"),
        (["data", "export", __file__, "--format", "v6", "--out", "a"], "not a shard"),
        (["train", "--init", "nowhere.net"], "nowhere.net"),
        (["learn", "--data", "nowhere"], "nowhere"),
        (["status"], "there is no run"),
        (["exclude", "1"], "there is no run"),
        (["cluster", "submit", "--run", "a\\b"], "a path with a backslash"),
        (["cluster", "submit", "--workers", "-1"], "cluster.workers is -1"),
        (["cluster", "submit", "--set", "cluster.account=a\nrm b"], "must be one line"),
        (["cluster", "submit", "--learner-gpus=3", "--set=cluster.learner_nodes=2"], "a multiple"),
        (["cluster", "submit", "--learner-gpus=600"], "too small for 600 ranks"),
        (["cluster", "submit", "--set", "cluster.container=no.sif"], "no.sif: no such file"),
        (["selfplay", "--net", "builtin"], "--out"),
        (["match", "builtin", "random,nodes=0"], "nodes must be"),
        (["match", "builtin,search=deep", "random"], "search must be adaptive or plain"),
        (["match", "builtin,flattening=2", "random"], "flattening must be from 0 to 1"),
        (["match", "builtin,search=plain,sharpness=2", "random"], "needs search=adaptive"),
        (["match", __file__, "random"], "not a Shahmat network"),
        (["perft", "--fen", "8/8/8/8/8/8/8/8 w - -", "--depth", "1"], "0 kings"),
        (["perft", "--depth", "99"], "from 1 to 15"),
        (["data", "check", "."], "holds no games"),
        (["trian"], "trian"),
    ],
)
def test_bad_input_is_named_and_leaves_nothing_behind(tmp_path, monkeypatch, arguments, cause):
    monkeypatch.chdir(tmp_path)
    done = shahmat(*arguments, status=2)
    assert cause in done.stderr and not done.stdout
    assert not list(tmp_path.iterdir())


def test_eval_names_the_bad_line():
    done = shahmat("eval", stdin="startpos\r\n\r\nstartpos moves e2e5\r\n", status=2)
    assert len(done.stdout.splitlines()) == 2 and "line 3: 'e2e5'" in done.stderr


def test_selfplay_from_a_fixed_network_adds_to_its_folder(tmp_path):
    for _ in range(2):
        shahmat("selfplay", "--net", "builtin", "--games", 7, "--out", tmp_path, "--seed", 1)
    check = report("data", "check", tmp_path)
    assert (check["games"], check["duplicate_games"]) == (14, 0)


def test_the_search_signature():
    # A change to this number is a change to the search: say so in the commit.
    found = report("bench", "signature")
    assert found["signature"] == 600718977
    assert {"plain_signature", "gumbel_signature", "puct_root_signature"} <= found.keys()


def test_doctor_finds_the_builtin_network():
    assert "builtin     sparse" in shahmat("doctor").stdout


def test_doctor_makes_the_checks_of_a_runs_start(monkeypatch):
    text = shahmat("doctor", "--device", "cpu", "--precision", "fp16").stdout
    assert "evaluates in fp16 with graphs and our kernels, within" in text
    assert "trains a pieces network in fp16" in text and "with packed rows" in text
    monkeypatch.setenv("SHAHMAT_PLAIN_GPU", "1")
    text = shahmat("doctor", "--precision", "bf16").stdout
    assert "evaluates in eager bf16 with stock operators" in text


@pytest.fixture
def run_script(tmp_path):
    """A copy of ./run on a machine with only the shell tools and the given stand-ins."""
    tools = tmp_path / "bin"
    tools.mkdir()
    for name in "bash cat dirname flock head mkdir rm sed uname".split():
        (tools / name).symlink_to(shutil.which(name))
    for file in [ROOT / "run", ROOT / "environment.yml"]:
        shutil.copy(file, tmp_path)
    shutil.copytree(ROOT / "environments", tmp_path / "environments")

    def run(*arguments, **stand_ins):
        for name, body in stand_ins.items():
            script = tools / name.replace("_", "-")
            script.write_text(f"#!/bin/sh\n{body}\n")
            script.chmod(0o755)
        environment = {"PATH": str(tools), "HOME": os.fspath(tmp_path)}
        done = subprocess.run([tmp_path / "run", *arguments], env=environment, capture_output=True)
        assert done.returncode == 1 and not done.stdout
        return done.stderr.decode()

    return run


SHOW_AND_FAIL = 'echo "$CONDA_OVERRIDE_CUDA $*"; exit 1'


def test_run_says_how_to_get_a_package_manager(run_script):
    assert "needs micromamba, mamba or conda" in run_script("doctor")


@pytest.mark.parametrize(
    ("cards", "build"),
    [
        ("exit 9", "cpu"),
        ("echo '470.57.02, 8.0'", "cpu"),
        ("echo '550.54.15, 9.0'", "cuda129"),
        ("echo '580.65.06, 12.0'", "cuda130"),
        ("echo '580.65.06, 8.0'; echo '580.65.06, 7.0'", "cuda129"),
    ],
)
def test_run_picks_the_variant_by_the_driver(run_script, cards, build):
    assert f"={build}*" in run_script("doctor", conda=SHOW_AND_FAIL, nvidia_smi=cards)


def test_run_keeps_a_variant_that_was_asked_for(run_script):
    assert "13.0 create" in run_script("--variant", "cuda13", "build", mamba=SHOW_AND_FAIL)
    assert "=cuda130*" in run_script("doctor")


def test_a_mistyped_command_gets_a_hint():
    assert "did you mean 'train'?" in shahmat("trian", status=2).stderr
    assert "did you mean 'import'?" in shahmat("data", "improt", "a.pgn", status=2).stderr
