"""The local model's pass over every claim, with a tiny model whose answers mean nothing."""

import pytest

from memex_harness import open_wiki
from memex_harness.judge.estimate import estimate
from memex_harness.judge.review import review_outside, run_deep
from memex_harness.store.verdicts import Verdicts
from tests.tiny_model import write_tiny_model
from tests.wikis import ENGLISH, Wiki

pytest_plugins = ["tests.judges"]

PAGES = 5
CLAIMS = [f"{text.split(',')[0].rstrip('.')} ({pn})." for pn, text in ENGLISH.items() if '"' not in text]
TOTAL = PAGES * len(CLAIMS)


@pytest.fixture
def wiki(tmp_path, monkeypatch):
    write_tiny_model(tmp_path / "model")
    monkeypatch.setenv("MEMEX_HARNESS_JUDGE__LOCAL__MODEL_EN", str(tmp_path / "model"))
    wiki = Wiki.create(tmp_path / "wiki")
    for number in range(PAGES):
        wiki.write(f"page{number}", "\n\n".join([*CLAIMS, f"> {ENGLISH['AB-002-005']} (AB-002-005)"]))
    return wiki


def review(wiki, **options):
    auditor = open_wiki(wiki.root).auditor
    return run_deep(auditor.layout, auditor.settings, **options)


def stored(wiki):
    return Verdicts(open_wiki(wiki.root).auditor.layout).readings


def test_each_claim_is_read_once_and_no_verbatim_quote(wiki):
    assert estimate(open_wiki(wiki.root).auditor).to_read == review(wiki).read_locally == TOTAL
    before = stored(wiki).path.read_bytes()
    assert not any(review(wiki).counts().values())
    assert stored(wiki).path.read_bytes() == before

    wiki.write("page0", f"{CLAIMS[0]}\n\nThe bees had a fever (AB-002-003).")
    wiki.path("page1").unlink()

    assert review(wiki).read_locally == 1
    assert len(list(stored(wiki))) == (PAGES - 2) * len(CLAIMS) + 2
    assert len(stored(wiki).path.read_text().splitlines()) == PAGES - 1


def test_a_run_that_is_stopped_goes_on_where_it_was(wiki):
    shown = []
    first = review(wiki, progress=lambda *counts: shown.append(counts), should_stop=lambda: shown[-1][0] > 0)
    assert 0 < first.read_locally < TOTAL
    assert shown[-1] == (first.read_locally, TOTAL)
    assert review(wiki).read_locally == TOTAL - first.read_locally


def test_what_a_scan_has_read_is_not_read_again_and_lost_readings_are(wiki):
    auditor = open_wiki(wiki.root).auditor
    assert review_outside(auditor, auditor.scan(["page0"])) == []
    assert not auditor.layout.harness_dir.exists()
    assert review(wiki).read_locally == TOTAL - len(CLAIMS)
    stored(wiki).path.write_text("damaged\n")
    assert review(wiki).read_locally == TOTAL - len(CLAIMS)


def test_another_model_reads_everything_again(wiki, tmp_path, monkeypatch):
    review(wiki)
    write_tiny_model(tmp_path / "other", seed=2)
    monkeypatch.setenv("MEMEX_HARNESS_JUDGE__LOCAL__MODEL_EN", str(tmp_path / "other"))
    assert review(wiki).read_locally == TOTAL


def test_a_broken_model_does_not_hold_up_another_engine(wiki, server, tmp_path, monkeypatch):
    (tmp_path / "model/config.json").unlink()
    monkeypatch.setenv("MEMEX_HARNESS_JUDGE__ENGINES", '["local", "jev"]')
    monkeypatch.setenv("TYPESAFE_BASE_URL", server.url)
    wiki.write("dragon", "A dragon paid for the stone bridge (AB-001-005).")
    report = review(wiki, scope="all")
    assert (report.failed_engines, report.read_locally, report.confirmed) == (["local"], 0, 1)
