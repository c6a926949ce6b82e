"""The manual's commands and links, held against the program and the repository."""

import functools
import re
import shlex

import pytest
from program import ROOT, shahmat

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", ROOT / "nets/README.md"]
PAGES += sorted((ROOT / "docs").glob("*.md"))
# Those of ./run itself, which never reach the program.
SCRIPT_COMMANDS = {"build", "exec", "gpu-check", "lint", "pack", "python", "test", "test-app"}
SCRIPT_COMMANDS |= {"--variant", "engine"}


def commands():
    for page in PAGES:
        for line in re.sub(r"\\\n", "", page.read_text()).splitlines():
            if found := re.match(r" {4,}(?:\$ .*\| )?\./run (.*)", line):
                words = shlex.split(found[1], comments=True)
                if words[0] not in SCRIPT_COMMANDS:
                    yield page.name, words


@functools.cache
def flags_of(*command):
    return set(re.findall(r"--[\w-]+", shahmat(*command, "--help").stdout.split("Examples")[0]))


def test_commands_have_only_real_flags_and_settings(tmp_path):
    settings = set()
    for page, words in commands():
        known = flags_of(*words[: 2 if words[0] in ("cluster", "data", "net") else 1])
        assert {word for word in words if word.startswith("--")} <= known, (page, words)
        for flag, value in zip(words, words[1:], strict=False):
            if flag == "--book":
                assert (ROOT / value).exists(), (page, words)
            if flag == "--set" or (flag == "--config" and not value.endswith(".toml")):
                settings.add(f"{flag}={value}")
    assert len(settings) > 5
    for preset in (each for each in settings if each.startswith("--config")):
        assert (ROOT / "configs" / f"{preset.split('=')[1]}.toml").exists()
    shahmat("settings", "--run", tmp_path, *(each for each in settings if each.startswith("--set")))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"
