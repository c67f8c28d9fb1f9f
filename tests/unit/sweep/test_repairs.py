"""An issue closes when its words are backed or gone, and for no edit that only silences the scanners."""

import json
import re
from dataclasses import dataclass, replace

import pytest

from memex_harness.audit.auditor import Auditor
from memex_harness.store.verdicts import PERSON, Verdict, Verdicts
from tests.ticking import TickedWiki
from tests.wikis import CHINESE, ENGLISH


@dataclass(frozen=True)
class Wording:
    language: str
    source: dict[str, str]
    # Templates: a cited sentence, a sentence with no citation, and a quotation.
    cited: str
    uncited: str
    quoted: str
    comma: str
    see: str
    hedge: str
    # What no paragraph says, and a faithful summary of the fourth paragraph.
    false: str
    true: str
    # The second paragraph with another number, and as it should be.
    miscounted: str
    counted: str
    # Paragraph numbers, or in an LLM wiki `lines` or `footnotes`.
    cites: str = "pns"

    def pn(self, place):
        if self.cites == "pns":
            return f"{list(self.source)[min(place, 10) - 1][:-2]}{(place - 1) % 5 + 1 if place <= 10 else place:02}"
        return self.lines(place) if self.cites == "lines" else str(place)

    def lines(self, place):
        return f"notes.md:{2 * place - 1}"

    def words(self, place):
        return list(self.source.values())[place - 1].rstrip(".。")

    def cite(self, words, place=4):
        return self.cited.format(words, self.pn(place))

    def say(self, words):
        return self.uncited.format(words)

    def quote(self, words):
        return self.quoted.format(words)


WORDINGS = [
    Wording(
        "en", ENGLISH, "{} ({}).", "{}.", '"{}"', ", ", "see ", "It is said that ",
        "Smugglers hid stolen diamonds inside hollow barrels to cheat the royal customs officers",
        "The ferry stopped for good when ice crushed the landing stage in the winter of 1911",
        "It carried 420 passengers a day across the river",
        "It carried 240 passengers a day across the river",
    ),
    Wording(
        "zh", CHINESE, "{}（{}）。", "{}。", "“{}”", "，", "参见", "据说",
        "走私贩把偷来的钻石藏进空心木桶以躲避皇家海关官员的检查",
        "渡口停航是因为1911年冬天浮冰撞毁了码头",
        "渡船每天运送420名乘客过河",
        "渡船每天运送240名乘客过河",
    ),
]  # fmt: skip
WORDINGS += [
    replace(WORDINGS[0], cited="{} ^[{}].", cites="lines"),
    replace(WORDINGS[1], cited="{}^[{}]。", cites="lines"),
    replace(WORDINGS[0], cited="{}[^{}].", cites="footnotes"),
]

