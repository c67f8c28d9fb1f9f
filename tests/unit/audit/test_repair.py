import re
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memex_harness.audit.repair import improve, repair
from memex_harness.audit.rescan import Rescan
from memex_harness.audit.revision import Revision
from memex_harness.findings import Edit, Finding
from memex_harness.output.diff import hunks, unified_diff

STORED = st.builds(
    lambda bom, pieces: bom + "".join(pieces),
    st.sampled_from(["", "\ufeff"]),
    st.lists(st.sampled_from(["a", "渡", "😀", "\n", "\r\n", "\u2028", "\x0c", "-- ", "++ ", "\\"]), max_size=30),
)


@given(STORED, st.data())
def test_edits_to_the_stored_text_are_the_same_edits_to_the_scanned_text(stored, data):
    revision = Revision.of(stored)
    edges = sorted(data.draw(st.sets(st.integers(0, len(revision.text)), max_size=6)))
    news = st.sampled_from(["", "新", "x\ny"])
    edits = [Edit(start, end, data.draw(news), True) for start, end in zip(edges[::2], edges[1::2], strict=False)]
    expected = revision.text
    for edit in reversed(edits):
        expected = expected[: edit.start] + edit.new + expected[edit.end :]

    edited = revision.edited(edits)

    assert edited.text == expected
    assert edited.stored.startswith("\ufeff") == stored.startswith("\ufeff")
    assert len(edited.origins) == expected.count("\n") + 1


def test_each_line_keeps_its_own_ending_and_its_first_number():
    revision = Revision.of("\ufeffone\r\ntwo\rthree\nfour")
    assert revision.edited([Edit(4, 7, "2", True), Edit(14, 18, "4", True)]).stored == "\ufeffone\r\n2\rthree\n4"
    split = revision.edited([Edit(1, 2, "\n", True), Edit(7, 8, " ", True)])
    assert (split.stored, split.origins) == ("\ufeffo\r\ne\r\ntwo three\nfour", (1, 1, 2, 4))


@pytest.mark.parametrize("tool", [["git", "apply"], ["patch", "-p1"]])
@settings(max_examples=40)
@given(old=STORED.filter(bool), new=STORED.filter(bool))
def test_a_diff_turns_one_text_into_the_other(tmp_path_factory, tool, old, new):
    page = tmp_path_factory.mktemp("diff") / "page.md"
    page.write_bytes(old.encode())
    if diff := "".join(unified_diff("page.md", list(hunks(old, new)))):
        subprocess.run(tool, input=diff.encode(), cwd=page.parent, check=True, capture_output=True)
    assert page.read_bytes() == new.encode()


def scanner(*rules):
    """Each rule is a pattern at fault, its kind, its repair or None, and whether that is certain."""

    def scan(text):
        return [
            Finding(
                page="page",
                issue_type=kind,
                severity="warning",
                line_no=text.count("\n", 0, found.start()) + 1,
                content=found[0],
                detail="",
                edit=None if new is None else Edit(*found.span(), new, certain),
            )
            for pattern, kind, new, certain in rules
            for found in re.finditer(pattern, text)
        ]

    return Rescan(scan, scan)


def test_overlapping_and_uncovered_repairs_follow_in_later_rounds():
    scan = scanner(("ab", "FORMAT_ERROR", "Ab", True), ("bc", "FORMAT_ERROR", "bD", True), ("D", "WRONG_PN", "E", True))
    repaired = repair("abc\n", scan)
    assert (repaired.revision.stored, len(repaired.repairs), repaired.findings) == ("AbE\n", 3, [])


def test_a_repair_that_opens_an_issue_is_left_out_and_the_others_stay():
    scan = scanner(("a", "WRONG_PN", "b", True), ("xb", "NOT_IN_CORPUS", None, False))
    assert repair("a\nxa\na\n", scan).revision.stored == "b\nxa\nb\n"


def test_a_citation_that_would_prove_wrong_once_readable_is_left_for_the_butler():
    scan = scanner(("a", "FORMAT_ERROR", "b", True), ("b", "WRONG_PN", None, False))
    assert repair("a\n", scan).revision.stored == "a\n"


def test_each_repair_tells_how_its_line_will_read():
    scan = scanner(("a", "WRONG_PN", "AAA", True), ("b", "NEAR_MATCH", "B", False))
    repairs = repair("x\r\n1a2a3\r\nb\r\n", scan, lambda *_: True).repairs
    assert [(each.certain, each.before, each.new, each.after) for each in repairs] == [
        (True, "1", "AAA", "2AAA3"),
        (True, "1AAA2", "AAA", "3"),
        (False, "", "B", ""),
    ]


@pytest.mark.parametrize(
    "rules",
    [
        [("a", "FORMAT_ERROR", "aa", True)],
        [("a", "WRONG_PN", "b", True), ("b", "WRONG_PN", "a", True)],
        [("a", "WRONG_PN", "a", True)],
    ],
)
def test_a_repair_that_never_closes_its_issue_is_left_out(rules):
    assert repair("a\n", scanner(*rules)).revision.stored == "a\n"


def test_likely_repairs_are_made_on_request_and_never_cost_a_certain_one():
    scan = scanner(("a", "WRONG_PN", "A", True), ("b", "NEAR_MATCH", "B", False), ("AB", "WRONG_NUMBER", None, False))
    assert repair("ab\nb\n", scan).revision.stored == "Ab\nb\n"
    assert repair("ab\nb\n", scan, lambda *_: True).revision.stored == "Ab\nB\n"


def test_an_edit_that_no_finding_asks_for_is_kept_unless_it_opens_an_issue():
    scan = scanner(("xa!", "NOT_IN_CORPUS", None, False))

    def edits_for(spared):
        return [Edit(at, at, "!", False) for at, line in [(1, 1), (3, 1), (6, 2)] if line not in spared]

    improved = improve(repair("a a\r\nxa\r\n", scan), scan, edits_for)
    assert (improved.revision.stored, len(improved.repairs), improved.findings) == ("a! a!\r\nxa\r\n", 2, [])
