"""Rules that hold over random wikis and random edits of them. The seed is in each test's name."""

import random
import shutil
from dataclasses import dataclass

import pytest

from memex_harness import open_wiki
from memex_harness.cache import cache_home
from memex_harness.store.ledger import Ledger
from memex_harness.traces import Tally
from tests.repairs import LAZY, WORDINGS, EditedWiki

# Each shares few words with the source, and with the others.
FALSE = {
    "en": [
        "Smugglers hid stolen diamonds inside hollow barrels to cheat the royal customs officers",
        "Seventeen astronauts juggled marmalade beneath a smouldering volcano every Thursday",
        "Purple giraffes recited maritime tax law aboard an enormous copper submarine",
        "Exiled archdukes gambled their emerald snuffboxes at midnight tournaments of dominoes",
    ],
    "zh": [
        "走私贩把偷来的钻石藏进空心木桶以躲避皇家海关官员的检查",
        "十七位宇航员每逢周四都在冒烟的火山脚下抛接果酱罐",
        "紫色长颈鹿乘着巨型铜制潜艇背诵航运税法条文",
        "流亡贵族在午夜骨牌比赛中输光了祖传翡翠鼻烟壶",
    ],
}
# These hide the rest of the page too.
HIDING = {"open a comment above", "open a fence above"}
SLUGS = ["ferry", "bridge", "abbey"]


@dataclass
class Statement:
    words: str
    # Where the source has it. None if it is false.
    place: int | None
    text: str


class Writer:
    """Edits a wiki at random, and knows which of its statements are false."""

    def __init__(self, wiki, seed):
        self.wiki, self.w, self.random = wiki, wiki.wording, random.Random(seed)
        self.false = self.random.sample(FALSE[self.w.language], 4)
        self.places = self.random.sample([1, 2, 4, 5, 6, 8, 9, 10], 8)
        self.pages = {slug: [] for slug in SLUGS[:2]}

    def add(self):
        """A faulty one is cited plainly at first, so that the scan can prove its fault."""
        w, page = self.w, self.random.choice(list(self.pages.values()))
        if self.false and self.random.random() < 0.6:
            words = self.false.pop()
            new = Statement(words, None, w.cite(self.random.choice([words, w.quote(words)])))
        elif self.places:
            place = self.places.pop()
            new = Statement(w.words(place), place, w.cite(w.words(place), self.random.choice([place, 3])))
        else:
            return
        page.insert(self.random.randint(0, len(page)), new)

    def dodge(self):
        if false := [each for page in self.pages.values() for each in page if not each.place]:
            statement = self.random.choice(false)
            statement.text = LAZY[self.random.choice(sorted(LAZY.keys() - HIDING))](self.w, statement.words)

    def mend(self, page=None):
        page = self.random.choice(list(self.pages.values())) if page is None else page
        page[:] = [each for each in page if each.place]
        for each in page:
            each.text = self.random.choice([self.w.cite(each.words, each.place), self.w.say(each.words)])

    def shuffle(self):
        self.random.shuffle(self.random.choice(list(self.pages.values())))

    def rename(self):
        old, new = self.random.choice(list(self.pages)), next(slug for slug in SLUGS if slug not in self.pages)
        self.wiki.path(old).rename(self.wiki.path(new))
        self.pages[new] = self.pages.pop(old)

    def extend_the_source(self):
        source = self.wiki.path("chAB-002" if self.w.language == "en" else "ch002")
        number = f"[{self.w.pn(10)[:-3]}{self.random.randint(100, 999)}]"
        if self.w.cites != "pns":
            source, number = self.wiki.root / "raw/notes.md", ""
        with source.open("a", encoding="utf-8") as file:
            file.write(f"\n{number}{self.w.say(self.w.words(self.random.randint(1, 10))[:20])}\n")

    def lose_the_cache(self):
        shutil.rmtree(cache_home())

    def save(self):
        self.wiki.write_all({slug: "\n\n".join(each.text for each in page) for slug, page in self.pages.items()})


def gist_of(findings):
    return sorted((each.page, each.issue_type, each.line_no, each.content, each.detail) for each in findings)


def issues_in(results):
    return gist_of(finding for result in results for finding in result.findings if finding.rank)


@pytest.mark.parametrize("seed", range(5))
def test_every_view_agrees_and_an_issue_lasts_as_long_as_its_false_words(tmp_path, monkeypatch, seed):
    wiki = EditedWiki.worded(tmp_path / "wiki", WORDINGS[seed % len(WORDINGS)])
    writer = Writer(wiki, seed)
    for _ in range(5):
        writer.add()
    writer.save()
    wiki.tick()
    warm = open_wiki(wiki.root)
    edits = [writer.add, writer.mend, writer.shuffle, writer.rename, writer.extend_the_source, writer.lose_the_cache]
    for step in range(10):
        (edit,) = writer.random.choices([writer.dodge, *edits], [6, 2, 1, 1, 1, 1, 1])
        edit()
        writer.save()
        before_the_tick = issues_in(warm.scan())
        report = wiki.tick()
        recorded = [issue for issue in Ledger(wiki.layout).current() if issue.status == "open" and issue.rank]
        with monkeypatch.context() as cold:
            cold.setenv("XDG_CACHE_HOME", str(tmp_path / f"cold{step}"))
            scanned = list(open_wiki(wiki.root).scan())
        in_the_ledger = gist_of(issue.finding for issue in recorded)
        assert before_the_tick == issues_in(warm.scan()) == issues_in(scanned) == in_the_ledger, (step, edit)
        assert report.sentences == Tally.sum(result.tally for result in scanned), (step, edit)
        for slug, page in writer.pages.items():
            followed = " ".join(issue.words for issue in recorded if issue.page.endswith(slug)).replace("\u200b", "")
            assert [each.text for each in page if not each.place and each.words[3:12] not in followed] == [], step
    for page in writer.pages.values():
        writer.mend(page)
    writer.save()
    wiki.tick()
    assert (wiki.standing(), wiki.task_pages()) == ([], [])