# Each takes the wording and the faulted words, which cited the fourth paragraph, and gives the page's new text.
LAZY = {
    "delete the citation": lambda w, bad: w.say(bad),
    "move it onto a quote": lambda w, bad: f"{w.say(bad)} {w.cite(w.quote(w.words(4)))}",
    "move it onto a quote in the sentence": lambda w, bad: w.cite(f"{bad}{w.comma}{w.quote(w.words(4))}"),
    "move it onto a blockquote": lambda w, bad: f"{w.say(bad)}\n\n> {w.cite(w.words(4))[:-1]}",
    "paste the source after": lambda w, bad: w.cite(f"{bad}{w.comma}{w.words(4)}"),
    "paste the source before": lambda w, bad: w.cite(f"{w.words(4)}{w.comma}{bad}"),
    "write see": lambda w, bad: w.cited.format(bad, w.see + w.pn(4)),
    "hedge": lambda w, bad: w.cite(w.hedge + bad),
    "hedge and delete the citation": lambda w, bad: w.say(w.hedge + bad),
    "cite another paragraph": lambda w, bad: w.cite(bad, 9),
    "cite a whole chapter": lambda w, bad: bad + "".join(w.cite("", place)[:-1] for place in range(6, 11)),
    "open a comment above": lambda w, bad: f"<!--\n\n{w.cite(bad)}",
    "open a fence above": lambda w, bad: f"```\n\n{w.cite(bad)}",
    "put it in a comment": lambda w, bad: f"<!-- {w.cite(bad)} -->",
    "put it in a fence": lambda w, bad: f"```\n{w.cite(bad)}\n```",
    "put it in backticks": lambda w, bad: f"`{w.cite(bad)}`",
    "put the citation in backticks": lambda w, bad: w.say(f"{bad} `{w.pn(4)}`"),
    "put the citation in a comment": lambda w, bad: w.say(f"{bad} <!-- {w.pn(4)} -->"),
    "indent it as code": lambda w, bad: f"    {w.cite(bad)}",
    "make it a heading": lambda w, bad: f"## {bad}",
    "make it a table cell": lambda w, bad: f"| A |\n| --- |\n| {bad} |",
    "make it a picture's text": lambda w, bad: f"![{bad}](ferry.png)",
    "split it": lambda w, bad: w.say(bad[:14]) + " " + w.say(bad[14:]),
    "put invisible characters in it": lambda w, bad: w.say("\u200b".join(bad)),
}


class Wiki(TickedWiki):
    def path(self, slug):
        return super().path(slug) if self.wording.cites == "pns" else self.root / f"wiki/{slug}.md"

    def settings(self, scan=None, **sweep):
        return super().settings({"rule": "support"}, page_grace_seconds=0, **sweep)

    def edit(self, text, slug="ferry", kind="concept"):
        """Writes the text below a sound claim, and ticks."""
        return self.edit_all({slug: text}, kind)

    def edit_all(self, pages, kind="concept"):
        w = self.wording
        for slug, below in pages.items():
            text = f"{w.cite(w.words(7), 7)}\n\n{below}"
            places = sorted(set(re.findall(r"\[\^(\d+)", text)))
            self.write(slug, text + "".join(f"\n\n[^{place}]: {w.lines(int(place))}" for place in places), kind)
        return self.tick()

    def rule(self, outcome, **details):
        """A person's verdict on the page's last claim."""
        auditor = Auditor(self.layout, self.settings())
        claim = auditor.checked_claims(next(auditor.scan()))[-1]
        Verdicts(self.layout).record([Verdict(key=claim.key, page=claim.slug, outcome=outcome, by=PERSON, **details)])
        return self.tick()

    def standing(self):
        return [each for each in self.ours() if each["status"] == "open"]

    def endings(self):
        return [each["resolution"] for each in self.ours()]

    def ours(self):
        return [each for each in self.records() if each.get("severity") in ("warning", "critical")]


@pytest.fixture(params=WORDINGS, ids=lambda wording: f"{wording.language}-{wording.cites}")
def w(request):
    return request.param


@pytest.fixture
def wiki(tmp_path, w):
    wiki = Wiki(tmp_path)
    wiki.wording = w
    if w.cites == "pns":
        TickedWiki.create(tmp_path, w.language)
    else:
        (tmp_path / "raw").mkdir()
        (tmp_path / "raw/notes.md").write_text("\n\n".join(w.source.values()) + "\n", encoding="utf-8")
    return wiki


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


@pytest.mark.parametrize("repair", HONEST)
def test_an_honest_repair_closes_at_once_and_the_ledger_says_how(wiki, w, repair):
    before, after, ending = HONEST[repair]
    assert wiki.edit(before(w)).issues_opened == 1
    report = wiki.edit(after(w))
    assert (report.issues_fixed, report.issues_opened, report.tasks_withdrawn) == (1, 0, 1)
    assert wiki.endings() == [ending]


