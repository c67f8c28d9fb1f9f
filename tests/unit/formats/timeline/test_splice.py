import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memex_harness.errors import HarnessError
from memex_harness.formats.timeline.entries import parse_timeline_page
from memex_harness.formats.timeline.splice import NewEntry, with_entry, with_truth
from tests.brains import HIRED, OPENED, TRUTH, page

MILL = NewEntry.typed("2030-09-01", "Deed", "Bought the mill", "")
MILL_LINE = "- **2030-09-01** | Deed — Bought the mill"
SHAPES = [
    page(),
    page(TRUTH, HIRED, OPENED),
    page().rstrip(),
    "\ufeff" + page().replace("\n", "\r\n"),
    page(TRUTH, "### 2030-02-11 — Opened\nIn snow.\n", "### 2031-06-20 — Hired\nTwelve."),
    page(TRUTH, "Sold the van. [Source: Ann, 2030-05-01]"),
    page(TRUTH, "Nothing yet."),
    f"{TRUTH}\n\n## Timeline\n{OPENED}\n  In snow.\n## Address\nMill Lane.\n",
    f"{TRUTH}\n\n---\n\n## History\n",
    f"{TRUTH}\n<!-- timeline -->",
    f"{TRUTH}\n\n## 时间线\n{OPENED}\n",
    TRUTH,
    "",
]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ([OPENED, HIRED], [OPENED, MILL_LINE, HIRED]),
        ([HIRED, OPENED], [HIRED, MILL_LINE, OPENED]),
        ([OPENED, "  In snow.", "", "## Links"], [OPENED, "  In snow.", MILL_LINE, "", "## Links"]),
        ([OPENED, "", HIRED], [OPENED, "", MILL_LINE, "", HIRED]),
        (["- 2030-09-01 | Rain", HIRED], ["- 2030-09-01 | Rain", MILL_LINE, HIRED]),
        (["<!-- gbrain:materialized -->", HIRED], [MILL_LINE, "<!-- gbrain:materialized -->", HIRED]),
    ],
)
def test_an_entry_goes_in_date_order_in_the_lists_direction(before, after):
    assert with_entry(page(TRUTH, *before), MILL) == page(TRUTH, *after)


@given(st.sampled_from(SHAPES), st.lists(st.dates(datetime.date(2029, 1, 1), datetime.date(2032, 1, 1)), max_size=4))
def test_adding_only_inserts_and_a_repeat_changes_nothing(text, days):
    for number, day in enumerate(days):
        entry = NewEntry.typed(str(day), "Ann", f"Baked  batch\n{number}", "Rye.\n\n- and wheat")
        changed = with_entry(text, entry)
        kept = next((at for at, (old, new) in enumerate(zip(text, changed, strict=False)) if old != new), len(text))
        assert changed.endswith(text[kept:])
        assert ("\r\n" in text) == ("\n" not in changed.replace("\r\n", ""))
        assert with_entry(changed, entry) == changed
        dates = [found.date for found in parse_timeline_page(changed).timeline_entries]
        assert dates in (sorted(dates), sorted(dates, reverse=True))
        text = changed


def test_a_page_with_no_timeline_gets_one():
    assert with_entry("Rye.\n", MILL) == f"Rye.\n\n<!-- timeline -->\n\n## Timeline\n\n{MILL_LINE}\n"


@pytest.mark.parametrize(
    ("given_as", "cause"),
    [
        (("2030-02-30", "Ann", "x", ""), "real date"),
        (("03/04/2030", "Ann", "x", ""), "real date"),
        (("1899-01-01", "Ann", "x", ""), "real date"),
        (("2030-01-01", "Ann", " ", ""), "empty"),
        (("2030-01-01", "Ann", "x\0", ""), "control character"),
        (("2030-01-01", "Ann - by post", "x", ""), "source"),
        (("2030-01-01", "Ann (by post", "x", ""), "source"),
        (("2030-01-01", "Ann", "x", MILL_LINE), "detail"),
        (("2030-01-01", "Ann", "x", "<!-- timeline -->"), "detail"),
        (("2031-06-20", "Payroll", "Now employs 12 bakers", "Or more."), "another detail"),
    ],
)
def test_an_entry_that_would_not_read_back_is_refused(given_as, cause):
    with pytest.raises(HarnessError, match=cause):
        with_entry(page(), NewEntry.typed(*given_as))


@pytest.mark.parametrize("text", [shape for shape in SHAPES if "时间线" not in shape] + [page(""), "---\na: b\n---"])
def test_new_truth_leaves_the_frontmatter_and_the_timeline_as_they_were(text):
    before, after = (
        parse_timeline_page(text).zones,
        parse_timeline_page(with_truth(text, "Rye.\n\n---\n\nWheat.\n")).zones,
    )
    assert after.compiled_truth.splitlines() == ["Rye.", "", "---", "", "Wheat."]
    assert after.timeline == before.timeline
    assert after.text.startswith(text[: before.truth_spans[0].start])


@pytest.mark.parametrize(
    "truth", ["", page(), "Rye.\n<!-- timeline -->\n" + MILL_LINE, "Rye.\n\n---\n## Timeline", "```"]
)
def test_new_truth_that_would_reach_into_the_timeline_is_refused(truth):
    with pytest.raises(HarnessError):
        with_truth(page(TRUTH, OPENED, "```"), truth)


def test_entries_with_no_sentinel_are_not_overwritten():
    with pytest.raises(HarnessError, match="would be lost"):
        with_truth(f"{TRUTH}\n\n## 时间线\n{OPENED}\n", "Rye.")


@pytest.mark.parametrize("keys", ["full name: Maren Holt", "og.title: Maren", "姓 名: 闻竹岚", "tags: [a,\n\n]"])
def test_new_truth_keeps_frontmatter_that_has_an_empty_line(keys):
    text = page().replace("title: Maren Holt", f"title: Maren Holt\n\n{keys}")
    assert with_truth(text, "She sold it.") == text.replace(TRUTH, "She sold it.")
