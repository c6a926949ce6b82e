"""The build refuses an include that points up, as a small project with our rule shows."""

import subprocess

import pytest
from program import ROOT

PROJECT = f"""
cmake_minimum_required(VERSION 3.25)
project(Layers CXX)
include([[{ROOT}/cmake/layers.cmake]])
include_directories(.)
add_library(low STATIC low/low.cpp)
add_library(middle STATIC middle/middle.cpp)
add_library(high STATIC high/high.cpp)
target_link_libraries(middle PUBLIC low)
target_link_libraries(high PUBLIC middle)
"""
FILES = {
    "CMakeLists.txt": PROJECT,
    "low/low.cpp": '#include "loose/loose.h"\n',
    "low/low.h": "",
    "loose/loose.h": "",
    "middle/middle.cpp": "",
    "high/high.h": "",
    "high/high.cpp": '#include "high/high.h"\n#include "low/low.h"\n',
}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("layers") / "a project"
    for name, text in FILES.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    subprocess.run(["cmake", "-GNinja", "-S", folder, "-B", folder / "build"], check=True)
    return folder


def build(project):
    return subprocess.run(["cmake", "--build", project / "build"], capture_output=True, text=True)


@pytest.mark.parametrize(
    ("name", "header"),
    [
        ("low/low.cpp", '"high/high.h"'),
        ("low/low.h", "<high/high.h>"),
        ("loose/loose.h", '"../high/high.h"'),
    ],
)
def test_an_include_that_points_up_is_refused(project, name, header):
    assert build(project).returncode == 0
    assert "no work to do" in build(project).stdout
    (project / name).write_text(f"#include {header}\n")
    refusals = [build(project), build(project)]
    (project / name).write_text(FILES[name])
    for done in refusals:
        assert done.returncode != 0
        assert f"{name} includes high/high.h, but low does not link high" in done.stdout