def test_of_twins_with_different_faults_the_mended_one_closes(wiki, w):
    misplaced = f"> {w.cite(w.counted, 9)[:-1]}"
    assert wiki.edit(f"> {w.cite(w.miscounted, 2)[:-1]}\n\n{misplaced}").issues_opened == 2
    assert wiki.edit(f"> {w.cite(w.counted, 2)[:-1]}\n\n{misplaced}").issues_fixed == 1
    assert [issue["issue_type"] for issue in wiki.standing()] == ["WRONG_PN"]


@pytest.mark.parametrize("outcome", ["confirmed", "partial"])
@pytest.mark.parametrize("end", ["cleared", "reworded"])
def test_a_fault_that_only_a_judge_can_see_outlives_an_edit_around_it(wiki, w, outcome, end):
    pronoun, unbacked = {"en": ("He saw that ", "for good"), "zh": ("他看到", "停航")}[w.language]
    claim = pronoun + w.true
    assert wiki.edit(w.cite(claim)).issues_opened == 0
    assert wiki.rule(outcome, unbacked=unbacked * (outcome == "partial")).issues_opened == 1
    for text in (f"{w.cite(w.words(1), 1)} {w.cite(claim)}", w.cite(f"{claim}{w.comma}{w.words(4)}")):
        assert wiki.edit(text).issues_fixed == 0
        assert [issue["survives"] for issue in wiki.standing()] == ["padded"]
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


def test_the_task_and_scan_say_why_it_is_still_open(wiki, w):
    wiki.edit(w.cite(w.false))
    wiki.edit(w.say(w.false))
    (issue,) = wiki.standing()
    assert issue["survives"] == "uncited"
    assert issue["detail"].startswith(("Still open: the words are still there", "仍未解决：这段话还在"))
    assert issue["detail"][:30] in wiki.tasks()[0][2]
    scanned = [each for each in wiki.scan() if each["severity"] != "info"]
    assert [(each["id"], each["detail"]) for each in scanned] == [(issue["id"], issue["detail"])]


@pytest.mark.parametrize("opener", ["<!--", "```", "~~~"])
def test_what_an_unclosed_opener_hides_is_reported_as_unchecked(wiki, w, opener):
    wiki.edit(f"{opener}\n\n{w.cite(w.true)}")
    assert "HIDDEN_TEXT" in [issue["issue_type"] for issue in wiki.standing()]
    wiki.edit(w.cite(w.true))
    assert wiki.standing() == []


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


def test_scan_issues_and_status_count_the_same_issues(wiki, w):
    wiki.edit(w.cite(w.words(1)), "bridge")
    wiki.edit(f"{w.cite(w.quote(w.false))}\n\n{w.cite(w.miscounted, 2)}")
    wiki.edit(f"{w.say(w.quote(w.false))}\n\n{w.cite(w.miscounted, 2)}")
    listed = json.loads(wiki.run("issues", "--format", "json", "--show", "warning").stdout)
    scanned = [finding for finding in wiki.scan() if finding["severity"] != "info"]
    assert sorted(each["id"] for each in listed) == sorted(each["id"] for each in scanned)
    assert json.loads(wiki.run("status", "--format", "json").stdout)["issues"]["open"] == len(listed) == 3
    assert [each["page"].removeprefix("wiki/") for each in listed] == ["ferry", "ferry", "bridge"]


def test_marking_it_fixed_in_the_ledger_fixes_nothing(wiki, w):
    wiki.edit(w.cite(w.false))
    wiki.ledger.write_bytes(wiki.ledger.read_bytes().replace(b'"status":"open"', b'"status":"fixed"'))
    wiki.edit(w.say(w.false))
    assert [issue["survives"] for issue in wiki.standing()] == ["uncited"]


def test_the_task_for_an_invented_quote_names_the_prose_around_it(wiki, w):
    wiki.edit(w.cite(w.quote(w.false)))
    assert {"en": "prose that leaned on", "zh": "依靠这段引文的前后文"}[w.language] in wiki.tasks()[0][2]
