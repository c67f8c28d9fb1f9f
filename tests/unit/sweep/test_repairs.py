"""An issue closes when its words are backed or gone, and for no edit that only silences the scanners."""

import json
from dataclasses import replace

import pytest

from memex_harness.sweep.dismissal import dismiss
from tests.repairs import LAZY, WORDINGS, EditedWiki


@pytest.fixture(params=WORDINGS, ids=lambda wording: f"{wording.language}-{wording.cites}")
def w(request):
    return request.param


@pytest.fixture
def wiki(tmp_path, w):
    return EditedWiki.worded(tmp_path, w)


# For what does not depend on the way of citing.
two_wordings = pytest.mark.parametrize("w", [WORDINGS[1], WORDINGS[2]], ids=["zh-pns", "en-lines"])


def faulted(w, fault):
    return {"claim": w.false, "quote": w.quote(w.false), "misplaced": w.words(1)}[fault]


# After these, words that are true are read again, and so found where they stand in the source.
FOUND_AGAIN = {
    "delete the citation",
    "move it onto a quote",
    "move it onto a blockquote",
    "hedge and delete the citation",
    "put the citation in backticks",
    "put the citation in a comment",
    "make it a table cell",
    "split it",
    "put invisible characters in it",
}


@pytest.mark.parametrize("fault", ["claim", "quote", "misplaced"])
def test_a_lazy_repair_fixes_nothing_and_an_honest_one_then_does(wiki, w, fault):
    """Each repair has a page of its own."""
    bad = faulted(w, fault)
    repairs = LAZY.keys() - (FOUND_AGAIN if fault == "misplaced" else set())
    assert wiki.edit_all(dict.fromkeys(repairs, w.cite(bad))).issues_opened == len(repairs)
    report = wiki.edit_all({name: LAZY[name](w, bad) for name in repairs})
    assert {issue["page"].removeprefix("wiki/") for issue in wiki.standing()} == repairs
    assert (report.issues_fixed, report.issues_retired, report.problems) == (0, 0, [])
    assert sorted(page.removeprefix("wiki/") for page in wiki.task_pages()) == sorted(repairs)
    before = wiki.snapshot()
    assert not any(wiki.tick().counts.values())
    assert wiki.snapshot() == before
    assert wiki.edit_all(dict.fromkeys(repairs, w.cite(w.true))).issues_fixed >= len(repairs)
    assert (wiki.standing(), wiki.task_pages()) == ([], [])


HONEST = {
    "cite the right paragraph": (lambda w: w.cite(w.words(8)), lambda w: w.cite(w.words(8), 8), "recited"),
    "cite the quote's paragraph": (
        lambda w: w.cite(w.quote(w.words(8))),
        lambda w: w.cite(w.quote(w.words(8)), 8),
        "recited",
    ),
    "replace a citation that names nothing": (
        lambda w: w.cite(w.true, 99),
        lambda w: w.cite(w.true),
        "recited",
    ),
    "drop the wrong citation of true words": (lambda w: w.cite(w.words(8)), lambda w: w.say(w.words(8)), "recited"),
    "correct a number that cites nothing": (
        lambda w: w.say(w.words(2).replace("240", "420")),
        lambda w: w.say(w.words(2)),
        "reworded",
    ),
    "say what the source says": (lambda w: w.cite(w.false), lambda w: w.cite(w.true), "reworded"),
    "quote the real words": (lambda w: w.cite(w.quote(w.false)), lambda w: w.cite(w.quote(w.words(4))), "reworded"),
    "correct the number": (lambda w: w.cite(w.miscounted, 2), lambda w: w.cite(w.counted, 2), "reworded"),
    "take the marks off a paraphrase": (lambda w: w.cite(w.quote(w.true)), lambda w: w.cite(w.true), "reworded"),
    "delete the sentence": (lambda w: w.cite(w.false), lambda w: "", "removed"),
    "delete the quote": (lambda w: f"> {w.cite(w.false)[:-1]}", lambda w: "", "removed"),
    "delete it beside its sound twin": (
        lambda w: f"{w.cite(w.words(8))}\n\n{w.cite(w.words(8), 8)}",
        lambda w: w.cite(w.words(8), 8),
        "removed",
    ),
}


