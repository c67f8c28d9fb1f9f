import re
import tomllib
from dataclasses import asdict, is_dataclass
from pathlib import Path

import pytest

from memex_harness.errors import HarnessError
from memex_harness.settings import Settings
from memex_harness.settings.sources import default_config_path, load_settings

EXAMPLE = Path(__file__).parents[3] / "config" / "config.example.toml"


def configure(data):
    default_config_path().parent.mkdir(parents=True)
    default_config_path().write_bytes(data)


def test_flags_override_the_environment_which_overrides_the_file(monkeypatch):
    configure(b'\xef\xbb\xbf[scan]\r\nrule = "coverage"\r\n\r\nsuggest_from = 0.6\r\n[sweep]\r\nmax_open_tasks = 1\r\n')
    monkeypatch.setenv("MEMEX_HARNESS_SCAN__SUGGEST_FROM", "0.7")
    monkeypatch.setenv("MEMEX_HARNESS_SCAN__DISABLED", '["structure"]')
    monkeypatch.setenv("MEMEX_HARNESS_SWEEP__MAX_OPEN_TASKS", "2")
    settings = load_settings(None, ["sweep.max_open_tasks=3"])
    assert (settings.scan.rule, settings.scan.suggest_from, settings.scan.disabled) == ("coverage", 0.7, ["structure"])
    assert settings.sweep.max_open_tasks == 3


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"[scan]\nrul = 1", "config.toml: scan.rul: unknown setting; did you mean rule?"),
        (b"[scna]", "config.toml: scna: unknown setting; did you mean scan?"),
        (b"[scan]\nsuggest_from = 7", "config.toml: scan.suggest_from: .*less than or equal to 1"),
        (b"[[wikis]]\npath = 'here'", "config.toml: wikis.path: .*full path"),
        (b"[wiki]\npn_pattern = '('", "wiki.pn_pattern: .*not a regular expression"),
        (b"[[wikis]]\npath = '/w'\nprivat = true", "config.toml: wikis.privat: unknown setting; did you mean private?"),
        (b"[scan]\nsupport_fine_from = 0", "config.toml: scan: .*above its"),
        (b"[daemon]\nmetrics_file = 'here'", "config.toml: daemon.metrics_file: .*full path"),
        (b"[judge.chat]\nextra = {day = 2020-01-01}", "config.toml: judge.chat.extra: .*no dates"),
        (b"[judge]\nengines = []", "config.toml: judge.engines: .*at least 1"),
        (b"[scan", "config.toml: .*line|end of document"),
        ("[scan]".encode("utf-16"), "config.toml: not UTF-8"),
    ],
)
def test_a_mistake_in_the_file_is_named(data, message):
    configure(data)
    with pytest.raises(HarnessError, match=message):
        load_settings()


@pytest.mark.parametrize("name", ["MEMEX_HARNESS_SCAN__RUL", "MEMEX_HARNESS_RUL"])
def test_a_mistyped_variable_is_named(monkeypatch, name):
    monkeypatch.setenv(name, "1")
    with pytest.raises(HarnessError, match=r"(?i)environment.*rul: unknown setting"):
        load_settings()


def test_a_variable_is_json_only_where_it_is_a_list_or_a_table(monkeypatch):
    monkeypatch.setenv("MEMEX_HARNESS_WIKI__PN_PATTERN", "[A-Z]-[0-9]+")
    monkeypatch.setenv("MEMEX_HARNESS_JUDGE__CHAT", '{"model": "old", "retries": 0}')
    monkeypatch.setenv("memex_harness_judge__chat__model", "7")
    settings = load_settings()
    assert settings.wiki.pn_pattern == "[A-Z]-[0-9]+"
    assert (settings.judge.chat.model, settings.judge.chat.retries) == ("7", 0)
    monkeypatch.setenv("MEMEX_HARNESS_SCAN__DISABLED", "structure,facts")
    with pytest.raises(HarnessError, match=r"environment.*scan.disabled: .*written as JSON"):
        load_settings()


def test_the_defaults_are_valid():
    assert Settings.model_validate(asdict(Settings())) == Settings()


def test_a_named_file_must_exist(tmp_path):
    with pytest.raises(HarnessError, match=r"absent.toml: No such file"):
        load_settings(tmp_path / "absent.toml")


def test_one_wikis_overrides_leave_the_others_alone_and_never_lift_privacy(tmp_path):
    listed = [{"path": tmp_path / "a", "language": "zh", "private": False}]
    settings = Settings.model_validate({"wiki": {"private": True}, "wikis": listed})
    assert [settings.for_wiki(tmp_path / name).language for name in "ab"] == ["zh", None]
    assert settings.for_wiki(tmp_path / "a").private


def test_the_example_shows_the_defaults_and_names_every_setting():
    text = EXAMPLE.read_text(encoding="utf-8")
    assert load_settings(EXAMPLE) == Settings()
    Settings.model_validate(tomllib.loads(re.sub(r"(?m)^# (?=\[|\w+ = )", "", text)))

    def names(model):
        for name, value in vars(model).items():
            yield from names(value) if is_dataclass(value) else [name]

    assert [name for name in names(Settings()) if not re.search(rf"\b{name}( =|\]|\.)", text)] == []
