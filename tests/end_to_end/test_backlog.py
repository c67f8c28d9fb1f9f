"""From a first scan to a wiki with nothing left but tasks, by the commands that the scan prints."""

import json
import os
import pkgutil
import re
import shlex
import sys

import pytest

from memex_harness.cli import commands
from tests.reports import ALTERED, INVENTED, MISPLACED
from tests.terminal import on_a_terminal
from tests.wikis import Wiki, harness

OFF_BY_ONE = "A fever among the bees emptied half the hives, so the abbot sent to Italy for new queens (AB-002-004)."


@pytest.fixture
def wiki(tmp_path):
    wiki = Wiki.create(tmp_path / "my wiki")
    for number in range(6):
        wiki.write(f"bees-{number}", OFF_BY_ONE)
    wiki.write("bridge", f"{MISPLACED}\n\n{ALTERED}")
    wiki.write("zoo", INVENTED)
    return wiki


def test_a_terminal_gets_the_worst_findings_and_a_pipe_gets_all(wiki):
    def headings(text):
        return re.findall(r"(?:critical|warning)\[(\w+)\]", text)

    shown = on_a_terminal(wiki.root, "scan", NO_COLOR="1")
    assert (len(headings(shown)), headings(shown)[0]) == (5, "FABRICATED_QUOTE")
    assert "9 issues (1 critical, 8 warning) in 8 of 8 pages." in shown
    assert "Worst pages: zoo (1), bridge (2), " in shown
    assert "Not shown: 4 more findings. Add `--limit 0`" in shown
    assert len(headings(on_a_terminal(wiki.root, "scan", "--limit", "0"))) == 9
    assert len(headings(wiki.run("scan").stdout)) == 9


def test_the_steps_can_be_pasted_and_leave_only_tasks(wiki, tmp_path):
    screen = harness("scan", "--wiki", "my wiki", cwd=tmp_path).stdout.partition("What to do\n")[2]
    steps = re.findall(r"^ \d\. (.*)\n +(.*)$", screen, re.MULTILINE)
    assert [advice for advice, _ in steps] == [
        "Apply 1 certain repair.",
        "Review 6 likely repairs with one cause: the citation is off by one paragraph.",
        "Review 1 other likely repair.",
        "Queue 1 other issue for the wiki's agent.",
    ]

    left = []
    for _, command in steps:
        words = shlex.split(command.replace("# read the diff, then add", ""))
        assert harness(*words[1:], cwd=tmp_path).returncode == 0
        left.append(len(wiki.scan("--show", "warning")))

    assert left == [8, 2, 1, 1]
    assert "zoo" in (wiki.root / "logs/butler/queue.md").read_text()


def test_a_repair_that_fix_would_not_make_is_left_for_the_agent(wiki):
    objection = json.dumps({"issue_type": "ODD", "content": "type", "detail": "No.", "line_no": 2})
    program = f"import sys; print({objection!r}) if 'AB-002-003' in sys.stdin.read() else None"
    scanner = f"scan.commands=[{{name='odd', command={json.dumps([sys.executable, '-c', program])}}}]"
    screen = wiki.run("scan", "bees-0", "--set", scanner).stdout
    assert ("Review" in screen, "Queue 1 issue for" in screen) == (False, True)


def test_scan_and_status_count_the_same_issues(wiki):
    opened = json.loads(wiki.run("tick", "--format", "json").stdout)["issues_opened"]
    assert wiki.run("scan").stdout.count(f"\n{opened} issues (") == 1
    assert re.search(rf"Open issues +{opened}\b", wiki.run("status").stdout)


def test_fix_selects_a_kind_however_it_is_typed_and_refuses_an_unknown_one(wiki):
    assert re.findall(r"^\+\+\+ .*/(.*)\.md", wiki.run("fix", "--likely", "--only", "near_Match").stdout, re.M) == [
        "bridge"
    ]
    refused = wiki.run("fix", "--only", "off-by-two")
    assert (refused.returncode, "off-by-one" in refused.stderr) == (2, True)


def test_help_starts_with_a_few_commands_and_names_each_once():
    text = harness("--help", env=os.environ | {"COLUMNS": "100"}).stdout
    first, _, more = text.partition("Start here:")[2].partition("More commands")
    listed = re.findall(r"^  ([a-z]+)  ", first, re.MULTILINE)
    assert listed[:2] == ["demo", "scan"] and len(listed) < 8
    listed += re.findall(r"(?:  |, )([a-z]+)(?=,|$)", more, re.MULTILINE)
    assert sorted(listed) == sorted(module.name for module in pkgutil.iter_modules(commands.__path__))
    assert "..." not in text.partition("Options:")[2]
