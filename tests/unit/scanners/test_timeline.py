import pytest

from memex_harness.formats.brain.folder import looks_like_brain
from memex_harness.formats.page import Page
from memex_harness.formats.timeline.claims import timeline_claims
from memex_harness.scanners.base import Evidence
from memex_harness.scanners.timeline.claims import TimelineClaimScanner
from memex_harness.scanners.timeline.housekeeping import HousekeepingScanner
from memex_harness.scoring.assessment import assess
from memex_harness.scoring.scorer import LogisticScorer
from memex_harness.settings import Settings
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


STRICT = Settings.model_validate({"brain": {"strict": True}})


def scan(scanner, text, slug="maren", settings=STRICT):
    parsed = Page(slug, text, language_of(text))
    assessments = assess(list(timeline_claims(parsed)), LogisticScorer.load())
    return list(scanner.scan(parsed, Evidence(parsed.language, assessments=assessments, settings=settings)))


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
        "**Boats and other property**",
        "[Tarn Mill](places/tarn) · [[Quarry Lane]] · [Valley fair](events/fair)",
        "See also [Tarn Mill](places/tarn) and [[Quarry Lane]].",
        "- [Tarn Mill](places/tarn) — the old flour supplier",
        "| Page | Why |\n| --- | --- |\n| [[Tarn Mill]] | old flour supplier |",
        "- [ ] Ask about the windmill\n- [x] Send the yeast order",
        "She plans to buy a windmill in 2034.",
        "## Roadmap\nA windmill by the river.",
        "**Next steps**\n\n- Tour of the windmill",
        "她打算明年买下风车磨坊。",
        "[No data yet]\n\n**Home town:** TBD\n\n_To be filled in after the first call._\n\n（待补充）",
        "This is a stub page.",
    ],
)
def test_what_entries_back_or_asserts_nothing_passes(truth):
    assert verdict(truth) == []


