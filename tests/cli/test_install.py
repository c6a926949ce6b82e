"""What cmake --install and cpack make. The slow ways to install are in tests/packages."""

import re
import shlex
import subprocess
import tarfile

import pytest
from program import BUILD, ROOT, SHAHMAT, shahmat

MATE_IN_TWO = "kbK5/pp6/1P6/8/8/8/8/R7 w - -"


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def loads_nothing_from_the_checkout(program):
    files = re.findall(r"=> (.*) \(0x", run("ldd", program, env={"PATH": "/usr/bin:/bin"}))
    own = str(program.parent)
    return files and all(file.startswith((own, "/lib", "/usr/lib")) for file in files)


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("install")
    run("cmake", "--install", BUILD, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved away")


@pytest.mark.slow
def test_the_install_stands_alone(prefix, tmp_path):
    assert loads_nothing_from_the_checkout(prefix / "bin/shahmat")
    assert loads_nothing_from_the_checkout(prefix / "bin/shahmat-engine")
    train = [
        "train",
        "--positions",
        "3000",
        "--config",
        prefix / "share/shahmat/configs/sparse.toml",
    ]
    assert "Finished" in run(prefix / "bin/shahmat", *train, cwd=tmp_path, env={})
    schemas = list((prefix / "share/shahmat/proto").iterdir())
    run("protoc", "--proto_path", schemas[0].parent, "--python_out", tmp_path, *schemas)


def test_a_jobs_copy_of_the_installed_program_finds_its_libraries(prefix, tmp_path):
    for name in ("sbatch", "squeue"):
        (tmp_path / name).write_text("#!/bin/sh\n" + ("echo 1" if name == "sbatch" else ""))
        (tmp_path / name).chmod(0o755)
    submit = ["cluster", "submit", "--workers", "1"]
    run(prefix / "bin/shahmat", *submit, cwd=tmp_path, env={"PATH": f"{tmp_path}:/usr/bin:/bin"})
    (copy,) = tmp_path.glob("runs/default/cluster/programs/*/bin/shahmat")
    assert run(copy, "--version", env={}) == shahmat("--version").stdout


@pytest.mark.slow
def test_another_project_finds_the_libraries(prefix, tmp_path):
    example = prefix / "share/shahmat/examples/library"
    run("cmake", "-S", example, "-B", tmp_path, "-GNinja", f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", tmp_path)
    assert run(tmp_path / "best-move", MATE_IN_TWO) == "Ra6\n"


def test_the_headers_are_those_that_the_docs_need(prefix):
    folder = prefix / "include/shahmat"
    named = re.findall(r"`((?:base|engine)/[\w/.]*)`", (ROOT / "docs/library.md").read_text())
    named.append("base/error.h")  # for InputError
    patterns = [name + "*.h" if name.endswith("/") else name for name in named]
    headers = [path.relative_to(ROOT) for pattern in patterns for path in ROOT.glob(pattern)]
    assert len(headers) > 4
    needed = run("c++", "-std=c++20", "-MM", "-I.", "-xc++", *headers, cwd=folder).split()
    installed = {str(path.relative_to(folder)) for path in folder.rglob("*.h")}
    assert installed == {name for name in needed if name.endswith(".h")}


def test_the_engines_archive(tmp_path):
    run("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", tmp_path)
    (archive,) = tmp_path.glob("*.tar.gz")
    with tarfile.open(archive) as packed:
        packed.extractall(tmp_path / "a folder", filter="data")
    (engine,) = tmp_path.glob("a folder/shahmat-engine-*/shahmat-engine")
    assert loads_nothing_from_the_checkout(engine)
    assert "bestmove a1a6" in run(engine, input=f"position fen {MATE_IN_TWO}\ngo mate 2\n", env={})


def test_the_recipe_has_the_programs_version():
    recipe = (ROOT / "packaging/conda/recipe.yaml").read_text()
    assert f"  version: {shahmat('--version').stdout.split()[0]}\n" in recipe


@pytest.mark.slow
def test_every_help_has_examples_of_its_own_flags():
    commands = [[]]
    for command in commands:
        body, examples = run(SHAHMAT, *command, "--help").split("Examples:")
        inner = re.findall(r"^  (\w+)", body.partition("SUBCOMMANDS:")[2], re.MULTILINE)
        commands += [[*command, name] for name in inner]
        lines = [shlex.split(line) for line in examples.strip().splitlines()]
        assert lines and all(line[1 : 1 + len(command)] == command for line in lines)
        flags = {word for line in lines for word in line if word.startswith("--")}
        assert inner or flags <= set(re.findall(r"--[\w-]+", body))
    assert len(commands) > 20
