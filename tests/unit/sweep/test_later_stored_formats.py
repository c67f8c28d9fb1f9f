"""The files and fields that came after the first release. The samples are never regenerated."""

import shutil
from pathlib import Path

import pytest

from memex_harness.store.ledger import Ledger
from memex_harness.store.sample import read_sample
from memex_harness.store.verdicts import Verdicts
from tests.ticking import TickedWiki

SAMPLES = Path(__file__).parents[2] / "stored_formats/v1_followed_and_read"


@pytest.fixture
def wiki(tmp_path):
    return TickedWiki(shutil.copytree(SAMPLES, tmp_path / "wiki"))


def test_every_file_is_read_with_its_meaning(wiki):
    ledger, verdicts, sample = Ledger(wiki.layout), Verdicts(wiki.layout), read_sample(wiki.layout)
    assert ledger.problems == verdicts.problems == []
    assert ledger.endings() == {"dismissed": 1, "recited": 1}
    assert [issue.record["reason"] for issue in ledger.of("dismissed")] == ["It is in the second edition."]
    assert [(each.page, each.score, each.reader.bands.clear_from) for each in verdicts.readings] == [("read", 0.3, 0.8)]
    assert (sample.seed, sample.facts["cited"]) == (0, 5)
    assert [page for page, *_ in sample.drawn] == ["moved", "recited", "dismissed"]


def test_a_tick_still_applies_the_verdicts_the_reading_and_the_dismissal(wiki):
    report = wiki.tick(scan={"rule": "support"})
    assert (report.issues_opened, report.issues_fixed, report.problems) == (0, 0, [])
    standing = {record["page"]: record for record in wiki.records() if record["status"] == "open"}
    assert standing.keys() == {"moved", "partial", "uncited"}
    assert (standing["moved"]["correct_pn"], standing["uncited"]["survives"]) == ("AB-001-004", "uncited")
    assert "and a chapel" in standing["partial"]["detail"]
    assert [doubt["page"] for doubt in wiki.queued("deep_pending")] == ["read"]
