"""./run pack, and ./run on a host of stand-ins. A real build from a pack is in tests/bare-host."""

import os
import random
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest
from program import ROOT

TOOLS = """awk bash cat chmod cksum cmp cp cut dirname du env find flock git grep gzip head ls mkdir
mktemp mv nproc numfmt paste realpath rm sed sha256sum sort stat sync tar uname xargs"""


def write(path: Path, text: str = "") -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def script(path: Path, body: str) -> None:
    write(path, f"#!/bin/sh\n{body}\n").chmod(0o755)


def members(pack: Path) -> dict[str, bytes]:
    with tarfile.open(pack) as archive:
        return {
            member.name.removeprefix("shahmat/"): file.read()
            for member in archive
            if (file := archive.extractfile(member))
        }


class Host:
    """The scripts of a checkout, on a machine with the shell's tools and no conda."""

    def __init__(self, folder: Path):
        self.folder, self.root, self.tools = folder, folder / "a checkout", folder / "bin"
        self.tools.mkdir()
        for name in TOOLS.split():
            (self.tools / name).symlink_to(shutil.which(name) or name)
        shutil.copytree(ROOT / "packaging", self.root / "packaging")
        for name in ("run", ".gitignore", "environment.yml"):
            shutil.copy(ROOT / name, self.root)
        write(self.root / "packed/libraries/lib/libprotobuf.so.33")
        self.variables = {"PATH": str(self.tools), "HOME": str(folder), "SHAHMAT_NO_APP": "1"}

    def run(self, *arguments: str | Path, status: int = 0, **variables: str | Path) -> str:
        done = subprocess.run(
            [self.root / "run", *arguments],
            env={**self.variables, **variables},
            cwd=self.folder,
            capture_output=True,
            text=True,
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout + done.stderr


@pytest.fixture
def checkout(tmp_path: Path) -> Host:
    host = Host(tmp_path)
    write(host.root / "edited.cpp", "old")
    write(host.root / "deleted.cpp")
    for command in (["init", "--quiet"], ["add", "."]):
        subprocess.run(["git", "-C", host.root, *command], check=True)
    return host


@pytest.mark.slow
def test_the_real_pack_brings_working_libraries_and_their_licences(tmp_path: Path) -> None:
    pack = tmp_path / "a pack"
    subprocess.run(
        [ROOT / "run", "pack", "--out", pack], env=os.environ | {"SHAHMAT_NO_APP": "1"}, check=True
    )
    subprocess.run(["tar", "xf", pack], cwd=tmp_path, check=True)
    libraries = tmp_path / "shahmat/packed/libraries"
    assert "libprotoc" in subprocess.check_output(
        [libraries / "bin/protoc", "--version"], text=True
    )
    loaded = subprocess.check_output(["/usr/bin/ldd", libraries / "lib/libspdlog.so"], text=True)
    assert f"libstdc++.so.6 => {libraries}" in loaded
    for hides_the_hosts in ("lib[gi]omp*", "libcrypto.so*", "libssl*", "libarchive.so*"):
        assert not list(libraries.glob(f"lib/{hides_the_hosts}"))
    for for_archives in ("libarchive.a", "libbz2.a", "libcrypto.a", "liblzma.so.5"):
        assert (libraries / "lib" / for_archives).exists()
    packages = (libraries / "licences/packages.txt").read_text().split()
    assert len(packages) > 10
    for package in packages:
        assert list((libraries / "licences" / package.rsplit("-", 2)[0]).iterdir())


def test_a_pack_has_the_checkout_as_it_is_now(checkout: Host) -> None:
    write(checkout.root / "edited.cpp", "new")
    (checkout.root / "deleted.cpp").unlink()
    write(checkout.root / "a new/file.cpp", "added")
    write(checkout.root / "runs/ignored")
    write(checkout.root / "build/web-app/index.html", "app")
    assert "a new/file.cpp, which git does not track" in checkout.run("pack", "--out", "pack")
    files = members(checkout.folder / "pack")
    assert (files["edited.cpp"], files["a new/file.cpp"]) == (b"new", b"added")
    assert files["packed/web-app/index.html"] == b"app"
    assert not [name for name in files if name.startswith(("deleted", "runs", "build", ".git/"))]


def test_a_pack_replaces_a_pack_and_does_not_hold_one(checkout: Host) -> None:
    pack = checkout.root / "pack.tar.gz"
    assert "no browser app" in checkout.run("pack", "--out", pack)
    first, first_id = pack.read_bytes(), members(pack)["packed/id"]
    checkout.run("pack", f"--out={pack}")
    assert pack.read_bytes() == first
    write(checkout.root / "edited.cpp", "new")
    checkout.run("pack", "--out", pack)
    assert members(pack)["packed/id"] != first_id


def test_pack_leaves_other_files_alone(checkout: Host) -> None:
    notes = write(checkout.folder / "notes", "mine")
    with tarfile.open(checkout.folder / "other.tar.gz", "w:gz") as archive:
        archive.add(notes, "shahmat/notes")
    for name in ("notes", "other.tar.gz"):
        before = (checkout.folder / name).read_bytes()
        assert "is not a pack" in checkout.run("pack", "--out", name, status=2)
        assert (checkout.folder / name).read_bytes() == before


def test_too_large_a_pack_leaves_the_last_one(checkout: Host) -> None:
    pack = checkout.folder / "out/pack"
    pack.parent.mkdir()
    checkout.run("pack", "--out", pack)
    before = pack.read_bytes()
    (checkout.root / "games.bin").write_bytes(random.Random(1).randbytes(40 << 20))
    refusal = checkout.run("pack", "--out", pack, status=1)
    assert "games.bin" in refusal.partition("over its limit of 40 MiB")[2]
    assert pack.read_bytes() == before and list(pack.parent.iterdir()) == [pack]
    assert not list(checkout.root.glob("build/pack.*"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "usage"),
        (["--out"], "usage"),
        (["--out", "pack", "more"], "usage"),
        (["--out", "bin"], "names a folder"),
        (["--out", "nowhere/pack"], "there is no folder"),
    ],
)
def test_pack_refuses_bad_arguments(checkout: Host, arguments: list[str], message: str) -> None:
    assert message in checkout.run("pack", *arguments, status=2)


