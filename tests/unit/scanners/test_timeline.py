import pytest

from memex_harness.formats.brain.claims import timeline_claims
from memex_harness.formats.page import Page
from memex_harness.scanners.base import Evidence
from memex_harness.scanners.timeline.claims import TimelineClaimScanner
from memex_harness.scanners.timeline.housekeeping import HousekeepingScanner
from memex_harness.scoring.assessment import assess
from memex_harness.scoring.scorer import LogisticScorer
from memex_harness.text.language import language_of
from tests.brains import HIRED, OPENED, TRUTH, page

EVENTS = [
    OPENED,
    HIRED,
    "- **2031-09-04** | Bank — Borrowed $1.5M from Quarry Savings for a second oven",
    "- **2031-10-15** | Guild — Won the county prize for rye bread",
    "- **2031-11-01** | Letter — Does not sell bread on Sundays",
    "- **2031-12-01** | Bank — Closed Series A",
    "- **2030-05-02** | 账本 — 在青崖镇开了分店，雇了30名学徒",
    "- **2030-07-02** | 镇志 — 当选糕点协会会长",
]


def scan(scanner, text, slug="maren"):
    parsed = Page(slug, text, language_of(text))
    assessments = assess(list(timeline_claims(parsed)), LogisticScorer.load())
    return list(scanner.scan(parsed, Evidence(parsed.language, assessments=assessments)))


def verdict(truth, *entries):
    return [finding.issue_type for finding in scan(TimelineClaimScanner(), page(truth, *EVENTS, *entries))]


@pytest.mark.parametrize(
    "truth",
    [
        "Maren Holt has a staff of twelve bakers.",
        "In September 2031 she borrowed 1.5 million dollars for a second oven.",
        "She opened the [bakery](places/bakery) on 2030-02-11.",
        "She runs the Fennick bakery, and her rye bread won the county prize.",
        "- **Honours:** the county prize for rye bread",
        "她2030年在青崖镇开了分店，雇了三十名学徒。",
        "她现在担任糕点协会的会长。",
        "## Contact\nmaren@example.org | Mill Lane 4",
        "Will she ever buy the windmill?",
        "```\nShe owns a yacht.\n```",
        "_Last updated: 2031-12-02_",
    ],
)
def test_what_entries_back_or_asserts_nothing_passes(truth):
    assert verdict(truth) == []


@pytest.mark.parametrize(
    "truth",
    [
        "She owns a yacht.",
        "She owns a yacht. [Source: Ann, 2031-01-01]",
        "She owns a yacht.\n\n- **2031-01-01** | She owns a yacht",
        "She borrowed from Northgate Trust for a second oven.",
        "She closed Series B.",
        "Her rye bread won the county prize against 85 loaves.",
        "她在海边有一栋别墅。",
    ],
)
def test_what_no_entry_backs_is_a_warning(truth):
    assert set(verdict(truth)) == {"UNBACKED_CLAIM"}


@pytest.mark.parametrize(
    ("truth", "entry"),
    [
        ("She employs 21 bakers.", "2031-06-20"),
        ("She employs 20 bakers.", "2031-06-20"),
        ("She borrowed $2.5 million from Quarry Savings.", "2031-09-04"),
        ("She won the county prize for rye bread in 2030.", "2031-10-15"),
        ("She won the county prize for rye bread in March 2031.", "2031-10-15"),
        ("She does sell bread on Sundays.", "2031-11-01"),
        ("她在青崖镇的分店雇了五十名学徒。", "2030-05-02"),
    ],
)
def test_a_contradiction_shows_its_entry(truth, entry):
    [finding] = scan(TimelineClaimScanner(), page(f"\n{truth}", *EVENTS))
    assert (finding.issue_type, finding.severity, finding.line_no) == ("CONTRADICTED_CLAIM", "warning", 7)
    assert (finding.content, finding.evidence[:10]) == (truth, entry)


@pytest.mark.parametrize(
    ("correction", "stale", "mended"),
    [
        ("Correction: 9 bakers, not 12", "She employs 12 bakers.", "She employs nine bakers."),
        ("Ann — Correction: she employs 9 bakers", "She employs 12 bakers.", "She employs 9 bakers, not 12."),
        (
            "Correction: the loan for the oven was $1.2M",
            "She borrowed $1.5M for an oven.",
            "She borrowed $1.2M for an oven.",
        ),
        (
            "Correction: the prize was for spelt bread, not rye. Previous entry was wrong.",
            "She won the county prize for rye bread.",
            "She won the county prize for spelt bread.",
        ),
        ("Correction: the bakery is in Tarn", "She runs the bakery in Fennick.", "She runs the bakery in Tarn."),
        ("Correction: disregard the entry of 2031-10-15", "She won the county prize.", "She employs 12 bakers."),
        (
            "Correction: she did not win the county prize",
            "She won the county prize.",
            "She did not win the county prize.",
        ),
        (
            "Correction: she won the county prize in 2029",
            "She won the county prize in 2031.",
            "She won the county prize in 2029.",
        ),
        ("更正：学徒是20名，不是30名", "她雇了30名学徒。", "她雇了20名学徒。"),
        ("更正：她是糕点协会的秘书长，而非会长", "她当选糕点协会会长。", "她是糕点协会的秘书长。"),
    ],
)
def test_a_correction_overtakes_the_old_claim_and_nothing_else(correction, stale, mended):
    entry = f"- 2032-01-05 | {correction}"
    assert (verdict(stale), verdict(stale, entry)) == ([], ["OVERTAKEN_CLAIM"])
    assert verdict(f"{mended} She closed Series A. She does not sell bread on Sundays.", entry) == []