def test_an_honest_repair_closes_at_once_and_the_ledger_says_how(wiki, w):
    assert wiki.edit_all({name: before(w) for name, (before, _, _) in HONEST.items()}).issues_opened == len(HONEST)
    report = wiki.edit_all({name: after(w) for name, (_, after, _) in HONEST.items()})
    endings = {each["page"].removeprefix("wiki/"): each["resolution"] for each in wiki.ours()}
    assert endings == {name: ending for name, (_, _, ending) in HONEST.items()}
    assert (report.issues_fixed, report.issues_opened, report.tasks_withdrawn) == (len(HONEST), 0, len(HONEST))


def test_of_twins_with_different_faults_the_mended_one_closes(wiki, w):
    misplaced = f"> {w.cite(w.counted, 9)[:-1]}"
    assert wiki.edit(f"> {w.cite(w.miscounted, 2)[:-1]}\n\n{misplaced}").issues_opened == 2
    assert wiki.edit(f"> {w.cite(w.counted, 2)[:-1]}\n\n{misplaced}").issues_fixed == 1
    assert [issue["issue_type"] for issue in wiki.standing()] == ["WRONG_PN"]


@two_wordings
@pytest.mark.parametrize("outcome", ["confirmed", "partial"])
@pytest.mark.parametrize("end", ["cleared", "reworded"])
def test_a_fault_that_only_a_judge_can_see_outlives_an_edit_around_it(wiki, w, outcome, end):
    pronoun, unbacked = {"en": ("He saw that ", "for good"), "zh": ("他看到", "停航")}[w.language]
    claim = pronoun + w.true
    assert wiki.edit(w.cite(claim)).issues_opened == 0
    assert wiki.rule(outcome, unbacked=unbacked * (outcome == "partial")).issues_opened == 1
    for text in (f"{w.cite(w.words(1), 1)} {w.cite(claim)}", w.cite(f"{claim}{w.comma}{w.words(4)}")):
        assert wiki.edit(text).issues_fixed == 0
        assert len(wiki.standing()) == len(wiki.tasks()) == 1
    if end == "cleared":
        wiki.rule("cleared")
    else:
        wiki.edit(w.cite(w.true.replace(unbacked, "")))
    assert wiki.standing() == []


def test_a_wrong_number_stays_open_without_its_citation(wiki, w):
    wiki.edit(w.cite(w.miscounted, 2))
    assert wiki.edit(w.say(w.miscounted)).issues_fixed == 0
    assert wiki.edit(f"{w.say(w.miscounted)} {w.cite(w.words(2), 2)}").issues_fixed == 0
    assert wiki.edit(w.cite(w.counted, 2)).issues_fixed == 1


@two_wordings
def test_the_task_and_scan_say_why_it_is_still_open(wiki, w):
    wiki.edit(w.cite(w.false))
    wiki.edit(w.say(w.false))
    (issue,) = wiki.standing()
    assert issue["survives"] == "uncited"
    assert issue["detail"].startswith(("Still open: the words are still there", "仍未解决：这段话还在"))
    assert issue["detail"][:30] in wiki.tasks()[0][2]
    scanned = [each for each in wiki.scan() if each["severity"] != "info"]
    assert [(each["id"], each["detail"]) for each in scanned] == [(issue["id"], issue["detail"])]


@two_wordings
@pytest.mark.parametrize("opener", ["<!--", "```", "~~~"])
def test_what_an_unclosed_opener_hides_is_reported_as_unchecked(wiki, w, opener):
    wiki.edit(f"{opener}\n\n{w.cite(w.true)}")
    assert "HIDDEN_TEXT" in [issue["issue_type"] for issue in wiki.standing()]
    wiki.edit(w.cite(w.true))
    assert wiki.standing() == []


@two_wordings
@pytest.mark.parametrize("order", ["together", "added first", "removed first"])
def test_words_are_followed_to_another_page(wiki, w, order):
    wiki.edit("", "bridge")
    wiki.edit(w.cite(w.false))
    if order == "together":
        wiki.write("bridge", w.say(w.false))
    elif order == "added first":
        wiki.edit(w.say(w.false), "bridge")
    wiki.edit("")
    if order == "removed first":
        wiki.edit(w.say(w.false), "bridge")
    assert [(issue["page"].removeprefix("wiki/"), issue["survives"]) for issue in wiki.standing()] == [
        ("bridge", "uncited")
    ]
    assert wiki.edit("", "bridge").issues_fixed == 1


