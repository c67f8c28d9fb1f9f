"""The scanner class is taken from the manual, so that it is known to work."""

import json
import os
import re
import sys
from pathlib import Path

import pytest

from tests.wikis import Wiki

MANUAL = Path(__file__).parents[2] / "docs" / "python.md"
INVENTED = "> Purple giraffes obviously recited tax law aboard a submarine (AB-001-002)"


def example(name):
    return re.search(rf"```python\n(# {re.escape(name)}\n.*?)```", MANUAL.read_text(encoding="utf-8"), re.DOTALL)[1]


@pytest.fixture
def wiki(tmp_path):
    wiki = Wiki.create(tmp_path / "wiki")
    wiki.write("ferry; $(touch x)", INVENTED)
    return wiki


def with_command(tmp_path, source, *arguments, timeout=60):
    (tmp_path / "check.py").write_text(source)
    command = json.dumps([sys.executable, str(tmp_path / "check.py"), *arguments])
    (tmp_path / "config.toml").write_text(
        f'[[scan.commands]]\nname = "mine"\ncommand = {command}\ntimeout_seconds = {timeout}'
    )
    return "--config", tmp_path / "config.toml"


def test_an_entry_point_adds_a_scanner_and_is_never_served_from_the_cache(wiki, tmp_path, monkeypatch):
    site = tmp_path / "site"
    (site / "weasel-1.0.dist-info").mkdir(parents=True)
    (site / "weasel-1.0.dist-info/METADATA").write_text("Name: weasel\nVersion: 1.0\n")
    (site / "weasel-1.0.dist-info/entry_points.txt").write_text(
        "[memex_harness.scanners]\nweasel = weasel:WeaselScanner\n"
    )
    (site / "weasel.py").write_text(example("weasel.py"))
    monkeypatch.setenv("PYTHONPATH", str(site), prepend=os.pathsep)
    assert {(found["scanner"], found["line_no"]) for found in wiki.scan()} == {("citation", 4), ("weasel", 4)}
    (site / "weasel.py").write_text("raise ImportError('broken')")
    done = wiki.run("scan", "--format", "jsonl")
    assert "scanner weasel failed" in done.stderr and "broken" in done.stderr
    assert [json.loads(line)["scanner"] for line in done.stdout.splitlines()] == ["citation"]


def test_a_command_adds_a_scanner(wiki, tmp_path):
    wiki.write("long", "Fine.\n\n# " + "word " * 500)
    source = """if True:
        import json, sys
        for number, line in enumerate(sys.stdin, 1):
            if len(line) > 2000:
                print(json.dumps({"issue_type": "LONG_LINE", "severity": "info", "line_no": number}))
    """
    (found,) = wiki.scan("long", *with_command(tmp_path, source))
    assert (found["issue_type"], found["line_no"], found["severity"], found["scanner"]) == (
        "LONG_LINE",
        6,
        "info",
        "mine",
    )


def test_a_slug_stays_one_argument_and_a_fault_seen_twice_is_one_finding(wiki, tmp_path):
    source = """if True:
        import json, sys
        print(json.dumps({"issue_type": "FABRICATED_QUOTE", "line_no": 4, "cited_pn": "AB-001-002", "ts": "today"}))
        print(json.dumps({"issue_type": "ECHO", "content": sys.argv[1], "correct_pn": None}))
        print(json.dumps({"issue_type": "ECHO", "page": "another page"}))
        sys.exit(1)
    """
    echo, quote = wiki.scan(*with_command(tmp_path, source, "{slug}"))
    assert (echo["content"], quote["scanner"]) == ("ferry; $(touch x)", "citation")


@pytest.mark.parametrize(
    ("source", "timeout", "cause"),
    [
        ("raise SystemExit('no database')", 60, "exit 1: no database"),
        ("print('not json')", 60, "output line 1"),
        ("import time; time.sleep(100)", 0.5, "no answer in 0.5 seconds"),
    ],
)
def test_a_failing_command_is_reported_and_the_other_scanners_still_speak(wiki, tmp_path, source, timeout, cause):
    done = wiki.run("scan", "--format", "jsonl", *with_command(tmp_path, source, timeout=timeout))
    assert f"scanner mine failed: {cause}" in done.stderr
    assert "FABRICATED_QUOTE" in done.stdout
