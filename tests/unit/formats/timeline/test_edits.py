import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memex_harness.formats.timeline.edits import compare
from tests.brains import HIRED, OPENED, TRUTH, page

FLOOD = "### 2031-08-01 — Flood\nThe cellar filled - and 40 sacks of stone-ground flour were lost."
CHINESE = "- **2031-09-01** | 账本 — 新开了两家分店，雇了30名学徒"
CITED = "Sold the van. [Source: Ann, 2031-10-01]"


def changes(before, after):
    found = compare(compare([], page(TRUTH, *before)).seen, page(TRUTH, *after)).changes
    return [(change.old.text, change.new and change.new.text) for change in found]


@pytest.mark.parametrize(
    "edited",
    [
        HIRED.replace("12", "1 2"),
        HIRED.replace("06-20", "06-21"),
        HIRED.replace("Payroll", "Rumour"),
        HIRED.replace("Now", "now"),
        HIRED + ", or so she says",
        HIRED + "\n  This was false.",
        "- **2031-06-20** | [redacted]",
    ],
)
def test_any_change_of_wording_is_an_edit(edited):
    assert changes([OPENED, HIRED], [OPENED, edited]) == [(HIRED, edited)]


def test_a_lost_minus_sign_is_an_edit():
    assert changes(["- 2031-01-01 | Margin -5%"], ["- 2031-01-01 | Margin 5%"])


def test_a_plus_that_becomes_a_minus_is_an_edit_but_wrapping_it_is_not():
    before = "- 2031-01-01 | 利润 + 5%"
    assert changes([before], [before.replace("+", "-")])
    assert not changes([before], [before.replace("+", "\n  +")])


@pytest.mark.parametrize("edited", [f"[Untrue] {CITED}", f"{CITED} [untrue]", f"{CITED} [Untrue](why.md)"])
def test_a_bracket_beside_a_cited_statement_is_an_edit(edited):
    assert changes([CITED], [edited]) == [(CITED, edited)]


def test_the_last_entry_of_a_file_with_no_final_line_break_cannot_grow():
    before = page(TRUTH, "- **2031-06-20** | Payroll — Bakers: 12").rstrip()
    [change] = compare(compare([], before).seen, before + "00").changes
    assert change.new.summary == "Bakers: 1200"


def test_a_removed_entry_is_not_mistaken_for_an_unrelated_new_one():
    assert changes([OPENED, HIRED], [OPENED, CHINESE]) == [(HIRED, None)]


@given(st.permutations([OPENED, HIRED, FLOOD]), st.integers(28, 90))
def test_adding_reordering_and_reflowing_are_not_edits(order, width):
    wrapped = [entry if entry == FLOOD else textwrap.fill(entry, width, subsequent_indent="  ") for entry in order]
    heading, detail = FLOOD.split("\n")
    wrapped[order.index(FLOOD)] = f"{heading}\n\n{textwrap.fill(detail, width - 12)}"
    assert changes([OPENED, HIRED, FLOOD], [*wrapped, CHINESE]) == []


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (CHINESE, CHINESE.replace("两家", "两\n  家").replace("30", "\n  30")),
        (HIRED, HIRED.replace("- **2031-06-20**", "* 2031-06-20")),
        (FLOOD, f"{FLOOD}\n\n{CITED}"),
        (CITED, f"Bought a cart. [Source: Bo, 2031-11-01]\n{CITED}"),
        (HIRED, f"{HIRED}\n<!-- gbrain:materialized v1 -->\n{OPENED}"),
        (f"{HIRED}\n- **2031-07-01** | Referenced in [Fair](fair.md)", HIRED),
    ],
)
def test_markup_and_neighbours_are_no_part_of_an_entry(before, after):
    assert changes([before], [after]) == []


def test_losing_the_sentinel_loses_no_entry_but_moving_one_above_it_does():
    seen = compare([], page()).seen
    assert compare(seen, f"{TRUTH}\n\n{OPENED}\n{HIRED}\n").changes == []
    assert [change.old.text for change in compare(seen, page(f"{TRUTH}\n\n{HIRED}", OPENED)).changes] == [HIRED]


def test_an_edited_version_is_never_remembered_but_an_entry_added_meanwhile_is():
    seen = compare(compare([], page()).seen, page(TRUTH, OPENED, HIRED.replace("12", "20"), CHINESE)).seen
    assert [entry.text for entry in seen] == [OPENED, HIRED, CHINESE]


def test_a_half_written_page_leaves_no_trace_once_it_is_whole():
    whole = page(TRUTH, OPENED, HIRED, FLOOD)
    for cut in range(len(whole)):
        for earlier in ([], compare([], whole).seen):
            after = compare(compare(earlier, whole[:cut]).seen, whole)
            assert after.changes == [], whole[:cut]
            assert [entry.text for entry in after.seen] == [OPENED, HIRED, FLOOD], whole[:cut]


@pytest.mark.parametrize(
    "footer",
    [
        "_Updated 2031-07-01_",
        "*Checked by Ann on 1 July 2031*",
        "Tags: #bakery",
        "[1]: https://example.org/bakery",
        "**Related:** [[Tarn Mill]]",
        "#bakery #rye",
        "标签：面包店",
        "更新时间：2031年7月1日",
    ],
)
def test_a_footer_right_under_the_last_entry_may_come_change_and_go(footer):
    other = footer.replace("1", "2").replace("bakery", "mill")
    for last in (HIRED, FLOOD, CITED):
        assert changes([last], [last, footer]) == changes([last, footer], [last, other]) == []
        assert changes([last, footer], [last]) == []
    assert changes([HIRED, footer], [HIRED.replace("12", "9"), footer])


def test_a_field_inside_an_entry_or_with_a_citation_is_no_footer():
    entry = "### 2031-08-01 — Flood\nUpdated: the pump\nThe cellar filled."
    assert changes([entry], [entry.replace("cellar", "attic")]) and changes([entry], [entry.replace("pump", "weir")])
    assert changes([HIRED, "", f"Related: {CITED}"], [HIRED])