def test_a_later_correction_overtakes_an_earlier_one():
    entries = "- 2032-01-05 | Correction: 9 bakers, not 12", "- 2032-02-05 | Correction: 12 bakers, not 9"
    assert verdict("She employs 12 bakers.", *entries) == []
    assert verdict("She employs 9 bakers.", *entries) == ["OVERTAKEN_CLAIM"]


def test_a_count_that_a_later_entry_has_replaced_holds_only_for_its_own_time():
    later = "- 2033-01-05 | Payroll — Now employs 40 bakers"
    assert verdict("She employs 12 bakers.", later) == ["CONTRADICTED_CLAIM"]
    assert verdict("She employs 40 bakers. In 2031 she employed 12 bakers.", later) == []


def test_opinions_are_one_remark_unless_an_entry_contradicts_them():
    opinions = "She will probably move abroad.\n\n## Assessment\n### Temper\nStubborn and generous. A born diplomat."
    [remark] = scan(TimelineClaimScanner(), page(opinions, *EVENTS))
    assert (remark.issue_type, remark.severity, "3" in remark.detail) == ("UNTRACED_OPINION", "info", True)
    assert verdict("## Assessment\nShe employs 21 bakers.") == ["CONTRADICTED_CLAIM"]


def test_a_sentence_in_another_language_than_the_timeline_goes_to_the_judge_with_the_entries():
    [finding] = scan(TimelineClaimScanner(), page("她经营一家面包店。"))
    assert (finding.issue_type, finding.doubt.issue_type, finding.doubt.severity) == (
        "UNCERTAIN",
        "UNBACKED_CLAIM",
        "warning",
    )
    assert "2030-02-11: Town register — Opened the bakery" in finding.doubt.passage


def test_a_note_with_no_timeline_is_left_alone_but_an_empty_timeline_backs_nothing():
    assert scan(TimelineClaimScanner(), "She owns a yacht.") == []
    assert len(scan(TimelineClaimScanner(), "She owns a yacht.\n\n<!-- timeline -->\n")) == 1


@pytest.mark.parametrize(
    ("text", "kind", "line"),
    [
        (page(TRUTH, "- 2030-01-01 | Rain", "- 2030-01-02 | Snow", HIRED), "ENTRY_WITHOUT_SOURCE", 12),
        (
            page(TRUTH, HIRED, "- 2030-02-30 | Ann — Rain", "### 2030-13-01 — [Source: Ann]"),
            "IMPOSSIBLE_ENTRY_DATE",
            13,
        ),
        (page(TRUTH, HIRED, HIRED, HIRED), "DUPLICATE_ENTRY", 13),
        (page().replace("<!-- timeline -->", ""), "LOST_SENTINEL", 10),
        (page().replace("<!-- timeline -->", "<!-- Timeline -->"), "LOST_SENTINEL", 8),
        (f"{TRUTH}\n\n{HIRED}\n", "LOST_SENTINEL", 3),
        (page(TRUTH, OPENED, "<!-- timeline -->", HIRED), "DOUBLED_SENTINEL", 13),
        (page(kind="person"), "MISSING_ASSESSMENT", 6),
        (page(f"{TRUTH}\n\n**Update (2031-07-01):** rain.\n\n更新：2031年8月1日下雪。"), "APPENDED_UPDATE", 8),
        (page(f"{TRUTH}\n\n## Update, March 2032\nRain."), "APPENDED_UPDATE", 8),
        (page(TRUTH, OPENED, HIRED, "- 2032-01-01 | Deed — Sold up and emigrated"), "STALE_TRUTH", 14),
        (page().replace("title:", "updated: 2031-01-01\ntitle:"), "STALE_TRUTH", 14),
        (page(f"{TRUTH}\n[Source: Ann, 2031-07-01] [Source: Bo, 2031-07-02]"), "CITATION_IN_TRUTH", 7),
    ],
)
def test_each_kind_of_untidiness_is_one_remark(text, kind, line):
    found = scan(HousekeepingScanner(), text)
    assert [(finding.issue_type, finding.severity, finding.line_no) for finding in found] == [(kind, "info", line)]


@pytest.mark.parametrize("assessment", ["## Assessment\nSound.", "**Assessment:** sound.", "## 综合评估\n可靠。"])
def test_a_tidy_page_has_no_remarks(assessment):
    text = page(f"{TRUTH}\n\n{assessment}", OPENED, HIRED, "- 2030-03-01 | Rain [Source: Ann]", kind="person")
    assert scan(HousekeepingScanner(), text) == []
