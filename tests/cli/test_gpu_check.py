"""The drivers of the three commands for a GPU. CTest runs the check's parts."""

import os
import signal
import subprocess
import sys

import pytest
from program import BUILD, ROOT


def gpu_check(*arguments, status):
    program = ["--program", BUILD / "bin/gpu-check", "--device", "cpu"]
    command = [ROOT / "benchmarks/gpu-check", *program, *arguments]
    done = subprocess.run(command, capture_output=True, text=True, timeout=600)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr


def test_only_the_parts_named_are_run():
    text = gpu_check("--only", "kernels", "--only", "memory", status=0)
    assert [line for line in text.splitlines() if line.startswith("###")] == [
        "### kernels",
        "### memory",
    ]
    assert "| ok |" in text and "compute-sanitizer" in text and "The check passed" in text


def test_a_part_that_overruns_fails_and_the_next_is_still_run():
    text = gpu_check("--only", "sweep,speeds", "--seconds", "0.001", status=1)
    for part in ("sweep", "speeds"):
        assert f"The part {part} FAILED" in text
    assert text.count("stopped after 0.001 s") == 2 and "The check FAILED" in text


def test_an_unknown_part_is_refused_before_any_is_run():
    text = gpu_check("--only", "outputs,speed", status=2)
    assert "no part 'speed'" in text and "speeds" in text and "###" not in text


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--only=speed"], "no part 'speed'"),
        (["--only", "kernels", "memory"], "unknown argument 'memory'"),
        (["--seconds"], "--seconds needs a value"),
        (["--lc0", "no such lc0"], "no program 'no such lc0'"),
        (["--lc0", "true", "--only", "speeds"], "--lc0 is for the part paths"),
        (["--device", "gpu"], "unknown device 'gpu'"),
    ],
)
def test_a_bad_argument_is_named(arguments, cause):
    assert cause in gpu_check(*arguments, status=2)


def program_of(tmp_path, script):
    program = tmp_path / "my lc0"
    program.write_text(f"#!/bin/sh\n{script}\n")
    program.chmod(0o755)
    return program


def test_lc0_is_given_the_network_and_its_speed_is_shown(tmp_path):
    lc0 = program_of(tmp_path, 'gzip --test <"${2#--weights=}" && echo "  32,  1234, 25.9"')
    assert "| 1234 (" in gpu_check("--only", "paths", "--lc0", lc0, status=0)


def test_an_lc0_that_fails_is_quoted_and_costs_none_of_our_figures(tmp_path):
    lc0 = program_of(tmp_path, "echo banner; echo no such backend >&2; exit 3")
    text = gpu_check("--only", "paths", "--lc0", lc0, status=1)
    assert "my lc0 failed: no such backend" in text and "\n| resnet 1x16 | 4" in text


def test_a_rank_whose_parent_has_ended_does_not_wait_for_it(tmp_path):
    not_its_parent = ["--child-of", str(os.getppid())]
    command = [BUILD / "bin/gpu-check", *not_its_parent, "cpu", "--rank", "1", tmp_path / "meeting"]
    assert subprocess.run(command, timeout=60).returncode == -signal.SIGKILL


def gpu_runs(folder, *arguments, status):
    command = [sys.executable, ROOT / "benchmarks/gpu_runs.py", "--device", "cpu", *arguments]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=600)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr


@pytest.mark.slow
def test_runs_go_on_after_one_fails_and_are_kept(tmp_path):
    (tmp_path / "quick.toml").write_text(
        "[network]\nwidth = 64\n[search]\nsimulations = 4\n[learner]\nbatch = 64\n"
    )
    presets = ["quick.toml", "no-such-preset", "quick.toml"]
    text = gpu_runs(tmp_path, "--seconds", "4", "--games", "2", *presets, status=1)
    failures = [line for line in text.splitlines() if "FAILED" in line]
    assert len(failures) == 1 and failures[0].count("no-such-preset") == 2, text
    assert text.count(", Elo ") == 2
    assert len(list(tmp_path.glob("runs/gpu-*/*-quick/nets"))) == 2


def test_runs_without_an_end_are_refused(tmp_path):
    assert "--seconds must be above 0" in gpu_runs(tmp_path, "--seconds", "0", status=2)
    assert not list(tmp_path.iterdir())
