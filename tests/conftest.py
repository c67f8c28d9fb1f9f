import os
from pathlib import Path

import pytest
from hypothesis import settings

from tests import warm_command
from tests.scanning import Scanning

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=100, database=None)
settings.load_profile("seeded")
# The tests that have one of these marks run only with the option of that name.
DOWNLOADS = {"models": "the real model", "agents": "a real coding agent"}


def pytest_addoption(parser):
    parser.addoption("--models", action="store_true", help="run the tests of the real model, and no others")
    parser.addoption("--agents", action="store_true", help="run the tests with real coding agents, and no others")


def pytest_configure(config):
    warm_command.wait_for_no_disk()
    # The hub's client reads these once, as it is imported.
    if config.getoption("models"):
        cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
        os.environ.setdefault("HF_HOME", str(cache / "huggingface"))
    else:
        nowhere = str(Path(os.devnull) / "no-models")
        os.environ.update(HF_HUB_OFFLINE="1", HF_HOME=nowhere, HF_HUB_CACHE=nowhere)


def pytest_collection_finish():
    # Not before: the program's modules add to it as they are imported.
    warm_command.remember_environment()


def pytest_collection_modifyitems(config, items):
    if chosen := [mark for mark in DOWNLOADS if config.getoption(mark)]:
        items[:] = [item for item in items if any(map(item.get_closest_marker, chosen))]
        return
    for mark, needed in DOWNLOADS.items():
        for item in (item for item in items if item.get_closest_marker(mark)):
            item.add_marker(pytest.mark.skip(reason=f"it needs {needed}, which `make test-{mark}` downloads"))


@pytest.fixture(autouse=True)
def private_home(tmp_path_factory, monkeypatch):
    """No test reads the operator's settings or keys, or shares a cache with another."""
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("XDG_CACHE_HOME", str(home / "cache"))
    monkeypatch.setenv("XDG_STATE_HOME", str(home / "state"))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(home / "config"))
    monkeypatch.setenv("GBRAIN_HOME", str(home))
    for name in list(os.environ):
        if name.startswith(("MEMEX_HARNESS_", "TYPESAFE_", "OPENAI_")):
            monkeypatch.delenv(name)
    return home


@pytest.fixture
def en(tmp_path):
    return Scanning(tmp_path / "en", "en")


@pytest.fixture
def zh(tmp_path):
    return Scanning(tmp_path / "zh", "zh")
