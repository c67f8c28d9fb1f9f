import getpass
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.wikis import Wiki, harness

TEMPLATES = Path(__file__).parents[2] / "systemd"
SKILL = ["--set", 'judge.engines=["skill"]']
needs_systemd = pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="systemd-analyze is not installed")


@pytest.fixture
def wiki(tmp_path):
    return Wiki.create(tmp_path / "wiki")


def analyze(*arguments):
    return subprocess.run(["systemd-analyze", *map(str, arguments)], capture_output=True, text=True, check=False)


def assert_sound(folder):
    verified = analyze("verify", "--man=no", *sorted(folder.iterdir()))
    assert (verified.returncode, verified.stderr) == (0, "")
    services = list(folder.glob("*.service"))
    assert services
    for service in services:
        scored = analyze("security", "--offline=true", service)
        assert float(re.search(r"Overall exposure level for \S+: ([\d.]+)", scored.stdout)[1]) <= 2.5


def values(unit, key):
    return re.findall(rf"^{key}=(.*)$", unit, re.MULTILINE)


def words(value):
    return shlex.split(value.replace("%%", "%"))


@needs_systemd
def test_the_units_in_the_repository_are_sound():
    assert_sound(TEMPLATES)


def test_both_services_have_one_sandbox():
    daemon, tick = ((TEMPLATES / f"memex-harness{name}.service").read_text() for name in ("", "-tick"))
    assert tick[tick.index("User=") :] in daemon


@needs_systemd
@pytest.mark.parametrize("options", [[], ["--timer"], ["--user"], ["--user", "--timer"]], ids=str)
def test_installed_units_are_sound_whatever_the_wiki_is_called(tmp_path, options):
    wiki = Wiki.create(tmp_path / '茶路 100% "$HOME" it\'s')
    done = wiki.run("service", *options, "--dir", tmp_path / "units")
    assert done.returncode == 0, done.stderr
    assert_sound(tmp_path / "units")
    (unit,) = (path.read_text() for path in (tmp_path / "units").glob("*.service"))
    assert str(wiki.root) in words(values(unit, "ExecStart")[0])
    assert f"-{wiki.root}/logs" in words(values(unit, "ReadWritePaths")[0])
    assert values(unit, "User") == ([] if "--user" in options else [getpass.getuser()])


def test_the_timers_command_runs_with_the_settings_in_force(wiki, tmp_path):
    wiki.write("Ferry", "> The ferry was the pride of a mighty empire of gold. (AB-001-001)")
    (tmp_path / "harness.toml").write_text('[wiki]\nbutler_dir = "agent"\n')
    printed = wiki.run("service", "--timer", "--config", "harness.toml", "--set", "wiki.harness_dir=own", cwd=tmp_path)
    assert words(values(printed.stdout, "ReadWritePaths")[0]) == [f"-{wiki.root}/agent", f"-{wiki.root}/own"]
    assert "must exist" in printed.stderr
    assert not (wiki.root / "own").exists()
    program, *arguments = words(values(printed.stdout, "ExecStart")[0])
    subprocess.run([program.removeprefix(":"), *arguments], cwd="/", check=True, capture_output=True)
    assert "| Ferry |" in (wiki.root / "agent/queue.md").read_text()
    assert (wiki.root / "own").is_dir()


def test_settings_of_the_environment_go_along_and_keys_do_not(wiki):
    environment = os.environ | {"MEMEX_HARNESS_WIKI__PRIVATE": "true", "OPENAI_API_KEY": "sk-hush"}
    environment |= {"HF_ENDPOINT": "https://mirror.example", "HF_TOKEN": "sk-hush"}
    done = wiki.run("service", env=environment | {"https_proxy": "http://ada:sk-hush@proxy.example"})
    unit = done.stdout
    assert "HF_ENDPOINT=https://mirror.example" in values(unit, "Environment")
    assert "https_proxy holds a password" in done.stderr
    assert "MEMEX_HARNESS_WIKI__PRIVATE=true" in values(unit, "Environment")
    assert "sk-hush" not in unit


def test_listed_wikis_share_a_daemon_and_have_a_timer_each(tmp_path):
    roots = [Wiki.create(tmp_path / name / "wiki").root for name in "ab"]
    config = tmp_path / "harness.toml"
    config.write_text("".join(f'[[wikis]]\npath = "{root}"\n' for root in roots))
    unit = harness("service", "--config", config).stdout
    assert "--wiki" not in values(unit, "ExecStart")[0]
    assert words(values(unit, "ReadWritePaths")[0]) == [f"-{root}/logs" for root in roots]
    harness("service", "--config", config, "--timer", "--dir", tmp_path / "units")
    assert len(list((tmp_path / "units").glob("*.timer"))) == 2


def test_an_edited_unit_is_replaced_only_by_force(wiki, private_home):
    shutil.rmtree(wiki.root / "logs")
    assert "systemctl --user enable --now memex-harness.service" in wiki.run("service", "--user", "--install").stdout
    assert (wiki.root / "logs").is_dir()
    unit = private_home / "config/systemd/user/memex-harness.service"
    assert wiki.run("service", "--user", "--install").returncode == 0
    unit.write_text("# mine\n")
    refused = wiki.run("service", "--user", "--install")
    assert (refused.returncode, unit.read_text()) == (2, "# mine\n")
    wiki.run("service", "--user", "--install", "--force")
    assert "Type=notify" in unit.read_text()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--set", "wiki.pn_pattern=a\nExecStartPre=/bin/true"], "control characters"),
        (["--set", "judge.chat.url=http://me:hush@127.0.0.1/v1"], "password"),
        (["--run-as", "no-such-butler"], "no such user"),
    ],
)
def test_what_a_unit_cannot_hold_is_refused(wiki, options, cause):
    done = wiki.run("service", *options)
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr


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
def test_a_unit_with_the_skill_is_sound(home, tmp_path):
    assert Wiki.create(home / "wiki").run("service", "--user", *SKILL, "--dir", tmp_path / "units").returncode == 0
    assert_sound(tmp_path / "units")
