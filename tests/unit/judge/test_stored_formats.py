"""What the first release stored must open in every later one. Never regenerate the samples."""

import datetime
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from memex_harness.audit.checked_claims import doubts_among
from memex_harness.audit.judged import with_verdicts
from memex_harness.audit.results import PageResult
from memex_harness.errors import HarnessError
from memex_harness.findings import Doubt, Finding
from memex_harness.formats.discovery import find_layout
from memex_harness.judge.calibration import Calibrations, Leaning
from memex_harness.judge.questions import Opinion
from memex_harness.judge.spending import Budget
from memex_harness.judge.track_record import track_record
from memex_harness.settings import Settings
from memex_harness.settings.judge import BudgetSettings, JournalSettings, JudgeSettings
from memex_harness.store.journal import Journal
from memex_harness.store.verdicts import Verdicts
from tests.judges import about
from tests.wikis import Wiki

SAMPLES = Path(__file__).parents[2] / "stored_formats" / "v1"


@pytest.fixture(params=[b"\n", b"\r\n"])
def layout(tmp_path, request):
    layout = find_layout(Wiki.create(tmp_path / "wiki").root, Settings())
    layout.harness_dir.mkdir()
    for name in ("verdicts.jsonl", "journal.jsonl", "deep_spending.jsonl"):
        (layout.harness_dir / name).write_bytes((SAMPLES / name).read_bytes().replace(b"\n", request.param))
    return layout


def test_verdicts(layout):
    doubt = Doubt("The ice crushed the landing stage.", "Ferry", "")
    findings = [
        Finding(page="ferry", issue_type="UNCERTAIN", severity="info", line_no=4, content=claim, detail="", doubt=doubt)
        for claim in ("Ice ruined the stage.", "A storm ruined the stage.", "The stage was old.")
    ]
    findings = [replace(finding, id=finding.content) for finding in findings]
    verdicts, claims = Verdicts(layout), doubts_among(findings)
    confirmed, waiting = with_verdicts(PageResult("ferry", "", findings, []), claims, verdicts).findings
    assert (confirmed.issue_type, confirmed.confidence, waiting) == ("NOT_IN_CORPUS", 0.9, findings[2])
    assert Opinion.from_record(claims[2].verdict.opinions["jev:jev-latest"]).support == 0.6
    elsewhere = [replace(finding, page="bridge") for finding in findings]
    assert (
        with_verdicts(PageResult("bridge", "", elsewhere, []), doubts_among(elsewhere), verdicts).findings == elsewhere
    )


def test_journal(layout):
    record = track_record(Journal(layout).entries(), JournalSettings())
    assert (record["decisions"], record["reviewed"], record["agreement"]) == (3, 1, 1)
    assert record["engines"]["jev"]["median_latency_ms"] == 710


@pytest.mark.parametrize(("days_ago", "left"), [(0, (10, 0.25)), (1, (5000, 1))])
def test_spending(layout, days_ago, left):
    path, day = layout.harness_dir / "deep_spending.jsonl", datetime.date.today() - datetime.timedelta(days_ago)
    path.write_text(path.read_text().replace("2027-01-02", day.isoformat()))
    budget = Budget(layout, BudgetSettings(), layout.harness_dir)
    assert (budget.claims_left, budget.money_left) == left


def test_calibration(tmp_path):
    path = Path(shutil.copy(SAMPLES / "calibration.json", tmp_path))
    calibrations, claim = Calibrations(JudgeSettings(calibration_file=path)), about("c", "p", support=0.5)
    assert calibrations.lean(Opinion.on_claim(model="jev:jev-latest", support=0.9), claim) == Leaning("cleared", 0.7683)
    assert calibrations.lean(Opinion.on_claim(model="jev:jev-latest", support=0.01), claim) == Leaning("confirmed", 0.5)
    path.write_text(path.read_text().replace('"version": 1', '"version": 2'))
    with pytest.raises(HarnessError, match=r"calibration\.json.*version 2"):
        Calibrations(JudgeSettings(calibration_file=path))
