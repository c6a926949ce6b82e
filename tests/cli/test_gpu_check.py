"""The driver of the GPU check. CTest runs its parts."""

import subprocess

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