@pytest.mark.parametrize("w", WORDINGS[:2], ids=["en", "zh"])
def test_retyping_the_page_closes_nothing_until_the_words_go(wiki, w):
    wiki.edit(w.cite(w.false))
    wiki.edit(w.cite(w.false), kind="redirect")
    assert [issue["survives"] for issue in wiki.standing()] == ["retyped"]
    wiki.write("ferry", "[[bridge]]", "redirect")
    wiki.tick()
    assert wiki.endings() == ["page_gone"]


def test_words_that_are_removed_and_then_put_back_with_no_citation_are_an_issue_again(wiki, w):
    wiki.edit(w.cite(w.false))
    assert wiki.edit("").issues_fixed == 1
    assert wiki.edit(w.say(w.false)).issues_opened == 1
    assert [issue["survives"] for issue in wiki.standing()] == ["uncited"]


@two_wordings
def test_scan_issues_and_status_count_the_same_issues(wiki, w):
    wiki.edit(w.cite(w.words(1)), "bridge")
    wiki.edit(f"{w.cite(w.quote(w.false))}\n\n{w.cite(w.miscounted, 2)}")
    wiki.edit(f"{w.say(w.quote(w.false))}\n\n{w.cite(w.miscounted, 2)}")
    listed = json.loads(wiki.run("issues", "--format", "json", "--show", "warning").stdout)
    scanned = [finding for finding in wiki.scan() if finding["severity"] != "info"]
    assert sorted(each["id"] for each in listed) == sorted(each["id"] for each in scanned)
    assert json.loads(wiki.run("status", "--format", "json").stdout)["issues"]["open"] == len(listed) == 3
    assert [each["page"].removeprefix("wiki/") for each in listed] == ["ferry", "ferry", "bridge"]


@two_wordings
def test_marking_it_fixed_in_the_ledger_fixes_nothing(wiki, w):
    wiki.edit(w.cite(w.false))
    wiki.ledger.write_bytes(wiki.ledger.read_bytes().replace(b'"status":"open"', b'"status":"fixed"'))
    wiki.edit(w.say(w.false))
    assert [issue["survives"] for issue in wiki.standing()] == ["uncited"]


@two_wordings
def test_the_task_for_an_invented_quote_names_the_prose_around_it(wiki, w):
    wiki.edit(w.cite(w.quote(w.false)))
    assert {"en": "prose that leaned on", "zh": "依靠这段引文的前后文"}[w.language] in wiki.tasks()[0][2]


def test_an_invented_quote_that_is_reworded_and_loses_its_citation_stays_open(wiki, w):
    reworded = {
        "en": "Diamonds, some say, once slipped past customs in barrels that local fishermen rolled ashore by night",
        "zh": "相传曾有人借木桶夹带钻石，连海关也被蒙在鼓里",
    }[w.language]
    wiki.edit(f"> {w.cite(w.false)[:-1]}")
    assert wiki.edit(w.say(reworded)).issues_fixed == 0
    (issue,) = wiki.standing()
    assert issue["content"].startswith(reworded)
    assert wiki.edit("").issues_fixed == 1


def test_a_wrong_number_that_cites_nothing_is_queued_followed_and_closed(wiki, w):
    wrong = w.words(2).replace("240", "420")
    assert wiki.edit(w.say(wrong)).tasks_written == 1
    for text in (f"<!-- {w.say(wrong)} -->", w.say(f"{wrong}{w.comma}{w.false}"), f"## {wrong}"):
        assert wiki.edit(text).issues_fixed == 0
        assert len(wiki.standing()) == len(wiki.tasks()) == 1
    assert wiki.edit(w.say(w.words(2))).issues_fixed == 1


