"""What the local model's readings and a judge's verdicts make of a page's findings."""

import pytest

from memex_harness import open_wiki
from memex_harness.store.readings import Bands, LocalReader, LocalReading
from memex_harness.store.verdicts import Verdict, Verdicts, subject_key
from tests.wikis import Wiki

READER = LocalReader(
    "local", "local:1", bands=Bands(confirm_below=0.2, raise_below=0.4, withdraw_from=0.6, clear_from=0.8)
)
CLAIMS = {
    "passed": "The ice crushed the landing stage (AB-001-004).",
    "uncertain": "The villagers paid for a handsome crossing of stone (AB-001-005).",
    "likely": "A dragon nested in the lighthouse and terrified sailors (AB-002-002).",
    "proven": "It carried 900 passengers a day across the river (AB-001-002).",
}


def outcome(tmp_path, monkeypatch, standing, score, **verdict):
    if standing == "uncertain":
        monkeypatch.setenv("MEMEX_HARNESS_SCAN__SUPPORT_CERTAIN_BELOW", "0")
        monkeypatch.setenv("MEMEX_HARNESS_SCAN__SUPPORT_FINE_FROM", "1")
    Wiki.create(tmp_path).write("page", CLAIMS[standing])
    auditor = open_wiki(tmp_path).auditor
    (claim,) = auditor.checked_claims(*auditor.scan())
    assert claim.standing == standing
    verdicts, subject = Verdicts(auditor.layout), subject_key(claim.title)
    verdicts.readings.record([LocalReading("page", subject, claim.key, READER, score, (score,))])
    verdicts.record([Verdict(key=claim.key, page="page", subject=subject, by="chat", **verdict)] if verdict else [])
    # The second is from the cache.
    first, second = ([found for page in open_wiki(tmp_path).scan() for found in page.findings] for _ in range(2))
    assert first == second
    return "nothing" if not first else "doubt" if first[0].doubt else "issue"


@pytest.mark.parametrize(
    ("standing", "by_score"),
    [
        ("passed", {0.1: "doubt", 0.3: "doubt", 0.5: "nothing"}),
        ("uncertain", {0.1: "issue", 0.5: "doubt", 0.9: "nothing"}),
        ("likely", {0.5: "issue", 0.7: "doubt", 0.9: "nothing"}),
        ("proven", {0.1: "issue", 0.9: "issue"}),
    ],
)
def test_a_reading_clears_confirms_raises_and_withdraws(tmp_path, monkeypatch, standing, by_score):
    assert {score: outcome(tmp_path / str(score), monkeypatch, standing, score) for score in by_score} == by_score


@pytest.mark.parametrize(("by", "kinds"), [("chat", {"WRONG_PN"}), ("person", {"WRONG_PN", "NOT_IN_CORPUS"})])
def test_no_engine_faults_a_claim_whose_evidence_is_partly_missing(tmp_path, by, kinds):
    Wiki.create(tmp_path).write("page", "The ferry was sold to a circus (AB-001-004)(AB-003-001).")
    auditor = open_wiki(tmp_path).auditor
    claim, *_ = auditor.checked_claims(*auditor.scan())
    verdict = Verdict(key=claim.key, page="page", subject=subject_key(claim.title), by=by, outcome="confirmed")
    Verdicts(auditor.layout).record([verdict])
    assert {found.issue_type for page in open_wiki(tmp_path).scan() for found in page.findings} == kinds


@pytest.mark.parametrize("standing", CLAIMS)
def test_a_verdict_stands_over_the_scan_and_the_reading(tmp_path, monkeypatch, standing):
    assert outcome(tmp_path / "cleared", monkeypatch, standing, 0.01, outcome="cleared") == "nothing"
    assert outcome(tmp_path / "confirmed", monkeypatch, standing, 0.99, outcome="confirmed") == "issue"
