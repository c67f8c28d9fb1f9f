"""Brains through `tick`: tasks, edits, renames and redactions."""

import json
import shutil
from pathlib import Path
from unittest.mock import ANY

import pytest

from memex_harness.formats.timeline.page_names import passed_over_slugs
from tests.brains import HIRED, OPENED, TRUTH, Brain, page
from tests.wikis import Wiki

SAMPLE = Path(__file__).parents[1] / "stored_formats/v1/seen_entries.jsonl"
SLUG = "people/maren"
STRICT = ("--set", "brain.strict=true")


def tick(wiki, *options):
    done = wiki.run("tick", "--format", "json", *options)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def open_issues(brain, kind):
    lines = (brain.root / ".harness/logs/butler/citation_issues.jsonl").read_bytes().splitlines()
    return [issue for issue in map(json.loads, lines) if issue["status"] == "open" and issue["issue_type"] == kind]


def open_tasks(brain):
    lines = (brain.root / ".harness/logs/butler/queue.md").read_text(encoding="utf-8").splitlines()
    return [line for line in lines if line.startswith("- [ ]")]


def edits(wiki):
    return [(found["page"], found["content"]) for found in wiki.scan() if found["issue_type"] == "TIMELINE_EDITED"]


@pytest.fixture
def brain(tmp_path):
    brain = Brain(tmp_path / "brain")
    brain.write(SLUG, page())
    tick(brain)
    return brain


def test_many_untraced_claims_are_one_task_and_a_second_tick_changes_nothing(brain):
    text = page(" ".join(f"She owns {count} yachts." for count in range(20, 70)))
    path = brain.write(SLUG, text)
    assert tick(brain)["tasks_written"] == 0
    assert tick(brain, *STRICT)["tasks_written"] == 1
    assert len(open_issues(brain, "UNBACKED_CLAIM")) == 50
    assert open_tasks(brain)[0].startswith(f"- [ ] P2 rewrite-truth | {SLUG} | ")
    files = {file: file.read_bytes() for file in brain.root.rglob("*") if file.is_file()}
    assert tick(brain, *STRICT)["pages_scanned"] == 0
    assert files == {file: file.read_bytes() for file in brain.root.rglob("*") if file.is_file()}
    assert path.read_text(encoding="utf-8") == text
    assert sorted(child.name for child in brain.root.iterdir()) == [".harness", "people"]


def test_an_edit_outlives_the_cache_and_closes_when_it_is_undone(brain, private_home):
    shutil.rmtree(private_home / "cache")
    brain.replace(SLUG, "Payroll", "Gossip")
    tick(brain)
    [issue] = open_issues(brain, "TIMELINE_EDITED")
    assert (issue["content"], issue["severity"], issue["line_no"]) == (HIRED, "critical", 13)
    assert " restore-timeline " in open_tasks(brain)[0]
    brain.write(SLUG, page())
    assert tick(brain)["issues_fixed"] == 1
    assert (open_issues(brain, "TIMELINE_EDITED"), open_tasks(brain)) == ([], [])


def test_an_emptied_or_deleted_page_is_not_forgotten(brain):
    brain.write(SLUG, "")
    tick(brain)
    assert edits(brain) == [(SLUG, OPENED), (SLUG, HIRED)]
    brain.path(SLUG).unlink()
    tick(brain)
    brain.write(SLUG, page(TRUTH, OPENED))
    assert edits(brain) == [(SLUG, HIRED)]
    brain.path(SLUG).unlink()
    assert brain.run("brain", "accept", SLUG).stdout.count("was removed") == 2
    assert (brain.root / ".harness/logs/harness/seen_entries.jsonl").read_bytes() == b""


def test_entries_follow_a_renamed_page_but_not_a_copy(brain):
    brain.write("people/twin", page(TRUTH, OPENED))
    tick(brain)
    assert edits(brain) == []
    brain.path(SLUG).unlink()
    brain.write("bakers/maren", page().replace("Payroll", "Gossip"))
    tick(brain)
    tick(brain)
    assert [(issue["page"], issue["content"]) for issue in open_issues(brain, "TIMELINE_EDITED")] == [
        ("bakers/maren", HIRED)
    ]


def test_accepting_a_redaction_purges_the_old_text_from_every_file(brain, private_home):
    secret = "- **2031-07-01** | Doctor — Treated at the county clinic for zygomycosis"
    brain.write(
        SLUG,
        page(f"{TRUTH} She was treated at the county clinic. She owns 3 clinics. 她病了一场。", OPENED, HIRED, secret),
    )
    tick(brain)
    brain.run("search", "clinic")
    logs = brain.root / ".harness/logs/harness"
    [doubt] = map(json.loads, (logs / "hallucin_deep_pending.jsonl").read_bytes().splitlines())
    (logs / "journal.jsonl").write_text(json.dumps({"version": 1, "key": "k", "passage": doubt["passage"]}) + "\n")
    brain.path(SLUG).rename(brain.path("maren"))
    tick(brain)
    brain.replace("maren", secret, "- **2031-07-01** | [redacted]")
    brain.replace("maren", "Payroll", "Gossip")
    tick(brain)

    def holders():
        files = [file for root in (brain.root, private_home) for file in root.rglob("*") if file.is_file()]
        return {file.name for file in files if b"zygomycosis" in file.read_bytes()}

    assert {"seen_entries.jsonl", "citation_issues.jsonl", "journal.jsonl", "search-index"} <= holders()
    assert brain.run("brain", "accept", "maren", "--date", "2031-07-02").returncode == 2
    done = brain.run("brain", "accept", brain.path("maren"), "--date", "2031年7月1日")
    assert (done.returncode, holders()) == (0, set()), done.stderr
    assert [issue["content"] for issue in open_issues(brain, "TIMELINE_EDITED")] == [HIRED]
    brain.replace("maren", "[redacted]", "Well again")
    assert ("maren", "- **2031-07-01** | [redacted]") in edits(brain)


