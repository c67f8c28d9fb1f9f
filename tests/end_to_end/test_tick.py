"""`tick`, `issues` and `dismiss`, as a person and the butler run them."""

import json
import os
import re
import shlex
import subprocess

import pytest

from memex_harness.store.lock import wiki_lock
from tests.ticking import DOUBTFUL, INVENTED, INVENTED_TOO, MISPLACED, TRUE, TickedWiki, append
from tests.wikis import ENGLISH, HARNESS, harness

pytest_plugins = ["tests.judges"]


@pytest.fixture
def wiki(tmp_path):
    wiki = TickedWiki.create(tmp_path / "wiki")
    wiki.write("ferry", f"{MISPLACED}\n\n{INVENTED}")
    return wiki


def test_a_fault_is_found_queued_shown_repaired_and_verified(wiki):
    wiki.act("ferry")
    assert "No tick has run" in wiki.run("issues").stdout
    done = wiki.run("tick", "--format", "json")
    counts = {"actions_read": 1, "pages_scanned": 1, "issues_opened": 2, "issues_fixed": 0, "tasks_written": 1}
    assert (done.returncode, done.stderr) == (0, "") and counts.items() <= json.loads(done.stdout).items()
    shown = wiki.run("issues", "ferry").stdout
    assert "line 4: warning[WRONG_PN]" in shown and "source AB-001-004: In the winter" in shown
    assert shown.endswith("2 open issues in 1 page.\n")
    wiki.write("ferry", TRUE)
    assert "0 opened, 2 fixed" in wiki.run("tick").stdout
    assert wiki.run("tick").stdout == "Nothing new.\n"
    fixed = wiki.run("issues", "--status", "fixed", "--type", "wrong_pn", "--format", "jsonl").stdout
    assert json.loads(fixed)["correct_pn"] == "AB-001-004"


def test_the_command_in_a_note_works_whatever_the_slug(wiki):
    slugs = ["a|b", "-O'Neil “the” $(Boat) `x`", "让·雅克 <!--\nrest"]
    wiki.path("ferry").unlink()
    for number, slug in enumerate(slugs):
        wiki.write(slug, INVENTED.replace("Thursday", f"day{number}"))
    wiki.tick()
    assert wiki.tick().tasks_written == 0 and "<!--" not in wiki.queue.read_text()
    shown = set()
    for _, _, note in wiki.tasks():
        command = re.search("`harness (.*)`$", note)[1]
        shown |= set(re.findall(r"day\d", harness(*shlex.split(command), cwd=wiki.root).stdout))
    assert shown == {"day0", "day1", "day2"}


def test_a_named_page_comes_with_its_file_leads_and_commands_that_work(wiki):
    wiki.write("-a|b", "> Purple giraffes sold honey and wax aboard a submarine every Thursday (AB-001-002)")
    wiki.tick()
    shown = harness("issues", "--wiki", wiki.root, "--", "-a%7Cb", cwd=wiki.root)
    assert "file: docs/wiki/pages/xx/-a|b.md" in shown.stdout and "compare AB-002-002: Honey" in shown.stdout
    assert "harness fix" not in shown.stdout
    wiki.write("-a|b", "> In the winter of 1911 the ice crushed the landing stage (AB-002-004)")
    wiki.tick()
    shown = harness("issues", "--wiki", wiki.root, "--", "-a%7Cb", cwd=wiki.root)
    commands = [shlex.split(command) for command in re.findall(": harness (.*)", shown.stdout)]
    statuses = {command[0]: harness(*command).returncode for command in commands}
    assert statuses.keys() == {"search", "fix", "scan", "dispute"} and (statuses["fix"], statuses["scan"]) == (0, 1)


def test_a_named_page_shows_whole_passages_or_marked_excerpts_and_what_does_not_exist(tmp_path):
    long = " ".join(f"Barge number {number} was laid up at the quay." for number in range(200))
    wiki = TickedWiki.create(tmp_path, paragraphs=ENGLISH | {"AB-001-005": long})
    wiki.write("ferry", f"{INVENTED}\n\n{INVENTED_TOO}\n\nThe abbot sent abroad for queens (AB-002-099).")
    wiki.tick()
    shown = wiki.run("issues", "ferry").stdout
    assert f"cited AB-001-002: {ENGLISH['AB-001-002']}" in shown
    assert f"cited AB-001-005 (excerpt; the whole has {len(long):,} characters): " in shown
    assert "cited AB-002-099: does not exist" in shown
    assert f"AB-002-003: {ENGLISH['AB-002-003']}" in shown


def test_issues_takes_the_names_that_scan_takes(wiki):
    wiki.tick()
    for name in ("[[Ferry]]", "ferry.md", wiki.path("ferry")):
        assert wiki.run("issues", name).stdout.endswith("2 open issues in 1 page.\n")
    assert "WRONG_NP: neither" in wiki.run("issues", "--type", "wrong_np").stderr


def test_a_record_that_was_edited_out_of_shape_is_named_and_found_again(wiki):
    wiki.tick()
    wiki.ledger.write_text("".join(json.dumps(record | {"missing": None}) + "\n" for record in wiki.records()))
    done = wiki.run("tick")
    assert done.returncode == 0 and "citation_issues.jsonl:2" in done.stderr
    assert wiki.run("issues").stdout.endswith("2 open issues in 1 page.\n") and wiki.task_pages() == ["ferry"]