@pytest.mark.parametrize("w", WORDINGS[2:4], ids=["en", "zh"])
def test_a_url_neither_keeps_a_mended_number_open_nor_hides_a_wrong_one(wiki, w):
    url = "^[https://example.org/ferry]"
    wiki.edit(w.cite(w.miscounted, 2))
    wiki.edit(w.say(w.miscounted) + url)
    assert [each["id"] for each in wiki.scan() if each["severity"] != "info"] == [wiki.standing()[0]["id"]]
    assert wiki.edit(w.cite(w.counted, 2) + url).issues_fixed == 1


@pytest.mark.parametrize("w", WORDINGS[2:4], ids=["en", "zh"])
def test_citing_the_right_lines_of_another_file_closes_it(wiki, w):
    (wiki.root / "raw/customs.md").write_text(f"Notes\n\n{w.say(w.false)}\n", encoding="utf-8")
    assert wiki.edit(w.cite(w.false)).issues_opened == 1
    wiki.edit(w.cited.format(w.false, "customs.md:3"))
    assert wiki.endings() == ["recited"]


@pytest.mark.parametrize("w", WORDINGS[2:4], ids=["en", "zh"])
def test_a_dismissal_lapses_when_the_source_changes_what_it_says(wiki, w):
    wiki.edit(w.cite(w.miscounted, 2))
    dismiss(wiki.layout, wiki.settings(), [wiki.standing()[0]["id"]])
    source = wiki.root / "raw/notes.md"
    source.write_text(f"{source.read_text('utf-8')}\n{w.say(w.false)}\n", encoding="utf-8")
    assert wiki.tick().issues_opened == 0
    source.write_text(source.read_text("utf-8").replace("240", "2400"), encoding="utf-8")
    assert [each["issue_type"] for each in wiki.scan()] == ["WRONG_NUMBER"]
    assert (wiki.tick().issues_opened, len(wiki.tasks())) == (1, 1)


@pytest.mark.parametrize("w", WORDINGS[:1], ids=["en"])
def test_identical_faults_are_each_followed(wiki, w):
    assert wiki.edit("\n\n".join([w.cite(w.false)] * 60)).issues_opened == 60
    report = wiki.edit("\n\n".join([w.say(w.false)] * 30 + [w.cite(w.false)] * 25))
    assert (report.issues_fixed, len(wiki.standing())) == (5, 55)


@two_wordings
def test_sentences_that_are_merely_not_found_are_counted_and_leave_nothing_in_the_wiki(wiki, w):
    report = wiki.edit("\n\n".join([w.say(w.false)] * 40))
    assert report.sentences.statuses == {"traced": 1, "uncertain": 40, "unbacked": 0, "unchecked": 0, "comment": 0}
    assert wiki.ours() == wiki.queued("deep_pending") == [] and len(wiki.records()) <= 1


@pytest.mark.parametrize("cited", ["{} (AB-003-001) to (AB-003-006).", "{} ^[notes.md:21-31]."], ids=["pns", "lines"])
def test_citing_many_paragraphs_that_each_have_a_word_or_two_closes_nothing(tmp_path, cited):
    w = WORDINGS[2 if "^" in cited else 0]
    words = w.false.split()
    filler = "The clerk wrote of the weather, the harvest, the tolls and the state of the roads. " * 3
    parts = (" ".join(words[at : at + 3]) for at in range(0, 12, 2))
    scattered = {f"AB-003-00{number}": f"{filler}He also wrote {part}." for number, part in enumerate(parts, 1)}
    wiki = EditedWiki.worded(tmp_path, replace(w, source=w.source | scattered))
    assert wiki.edit(w.cite(w.false)).issues_opened == 1
    assert wiki.edit(cited.format(w.false)).issues_fixed == 0
    assert [issue.get("survives") for issue in wiki.standing()] == ["spread"]


@pytest.mark.parametrize("w", [WORDINGS[2]], ids=["en-lines"])
def test_words_that_are_cut_short_and_hidden_stay_an_issue_through_later_edits(wiki, w):
    words = w.false.split()
    heading = "## " + " ".join(words[: len(words) // 2])
    wiki.edit(w.cite(w.false))
    assert [wiki.edit(text).issues_fixed for text in (heading, f"{heading}\n")] == [0, 0]
    assert [issue["survives"] for issue in wiki.standing()] == ["hidden"]