@pytest.mark.parametrize(
    "truth",
    [
        "She owns a yacht.",
        "She employs 12 bakers. [Source: Ann, 2031-01-01] She owns a yacht.",
        "She owns a yacht.\n\n## Sources\n\n_None yet._",
        "## Boats\nShe owns a yacht.\n\n## Prizes\nHer loaves are famous abroad.\n\n[Source: Ann]",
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
    "truth",
    [
        "She owns a yacht. It is moored at Tarn. [Source: Ann, call, 2031-01-01 14:30 PT]",
        "She owns a yacht [Source: [harbour list](https://example.org/list)].",
        "She owns a yacht. [Source: harbour list](https://example.org/list)",
        "She owns a yacht (source: the harbour list).",
        "She owns [a yacht](https://example.org/list).",
        "She owns a yacht.[^1]\n\n[^1]: Harbour list, page 4.",
        "- She owns a yacht\n- It is moored at Tarn\n\n*Source: harbour list*",
        "She owns a yacht.\n\n## Sources\n\n- Harbour list",
        "She owns a yacht.\n\n## Boats\nIt is moored at Tarn.\n\n**Sources:** harbour list",
        "她在海边有一栋别墅。【来源：房产登记】",
        "她在海边有一栋别墅。\n\n## 参考资料\n\n1. 房产登记",
    ],
)
def test_a_fact_with_a_source_of_its_own_needs_no_entry(truth):
    assert verdict(truth) == []


def by_default(truth, *entries):
    return scan(TimelineClaimScanner(), page(truth, *entries), settings=Settings())


def test_a_missing_entry_is_a_warning_only_where_the_timeline_backs_most_other_facts():
    backed, invented = f"{TRUTH} She won the county prize.", "She owns a yacht. Her brother breeds geese. It is cold."
    assert [found.content for found in by_default(f"{backed} She owns a yacht.", *EVENTS)] == ["She owns a yacht."]
    [note] = by_default(f"{backed} {invented}\n\nWolves howl. Ink fades. [Source: Ann] Owls hunt.", *EVENTS)
    assert (note.issue_type, note.severity, note.content) == ("LOOSELY_TRACED", "info", "She owns a yacht.")
    assert "3 of 9, and 2 more name a source" in note.detail


@pytest.mark.parametrize(
    "entries",
    [
        ["- 2030-01-01 | Editor — Page created: the tenant repairs the sluice", "- 2030-02-01 | Added section on rent"],
        ["- 2030-01-01 | Referenced in [Tenant repairs the sluice](a)", "- 2030-02-01 | Referenced in [Rent due](b)"],
    ],
)
def test_a_changelog_or_back_links_never_make_a_page_well_kept(entries):
    found = by_default("The tenant repairs the sluice. Rent is due. It leaks. The roof is slate.", *entries)
    assert [finding.issue_type for finding in found] == ["LOOSELY_TRACED"]


@pytest.mark.parametrize(
    ("truth", "entries"),
    [
        ("The guild meets at 09:30 in the bakery.", ["The guild meets at 10:45 in the bakery"]),
        ("The guild meets at 9am in the bakery.", ["The guild meets at 11am in the bakery"]),
        ("She explains the rye starter at 12:40.", ["Video — She explains the rye starter at 1:03:15"]),
        ("行会上午9点在面包店开会。", ["行会上午10点在面包店开会"]),
        ("The till runs firmware v2.4.", ["The till runs firmware v2.1"]),
        ("The mill was inspected on 3 May 2029 and 9 June 2030.", ["The mill was inspected"]),
        ("She sold the windmill on 2031-02-26.", ["Sold the windmill"]),
        ("She sold the windmill in 2027.", ["Lunch; talked of her childhood, the flood and how she sold the windmill"]),
        ("She sold the windmill in 2027.", ["Sold the windmill", "Bought geese", "Painted the door"]),
        ("She visited the valley fair in 2029.", ["Visited the valley fair again"]),
        ("The recipe book has 45 recipes.", ["Added 12 recipes to the recipe book"]),
        ("The recipe book has 45 recipes.", ["Page updated: the recipe book has 12 recipes"]),
        ("She raised $9M in the Series B round.", ["Raised $4M in the Series A round"]),
        ("In 2028 she employed 4 carters.", ["Employs 9 carters"]),
        ("She employs 4 carters. [Source: Ann, 2032-01-01]", ["Employs 9 carters"]),
        ("The till listens on port 8443.", ["The spare till listens on port 9443"]),
        ("The budget is $400 a month.", ["Spent $310 this month against the budget"]),
        ("Phase 2 covers the 3 market stalls.", ["Phase 1 covers 2 market stalls"]),
        ("The oven stays under 200 degrees at night.", ["The oven stays at 150 degrees at night"]),
        ("She does not recommend rye flour.", ["Piet does recommend rye flour"]),
        ("发酵时不添加白糖。", ["有人提议发酵时添加白糖"]),
        ("The cellar holds 40 casks of cider.", ["The barn holds 15 casks"]),
    ],
)
def test_numbers_that_can_both_be_true_are_no_contradiction(truth, entries):
    found = by_default(truth, *(f"- **2031-03-02** | {entry}" for entry in entries))
    assert {finding.severity for finding in found} <= {"info"}


@pytest.mark.parametrize(
    ("truth", "entries"),
    [
        ("He is the CEO.", ["Steps down as CEO"]),
        ("Maren founded Tarn Mills and is its CEO.", ["Succeeded as CEO by Piet Arden"]),
        ("> Founder and CEO of Tarn Mills.", ["Steps down as CEO"]),
        (
            "Maren Holt is the founder and CEO of Tarn Mills.",
            ["Board — Holt resigned as CEO of Tarn Mills, in May"],
        ),
        ("**Role:** CEO", ["Stepped down as CEO", "Piet Arden named CEO"]),
        ("Piet Arden is the treasurer.", ["Piet Arden steps down as treasurer"]),
        ("She works at Tarn Mills.", ["Left Tarn Mills to travel"]),
        ("She is head baker at Tarn Mills.", ["Leaves Tarn Mills"]),
        ("She sits on the harbour board.", ["Resigned from the harbour board"]),
        ("She lives in Fennick.", ["Moved from Fennick to Tarn"]),
        ("She owns the windmill.", ["Sold the windmill to a neighbour"]),
        ("她是糕点协会的会长。", ["辞去糕点协会会长职务"]),
        ("她是青崖镇糕点协会的会长。", ["辞去会长职务"]),
        ("她目前在青崖面粉厂工作。", ["从青崖面粉厂离职"]),
        ("周敏担任首席财务官。", ["周敏卸任首席财务官"]),
    ],
)
def test_an_entry_that_ends_a_state_overtakes_it_on_any_page(truth, entries):
    dated = (f"- **203{year}-03-02** | {entry}" for year, entry in enumerate(entries))
    [finding] = by_default(truth, *dated)
    assert (finding.issue_type, finding.severity, finding.evidence[:10]) == ("OVERTAKEN_CLAIM", "warning", "2030-03-02")


@pytest.mark.parametrize(
    ("truth", "entries"),
    [
        ("He was the CEO.", ["Steps down as CEO"]),
        ("He is a friend of the CEO.", ["Steps down as CEO"]),
        ("He is a CEO coach.", ["Steps down as CEO"]),
        ("Piet Arden bought the firm and is its CEO.", ["Steps down as CEO"]),
        ("她是会长的助理。", ["辞去会长职务"]),
        ("He is the former CEO.", ["Steps down as CEO"]),
        ("He is an adviser to the CEO.", ["Steps down as CEO"]),
        ("Piet Arden is the CEO.", ["Steps down as CEO"]),
        ("He is the CEO.", ["Piet Arden steps down as CEO"]),
        ("He is the CEO.", ["Denies that he stepped down as CEO"]),
        ("He is the CEO.", ["Steps down as CEO", "Returns as CEO"]),
        ("He is the CEO of Fenn Boats.", ["Steps down as CEO of Tarn Mills"]),
        ("He is the CEO of Fenn Boats.", ["Steps down as CEO", "Founded Fenn Boats"]),
        ("He is the CEO. [Source: Ann, 2039-01-01]", ["Steps down as CEO"]),
        ("She is the founder of Tarn Mills.", ["Left Tarn Mills"]),
        ("She lives in Tarn.", ["Moved from Fennick to Tarn"]),
        ("She owns the windmill.", ["Sold the windmill's old sails"]),
        ("她曾是糕点协会的会长。", ["辞去糕点协会会长职务"]),
        ("她是糕点协会的会长。", ["否认辞去糕点协会会长职务"]),
        ("郑浩担任首席财务官。", ["周敏卸任首席财务官"]),
    ],
)
def test_an_ending_overtakes_nothing_else(truth, entries):
    found = by_default(truth, *(f"- **203{year}-03-02** | {entry}" for year, entry in enumerate(entries)))
    assert {finding.severity for finding in found} <= {"info"}


@pytest.mark.parametrize(
    ("claim", "copy"), [("She owns a yacht.", "Owns a yacht"), ("她在海边有一栋别墅。", "她在海边有一栋别墅")]
)
def test_an_entry_with_no_source_that_only_repeats_a_claim_does_not_back_it(claim, copy):
    assert (
        verdict(claim, f"- 2032-01-01 | {copy}")
        == verdict(claim, f"- 2032-01-01 | manual — {copy}")
        == ["UNBACKED_CLAIM"]
    )
    assert verdict(claim, f"- 2032-01-01 | {copy}", f"- 2032-01-02 | Harbour list — {copy}") == []
    # Where other entries name no source either, that is how an honest page looks.
    assert verdict(claim, "- 2030-01-01 | Painted the door", f"- 2032-01-01 | {copy}") == []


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
    [finding] = by_default(f"\n{truth}", *EVENTS)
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


@pytest.mark.parametrize(
    ("truth", "entries", "kind"),
    [
        ("Fenn Mill grinds rye. The mill employs 9 carters.", ["Employs 6 carters"], "CONTRADICTED_CLAIM"),
        ("# Fenn Mill\nThe mill was founded in 1999.", ["The mill was founded in 1987"], "CONTRADICTED_CLAIM"),
        ("The rent is 40 crowns.", ["Rent is 40 crowns", "Rent raised from 40 to 55 crowns"], "CONTRADICTED_CLAIM"),
        ("Ada Venn is the manager.", ["Steps down as manager"], "OVERTAKEN_CLAIM"),
    ],
)
def test_a_page_with_no_title_is_still_held_to_what_its_entries_say(truth, entries, kind):
    timeline = "".join(f"- 203{year}-03-02 | {entry}\n" for year, entry in enumerate(entries))
    found = scan(TimelineClaimScanner(), f"{truth}\n\n<!-- timeline -->\n{timeline}", "note", Settings())
    assert [finding.issue_type for finding in found if finding.severity == "warning"] == [kind]


def test_a_later_correction_overtakes_an_earlier_one():
    entries = "- 2032-01-05 | Correction: 9 bakers, not 12", "- 2032-02-05 | Correction: 12 bakers, not 9"
    assert verdict("She employs 12 bakers.", *entries) == []
    assert verdict("She employs 9 bakers.", *entries) == ["OVERTAKEN_CLAIM"]


def test_a_count_that_a_later_entry_has_replaced_holds_only_for_its_own_time():
    later = "- 2033-01-05 | Payroll — Now employs 40 bakers"
    assert verdict("She employs 12 bakers.", later) == ["CONTRADICTED_CLAIM"]
    assert verdict("She employs 40 bakers. In 2031 she employed 12 bakers.", later) == []


def test_opinions_are_one_remark_unless_an_entry_contradicts_them():
    opinions = "She is probably homesick.\n\n## Assessment\n### Temper\nStubborn and generous. A born diplomat."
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


@pytest.mark.parametrize(
    ("truth", "summary", "is_ended"),
    [
        ("She is the manager of Tarn Mill.", "Succeeded by Hal Brandt as manager", True),
        ("她住在上海。", "从上海搬到深圳", True),
        ("她是糕点协会的会长。", "会长一职由孙丽接任", True),
        ("She is the manager of Tarn Mill.", "Replaces Piet Aker as manager of Tarn Mill", False),
        ("She is the manager of Tarn Mill.", "Maren replaces him as manager", False),
        ("She is the manager of Tarn Mill.", "Piet may replace her as manager", False),
        ("She chairs the audit committee.", "Succeeded by Hal Brandt as chair of the pay committee", False),
    ],
)
def test_a_successor_ends_the_office_of_the_one_who_is_replaced(truth, summary, is_ended):
    findings = by_default(truth, f"- **2032-01-05** | Minutes — {summary}")
    assert ("OVERTAKEN_CLAIM" in {finding.issue_type for finding in findings}) == is_ended


def test_a_later_entry_on_the_matter_leaves_a_reversed_state_to_the_judge():
    entries = [
        "- **2030-01-05** | Notes — The bakery uses coal ovens",
        "- **2031-01-05** | Notes — Gave up coal for gas",
    ]
    truth = "The bakery does not use coal ovens."
    assert [finding.issue_type for finding in by_default(truth, entries[0])] == ["CONTRADICTED_CLAIM"]
    assert [finding.issue_type for finding in by_default(truth, *entries)] == ["UNCERTAIN"]


def test_on_a_freely_worded_page_a_left_over_entry_may_back_a_sentence_in_other_words():
    entries = [
        "- **2030-01-05** | Register — Opened the bakery in Fennick",
        "- **2030-02-05** | Guild — Won the county prize for rye bread",
        "- **2030-03-05** | Bank — Borrowed from Quarry Savings for a second oven",
        "- **2030-04-05** | Payroll — Employs twelve bakers",
    ]
    close = "She opened the bakery in Fennick. She employs twelve bakers. "
    free = "Her famous rye loaves earned the county prize. Quarry Savings financed an additional oven. "
    hobby, marathon = "She enjoys long distance running.", "- **2030-05-05** | Chat — Finished her fifth marathon"

    def verdict_on_hobby(truth, *given):
        return [finding.issue_type for finding in by_default(truth + hobby, *given) if finding.content == hobby]

    assert verdict_on_hobby(close + free, *entries, marathon) == ["UNCERTAIN"]
    assert verdict_on_hobby(close + free, *entries) == ["UNBACKED_CLAIM"]
    assert verdict_on_hobby(close, *entries, marathon) == ["UNBACKED_CLAIM"]


def test_the_name_that_a_page_opens_with_is_its_subject_though_the_title_spells_it_otherwise():
    text = page("陈雨是糕点协会的会长。", *EVENTS)
    assert scan(TimelineClaimScanner(), text) == []


def test_spaces_at_the_ends_of_lines_change_no_remark():
    text = page(TRUTH, OPENED, HIRED)
    remarks = [
        [found.issue_type for found in scan(HousekeepingScanner(), each)] for each in (text, text.replace("\n", " \n"))
    ]
    assert remarks[0] == remarks[1]


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_a_brain_is_known_by_its_timelines_whatever_their_line_ends(tmp_path, line_end):
    (tmp_path / "maren.md").write_text(page(TRUTH, OPENED), encoding="utf-8", newline=line_end)
    assert looks_like_brain(tmp_path)


@pytest.mark.parametrize(
    ("truth", "first", "later", "expected"),
    [
        ("She has 120 employees.", "Now 120 employees", "Headcount grows to 150 employees", "CONTRADICTED_CLAIM"),
        ("She has 120 employees.", "Now 120 employees", "Berlin office grows to 15 employees", "UNCERTAIN"),
        ("她有30家门店。", "共有30家门店", "现有38家门店", "CONTRADICTED_CLAIM"),
        ("她有30家门店。", "共有30家门店", "深圳地区现有8家门店", "UNCERTAIN"),
        ("她有员工14人。", "共有员工14人", "裁员后，现有员工9人", "CONTRADICTED_CLAIM"),
        ("她有员工14人。", "共有员工14人", "现有兼职员工3人", "UNCERTAIN"),
    ],
)
def test_a_later_total_that_may_be_of_a_part_goes_to_the_judge(truth, first, later, expected):
    findings = by_default(truth, f"- **2030-01-05** | Notes — {first}", f"- **2031-01-05** | Notes — {later}")
    assert [finding.issue_type for finding in findings] == [expected]


@pytest.mark.parametrize(
    "line",
    [
        "State: 14 interviews · maturity: strong",
        "**Status:** early draft, 3 sections missing",
        "12 sources · confidence: high",
        "The rules are on the planning page.",
        "Opening hours are listed in the [[shop]] note.",
        "This page collects what we know of the ovens.",
        "Always ask the miller before ordering.",
        "具体规则写在排班页面里。",
        "状态：14次访谈，结论基本成熟",
    ],
)
def test_a_line_about_the_page_is_no_task(line):
    assert {found.severity for found in by_default(f"{TRUTH}\n\n{line}", *EVENTS)} <= {"info"}


@pytest.mark.parametrize(
    ("truth", "entry", "is_contradicted"),
    [
        ("- Night baking: $40 per week in fuel", "Fuel per week: deliveries: $15, cleaning: $9", False),
        ("- Night baking: $40 per week in fuel", "Now $15 per week in fuel", False),
        ("- Night baking costs $40 a week", "Stopped night baking; deliveries: $15 a week, cleaning: $9 a week", False),
        ("- Night baking — $40 per week", "Costs per week after night baking: $15 (deliveries), $9 (cleaning)", False),
        ("- 夜间烘焙：每周燃料费40元", "每周燃料费：送货：15元，清洁：9元", False),
        ("- Night baking: $40 per week in fuel", "Night baking: $25 per week in fuel, deliveries: $15 per week", True),
        ("- Night baking: $40 per week in fuel", "Night baking is $25 per week in fuel", True),
    ],
)
def test_an_entry_with_the_costs_of_other_jobs_contradicts_nothing(truth, entry, is_contradicted):
    kinds = {found.issue_type for found in by_default(truth, f"- **2031-03-02** | Ledger — {entry}")}
    assert ("CONTRADICTED_CLAIM" in kinds) == is_contradicted