@pytest.mark.parametrize("is_ticked", [False, True])
def test_any_id_that_scan_shows_can_be_dismissed_with_a_reason_and_taken_back(wiki, is_ticked):
    rule = "--set", "scan.rule=coverage"
    wiki.write("ferry", f"{INVENTED}\n\n{DOUBTFUL}")
    if is_ticked:
        wiki.run("tick", *rule)
    found = wiki.scan(*rule)
    assert [each["issue_type"] for each in found] == ["FABRICATED_QUOTE", "UNCERTAIN"]
    ids = [each["id"] for each in found]
    assert wiki.run("dismiss", *ids, "--reason", "from the errata", *rule).returncode == 0
    assert wiki.scan(*rule) == wiki.queued("deep_pending") == []
    assert ("no tick has run" in wiki.run("status", *rule).stdout) != is_ticked
    wiki.run("tick", *rule)
    assert wiki.issues() == wiki.tasks() == wiki.queued("deep_pending") == []
    assert wiki.run("issues", "--status", "dismissed", "--show", "info").stdout.count("from the errata") == 2
    assert json.loads(wiki.run("status", "--format", "json").stdout)["issues"]["endings"] == {"dismissed": 1}
    assert wiki.run("dismiss", "--undo", *ids, *rule).returncode == 0
    wiki.run("tick", *rule)
    assert wiki.scan(*rule) == found
    assert (len(wiki.issues()), len(wiki.tasks()), len(wiki.queued("deep_pending"))) == (1, 1, 1)


def test_a_mistyped_dismissal_before_any_tick_leaves_nothing_behind(wiki):
    before = wiki.snapshot()
    assert wiki.run("dismiss", "abcdef").returncode == 2 and wiki.snapshot() == before


def test_a_chinese_slug_is_read_in_a_locale_that_is_not_utf8(wiki):
    wiki.write("渡口", INVENTED)
    ascii_only = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert wiki.run("tick", env=ascii_only).stderr == "" and "渡口" in wiki.task_pages()
    assert wiki.run("issues", "渡口", env=ascii_only).stdout.startswith("渡口")


def test_dismiss_takes_all_of_its_ids_or_none_and_can_be_undone(wiki):
    wiki.tick()
    ids = [record["id"] for record in wiki.records()]
    refused = wiki.run("dismiss", ids[0], "zzzzzz")
    assert refused.returncode == 2 and "zzzzzz: no open or" in refused.stderr and len(wiki.issues()) == 2
    assert "Withdrew 1 task" in wiki.run("dismiss", *ids).stdout
    assert len(wiki.issues("false_positive")) == 2
    assert "Opened again" in wiki.run("dismiss", "--undo", ids[0]).stdout
    wiki.tick()
    assert wiki.issues() == [("ferry", "WRONG_PN")] and wiki.task_pages() == ["ferry"]


def test_issues_shows_what_waits_for_a_person(wiki):
    wiki.tick()
    wiki.mark_tasks(" ", "x")
    wiki.write("other", INVENTED)
    wiki.tick(max_attempts=1)
    shown = wiki.run("issues", "--waiting", "--set", "sweep.max_attempts=1").stdout
    assert shown.startswith("ferry  (waits for a person)") and "other" not in shown.split()
    assert wiki.run("issues", "fery").stderr == "harness: fery: no such page\n"


def test_bad_input_is_named_and_the_rest_goes_on(wiki):
    wiki.path("latin").write_bytes(b"caf\xe9")
    append(wiki.actions, b"{oops\n")
    done = wiki.run("tick")
    assert done.returncode == 0 and "latin.md: not UTF-8" in done.stderr and "actions.jsonl:1" in done.stderr
    assert wiki.task_pages() == ["ferry"] and [entry["page"] for entry in wiki.queued("pending")] == ["latin"]


def test_a_folder_that_is_no_wiki_is_one_error(tmp_path):
    done = harness("tick", "--wiki", tmp_path)
    assert done.returncode == 2 and "not a wiki" in done.stderr and done.stderr.count("\n") == 1
    assert not list(tmp_path.iterdir())


def test_a_manual_tick_waits_its_turn_and_says_so(wiki):
    with wiki_lock(wiki.layout):
        command = [*HARNESS, "tick", "--wiki", wiki.root]
        waiting = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
        assert "waiting for another tick" in waiting.stderr.readline()
        assert not wiki.ledger.exists()
    assert "2 opened" in waiting.communicate(timeout=600)[0]


def test_a_deep_tick_queues_what_the_judge_confirms(wiki, server, tmp_path):
    wiki.write("ferry", DOUBTFUL.replace("Merchants", "A dragon"))
    config = tmp_path / "config.toml"
    config.write_text(f'[scan]\nrule = "coverage"\n[judge]\nengines = ["jev"]\njev = {{url = "{server.url}"}}\n')
    done = wiki.run("tick", "--deep", "--config", config, "--format", "json")
    assert done.returncode == 0, done.stderr
    report = json.loads(done.stdout)
    assert (report["deep"]["confirmed"], report["issues_opened"], report["tasks_written"]) == (1, 1, 1)
    assert wiki.issues() == [("ferry", "NOT_IN_CORPUS")] and wiki.queued("deep_pending") == []


def test_a_long_passage_with_the_words_scattered_is_not_the_first_lead(tmp_path):
    filler = " Nothing else happened that year. Nobody wrote it down. "
    scattered = filler.join(f"There was talk of {word}." for word in "lanterns otters copper weirs giraffes".split())
    source = ENGLISH | {"AB-003-001": scattered, "AB-003-002": "Otters swam under the copper lanterns of the weirs."}
    wiki = TickedWiki.create(tmp_path / "long", paragraphs=source)
    wiki.write("page", "> Giraffes hung lanterns for otters whenever copper weirs collapsed in spring (AB-001-002)")
    wiki.tick()
    shown = harness("issues", "page", "--wiki", wiki.root).stdout
    assert re.findall(r"compare (AB-[\d-]+)", shown)[:2] == ["AB-003-002", "AB-003-001"]