def test_pack_says_what_it_lacks(checkout: Host) -> None:
    shutil.rmtree(checkout.root / "packed")
    assert "needs micromamba" in checkout.run("pack", "--out", "pack", status=1)
    shutil.rmtree(checkout.root / ".git")
    assert "needs a git checkout" in checkout.run("pack", "--out", "pack", status=1)
    assert not list(checkout.folder.glob("pack*"))


def install_torch(host: Host, version: str = "2.11.0", cuda: int = 13, protobuf: str = "") -> Path:
    """The stand-in for readelf prints these libraries."""
    torch = host.folder / "site/torch"
    write(torch / "__init__.py")
    write(torch / "share/cmake/Torch/TorchConfigVersion.cmake", f'set(PACKAGE_VERSION "{version}")')
    write(torch / "lib/libc10_cuda.so", f"1 (NEEDED) Shared library: [libcudart.so.{cuda}]\n")
    write(torch / "lib/libtorch_cpu.so", f"1 (NEEDED) Shared library: [{protobuf or 'libc.so'}]\n")
    return torch


@pytest.fixture
def bare(tmp_path: Path) -> Host:
    """An unpacked pack. CMake only prints its arguments, and nvcc is behind a wrapper."""
    host = Host(tmp_path)
    write(host.root / "packed/id", "first")
    install_torch(host)
    toolkit = tmp_path / "cuda/bin"
    script(
        toolkit / "nvcc",
        f"""case $1 in
          --version) echo 'Cuda compilation tools, release 13.0, V13.0.88' ;;
          --dryrun) echo '#$ _HERE_={toolkit}' >&2 ;;
          --list-gpu-code) printf 'sm_%s\\n' 75 80 86 90 100 120 ;;
          -ccbin) [ "$("$2")" -lt 16 ] || {{ echo unsupported GNU version >&2; exit 1; }} ;;
        esac""",
    )
    for name, body in {
        "cmake": '[ "$1" = --version ] && echo cmake version 3.28.3 || echo cmake "$@"',
        "g++": "echo 13",
        "make": "",
        "nvcc": f'exec {toolkit}/nvcc "$@"',
        "python3": f'PYTHONPATH={tmp_path}/site exec {sys.executable} -S "$@"',
        "readelf": 'cat "$2"',
    }.items():
        script(host.tools / name, body)
    return host


def configured(host: Host, **variables: str | Path) -> str:
    """The arguments with which ./run build configures, or nothing if it has no need to."""
    log = write(host.root / "build/configure.log")
    host.run("build", status=0, **variables)
    return log.read_text()