def test_a_memex_page_with_a_timeline_gets_both_kinds_of_check(tmp_path):
    wiki = Wiki.create(tmp_path)
    body = "It carried 900 passengers a day across the river (AB-001-002). A yacht has taken its mooring."
    backed = "It runs the bakery. It employs 12 bakers."
    path = wiki.write("ferry", f"{body} {backed}\n\n<!-- timeline -->\n\n{OPENED}\n{HIRED}")
    assert [found["issue_type"] for found in wiki.scan() if found["severity"] != "info"] == [
        "WRONG_NUMBER",
        "UNBACKED_CLAIM",
    ]
    tick(wiki)
    wiki.write(path.stem, body)
    assert edits(wiki) == [("ferry", OPENED), ("ferry", HIRED)]


def test_the_first_stored_format_still_opens_and_a_damaged_line_is_kept(brain):
    stored = brain.root / ".harness/logs/harness/seen_entries.jsonl"
    stored.write_bytes(SAMPLE.read_bytes() + b"<<<<<<< ours\n")
    kept = "- **2030-02-11** | Town register — Opened the bakery In snow.", "- **2031-10-01** | Ann — Sold the van"
    brain.write(SLUG, page(TRUTH, *kept))
    assert edits(brain) == [(SLUG, "### 2031-08-01 — 水灾\n地窖进水。")]
    assert "seen_entries_line_damaged" in brain.run("tick").stderr
    assert stored.read_bytes().endswith(b'Sold the van"}]}\n<<<<<<< ours\n')
    stored.write_bytes(SAMPLE.read_bytes().replace(b'"version":1', b'"version":2'))
    assert "later release" in brain.run("tick").stderr


def test_a_deleted_page_is_an_edit_until_it_is_restored_or_accepted(brain):
    def tick_at_once():
        return json.loads(brain.run("tick", "--format", "json", "--set", "sweep.page_grace_seconds=0").stdout)

    for mend in (lambda: brain.write(SLUG, page()), lambda: brain.run("brain", "accept", SLUG)):
        brain.path(SLUG).unlink()
        assert [tick_at_once()["issues_opened"] for _ in range(2)] == [2, 0]
        assert " restore-timeline " in open_tasks(brain)[0]
        mend()
        tick_at_once()
        assert (open_issues(brain, "TIMELINE_EDITED"), open_tasks(brain)) == ([], [])


def test_accepting_a_redaction_purges_the_cache_of_the_path_that_the_brain_had(brain, tmp_path, private_home):
    secret = '- **2031-07-01** | Doctor — Treated for "zygomycosis"'
    brain.write(SLUG, page(TRUTH, OPENED, HIRED, secret))
    other = Brain(tmp_path / "other")
    other.write("mill", page("A mill.", "- **2030-01-01** | Deed — Built a mill"))
    for each in (brain, other):
        tick(each)
        each.run("search", "mill")
    moved = Brain(brain.root.rename(tmp_path / "moved"))
    moved.write(SLUG, page())
    assert "purged" in moved.run("brain", "accept", SLUG).stdout
    cached = b"".join(file.read_bytes() for file in private_home.rglob("*") if file.is_file())
    assert (b"zygomycosis" in cached, b"Built a mill" in cached) == (False, True)


def test_a_path_with_a_bracket_or_in_a_submodule_is_no_page(brain):
    (brain.root / ".git").write_text("gitdir: ../.git/modules/brain\n")
    for slug in ("notes/[draft] maren", "[old]/maren", "theirs/people/maren", "people/twin"):
        brain.write(slug, page("She employs 40 bakers."))
    (brain.root / "theirs/.git").write_text("gitdir: ../.git/modules/theirs\n")
    assert {found["page"] for found in brain.scan()} == {"people/twin"}
    assert passed_over_slugs(brain.root) == {"notes/draft-maren", "old/maren", "theirs/people/maren"}


def test_each_sentence_of_compiled_truth_has_a_status_and_the_lines_of_its_entries(brain):
    rest = "She owns a yacht. She is probably homesick. She plans to retire.\n\nShe keeps geese. [Source: Ann]"
    brain.write(SLUG, page(f"{TRUTH} {rest}"))
    brain.write("notes/rye", "Rye needs a long, cool rise.\n")
    traces = [json.loads(line) for line in brain.run("trace", "--format", "jsonl").stdout.splitlines()]
    assert [(trace["text"][:12], trace["status"], trace["evidence"][:1]) for trace in traces] == [
        ("Rye needs a ", "unchecked", []),
        ("Maren Holt r", "traced", ["people/maren.md:14-14"]),
        ("She employs ", "traced", ["people/maren.md:15-15"]),
        ("She owns a y", "unbacked", ANY),
        ("She is proba", "comment", ANY),
        ("She plans to", "comment", ANY),
        ("She keeps ge", "uncertain", ANY),
    ]
    assert "Payroll" in brain.run("trace", SLUG).stdout
