"""The skill engine under the systemd unit."""

import os
import subprocess
import sys

import pytest

from tests.end_to_end.test_service import assert_sound, needs_systemd, values, words
from tests.wikis import Wiki

SKILL = ["--set", 'judge.engines=["skill"]']


@pytest.fixture
def home(tmp_path, monkeypatch):
    program = tmp_path / "home/.local/bin/claude"
    program.parent.mkdir(parents=True)
    program.write_text(f"#!{sys.executable}\n")
    program.chmod(0o755)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("PATH", os.defpath)
    return tmp_path / "home"


def test_only_a_unit_with_the_skill_finds_the_agent_and_may_write_at_home(home):
    wiki = Wiki.create(home / "wiki")
    plain, unit = (wiki.run("service", "--user", *flags).stdout for flags in ([], SKILL))

    def listed(unit, key):
        return [word for value in values(unit, key) for word in words(value)]

    assert (values(plain, "ProtectHome"), f"-{home}" in listed(plain, "ReadWritePaths")) == (["read-only"], False)
    assert {f"-{home}", f"-{wiki.root}/logs"} <= set(listed(unit, "ReadWritePaths"))
    assert {f"-{wiki.root}", f"-{sys.prefix}"} <= set(listed(unit, "ReadOnlyPaths"))
    (path,) = (word.removeprefix("PATH=") for word in listed(unit, "Environment") if word.startswith("PATH="))
    assert subprocess.run(["/usr/bin/env", "claude"], env={"PATH": path}, check=False).returncode == 0


@needs_systemd
def test_that_unit_is_sound(home, tmp_path):
    assert Wiki.create(home / "wiki").run("service", "--user", *SKILL, "--dir", tmp_path / "units").returncode == 0
    assert_sound(tmp_path / "units")