def test_a_pack_builds_with_what_the_host_has(bare: Host) -> None:
    arguments = configured(bare)
    assert f"-DTorch_DIR={bare.folder}/site/torch/share/cmake/Torch " in arguments
    assert f"-DCUDA_TOOLKIT_ROOT_DIR={bare.folder}/cuda " in arguments
    assert "-G Unix Makefiles" in arguments
    assert "ARCH_LIST=7.5;8.0;9.0;10.0;12.0+PTX\n" in arguments
    assert not configured(bare)
    script(bare.tools / "ninja", "")
    assert "--fresh -G Ninja" in configured(bare)


def test_only_the_cards_that_are_there_are_built_for(bare: Host) -> None:
    configured(bare)
    kept = write(bare.root / "build/CMakeFiles/base.dir/a.o")
    script(bare.tools / "nvidia-smi", "printf '%s\\n' 9.0 8.6 9.0")
    assert "ARCH_LIST=8.6;9.0\n" in configured(bare)
    arguments = configured(bare, SHAHMAT_CUDA_ARCHS="8.0")
    assert "ARCH_LIST=8.0\n" in arguments and "--fresh" not in arguments and kept.exists()


def test_another_pack_over_the_first_is_built_anew(bare: Host) -> None:
    configured(bare)
    stale = write(bare.root / "build/cli/CMakeFiles/shahmat.dir/a.o")
    write(bare.root / "packed/id", "second")
    write(bare.root / "packed/web-app/index.html", "app")
    assert "--fresh" in configured(bare) and not stale.exists()
    assert (bare.root / "build/web-app/index.html").read_text() == "app"


def test_a_libtorch_that_was_named_is_kept(bare: Host) -> None:
    libtorch = (bare.folder / "site/torch").rename(bare.folder / "my libtorch")
    (libtorch / "lib/libc10_cuda.so").unlink()
    assert "has no PyTorch" in bare.run("build", status=1)
    assert "is no LibTorch" in bare.run("build", status=1, SHAHMAT_LIBTORCH="site")
    arguments = configured(bare, SHAHMAT_LIBTORCH="my libtorch")
    assert f"-DTorch_DIR={libtorch}/" in arguments and "CUDA" not in arguments
    assert not configured(bare)


def test_gpu_check_and_exec_get_the_toolkit_and_the_build(bare: Host) -> None:
    script(bare.root / "benchmarks/gpu-check", 'echo "$*"; command -v nvcc')
    said = bare.run("gpu-check", "--device", "cpu")
    assert "--target programs gpu-check" in said
    assert f"--program {bare.root}/build/bin/gpu-check --device cpu\n{bare.folder}/cuda/bin" in said
    assert bare.run("exec", "bash", "-c", 'echo "$SHAHMAT_BUILD"') == f"{bare.root}/build\n"
    assert "needs conda-forge's toolchain" in bare.run("test", status=2)


@pytest.mark.parametrize(
    ("tool", "body", "message"),
    [
        ("cmake", None, "needs CMake"),
        ("cmake", "echo cmake version 3.9.1", "CMake 3.9.1 is too old"),
        ("make", None, "needs ninja or make"),
        ("g++", None, "found no compiler 'g++'"),
        ("g++", "echo 9", "is version 9, too old"),
        ("g++", "echo 16", "unsupported GNU version"),
        ("python3", None, "there is no program 'python3'"),
        ("nvidia-smi", "echo 7.0", "cannot compile for this host's GPU, of compute capability 7.0"),
    ],
)
def test_an_unfit_tool_is_named(bare: Host, tool: str, body: str | None, message: str) -> None:
    if body:
        script(bare.tools / tool, body)
    else:
        (bare.tools / tool).unlink()
    assert message in bare.run("train", status=1)
    assert not (bare.root / "build/configure.log").exists()


def test_an_unfit_pytorch_is_named(bare: Host) -> None:
    assert "there is no nvcc in" in bare.run("train", status=1, CUDA_HOME=bare.folder / "site")
    install_torch(bare, version="2.9.1")
    assert "PyTorch 2.9.1 in" in bare.run("train", status=1)
    install_torch(bare, protobuf="libprotobuf.so.25")
    assert "loads libprotobuf.so.25" in bare.run("train", status=1)
    install_torch(bare, cuda=12)
    refusal = bare.run("train", status=1, CUDA_HOME=bare.folder / "cuda")
    assert "built for CUDA 12" in refusal and "nvcc is CUDA 13.0" in refusal
