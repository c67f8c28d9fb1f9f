"""Wikis in which issues were dismissed and claims ruled on with earlier releases. Never regenerate them."""

import json
import shutil
from pathlib import Path

import pytest

from tests.ticking import TickedWiki
from tests.wikis import Wiki

SAMPLES = Path(__file__).parents[1] / "stored_formats"


@pytest.mark.parametrize(("sample", "faulty"), [("ruled_memex", {"confirmed", "open"}), ("ruled_brain", {"confirmed"})])
def test_dismissals_and_verdicts_still_apply(tmp_path, sample, faulty):
    wiki = Wiki(shutil.copytree(SAMPLES / "v1" / sample, tmp_path / "wiki"))
    findings = wiki.scan()
    assert {found["page"] for found in findings if found["severity"] != "info"} == faulty
    assert "UNCERTAIN" not in {found["issue_type"] for found in findings}
    ticked = wiki.run("tick")
    assert (ticked.returncode, ticked.stderr) == (0, "")
    (queue,) = wiki.root.rglob("queue.md")
    tasks = [line for line in queue.read_text("utf-8").splitlines() if line.startswith("- [ ]")]
    assert sorted(task.split(" | ")[1] for task in tasks) == sorted(faulty)


def standing(wiki):
    """By page, the issues and doubts, each with who confirmed it."""
    pages = {}
    for found in wiki.scan():
        if found["severity"] != "info" or found["issue_type"] == "UNCERTAIN":
            pages.setdefault(found["page"].removeprefix("wiki/"), []).append((found["issue_type"], found["judged_by"]))
    return pages


# The last release cut a sentence at "Apr.", and took a paragraph under a whole file or a header's list for one claim.
BY_A_PERSON, BY_THE_SKILL, IN_PART = ("NOT_IN_CORPUS", "person"), ("NOT_IN_CORPUS", "skill"), ("PARTLY_BACKED", "skill")
MOVED_BOUNDS = {
    "v1_split_at_a_date": {"date-confirmed": [BY_A_PERSON]},
    "v1_llm_wiki": {
        "date-confirmed": [BY_A_PERSON],
        "file-confirmed": [BY_A_PERSON] * 3,
        "listed-confirmed": [BY_THE_SKILL] * 3,
        "zh-confirmed": [BY_A_PERSON] * 2,
        "file-partial": [IN_PART],
        "listed-partial": [IN_PART],
    },
}


@pytest.mark.parametrize("sample", MOVED_BOUNDS)
def test_they_apply_where_a_claim_s_bounds_have_moved_and_a_tick_migrates_them_once(tmp_path, sample):
    wiki, expected = TickedWiki(shutil.copytree(SAMPLES / sample, tmp_path / "wiki")), MOVED_BOUNDS[sample]
    untouched = wiki.snapshot()
    assert standing(wiki) == expected
    assert wiki.snapshot() == untouched
    report = json.loads(wiki.run("tick", "--format", "json").stdout)
    assert (report["issues_fixed"], report["problems"]) == (0, [])
    assert sorted(page.removeprefix("wiki/") for page in wiki.task_pages()) == sorted(expected)
    assert len(wiki.issues()) == sum(map(len, expected.values()))
    dismissed = [each for each in wiki.records() if each.get("resolution") == "dismissed"]
    assert {each["reason"] for each in dismissed} == {"The farmer told us so."}
    (wiki.layout.harness_dir / "journal.jsonl").unlink()
    shutil.rmtree(wiki.layout.cache_dir)
    migrated = wiki.snapshot()
    assert standing(wiki) == expected
    assert wiki.run("tick").returncode == 0 and wiki.snapshot() == migrated


def test_an_old_ruling_covers_no_sentence_that_was_written_after_it(tmp_path):
    wiki = Wiki(shutil.copytree(SAMPLES / "v1_llm_wiki", tmp_path / "wiki"))
    for name in ("file-cleared", "file-dismissed"):
        path = wiki.root / f"wiki/{name}.md"
        path.write_text(path.read_text().replace(" ^[", " Wolves guard the orchard gate at night. ^["))
    found = standing(wiki)
    assert found["file-cleared"] == found["file-dismissed"] == [("UNCERTAIN", "")]
