import os

import pytest
from hypothesis import settings

from tests.scanning import Scanning

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=100, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def private_home(tmp_path_factory, monkeypatch):
    """No test reads the operator's settings or keys, or shares a cache with another."""
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("XDG_CACHE_HOME", str(home / "cache"))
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
