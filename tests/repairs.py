"""Wikis in each language and way of citing, and the edits that only dodge an issue."""

import re
from dataclasses import dataclass, replace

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


class EditedWiki(TickedWiki):
    @classmethod
    def worded(cls, root, wording):
        wiki = cls(root)
        wiki.wording = wording
        if wording.cites == "pns":
            TickedWiki.create(root, wording.language, wording.source)
        else:
            (root / "raw").mkdir(parents=True)
            (root / "raw/notes.md").write_text("\n\n".join(wording.source.values()) + "\n", encoding="utf-8")
        return wiki

    def path(self, slug):
        return super().path(slug) if self.wording.cites == "pns" else self.root / f"wiki/{slug}.md"

    def settings(self, scan=None, **sweep):
        return super().settings({"rule": "support"}, page_grace_seconds=0, **sweep)

    def edit(self, text, slug="ferry", kind="concept"):
        """Writes the text below a sound claim, and ticks."""
        return self.edit_all({slug: text}, kind)

    def edit_all(self, pages, kind="concept"):
        self.write_all(pages, kind)
        return self.tick()

    def write_all(self, pages, kind="concept"):
        w = self.wording
        for slug, below in pages.items():
            text = f"{w.cite(w.words(7), 7)}\n\n{below}"
            places = sorted(set(re.findall(r"\[\^(\d+)", text)))
            self.write(slug, text + "".join(f"\n\n[^{place}]: {w.lines(int(place))}" for place in places), kind)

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
