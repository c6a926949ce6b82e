import pytest
from program import shahmat


@pytest.fixture(scope="session")
def many_games(tmp_path_factory):
    """The same on every run, unlike those of `trained`."""
    folder = tmp_path_factory.mktemp("games")
    command = ["selfplay", "--net", "builtin", "--games", 500, "--seed", 1, "--threads", 1]
    shahmat(*command, "--out", folder)
    return folder


@pytest.fixture(scope="session")
def trained(tmp_path_factory):
    """A short real run."""
    run = tmp_path_factory.mktemp("runs") / "it's a run"
    command = ["train", "--run", run, "--positions", 500_000, "--seed", 1, "--threads", 2]
    return run, shahmat(*command)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "trained" in item.fixturenames:
            item.add_marker(pytest.mark.slow)


@pytest.fixture(autouse=True)
def journals(tmp_path, monkeypatch):
    """Where matches keep what they need to resume."""
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    return tmp_path / "state/shahmat/matches"
