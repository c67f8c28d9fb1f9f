"""The corpus of an LLM wiki's sources, whose paragraphs know their lines."""

import bisect
from collections.abc import Mapping
from functools import cached_property

from memex_harness.formats.llm_wiki.references import Lines, spelt
from memex_harness.formats.llm_wiki.source_files import Source
from memex_harness.index.corpus import Corpus, Paragraph, text_of
from memex_harness.regex import regex

_PAGE = "#page="
_PLACE = regex(r"(.+?)(?:(?:[:#]L?|#page=)(\d{1,9})(?:-L?(\d{1,9}))?)?")
_MOST_LINES_OF_A_PLACE = 20


def locator(first: int, last: int, is_paged: bool) -> str:
    """What follows a file's name in a PN."""
    return f"{_PAGE}{first}" if is_paged else f":{spelt((first, last))}"


def lines_of(paragraph: Paragraph) -> Lines:
    """Of a PDF, its page twice."""
    return lines_in(paragraph.pn)


def lines_in(pn: str) -> Lines:
    first, _, last = pn[max(pn.rfind(":"), pn.rfind("=")) + 1 :].partition("-")
    return int(first), int(last or first)


def joined(paragraphs: list[Paragraph], name: str = "") -> Paragraph:
    """Consecutive paragraphs as one, of the file that a page calls `name`."""
    first = paragraphs[0]
    at = locator(lines_of(first)[0], lines_of(paragraphs[-1])[1], first.pn.rstrip("0123456789").endswith(_PAGE))
    return Paragraph((name or first.chapter) + at, text_of(paragraphs), first.chapter, first.position)


class LineCorpus(Corpus):
    """A chapter is a file, and a PN is `FILE:FIRST-LAST` or `FILE#page=N`. A long line or a page is several paragraphs.

    It is built from paragraphs whose PN is only their `locator`: the files' names would outweigh the text.
    """

    # By their names. Whoever opens the corpus sets them.
    sources: Mapping[str, Source]

    def __getitem__(self, position: int) -> Paragraph:
        chapter = self.chapter_at(position)
        return Paragraph(chapter + self._pns[position].decode(), self.text_at(position), chapter, position)

    def within(self, name: str, lines: Lines) -> range:
        """The positions of the paragraphs that these lines touch."""
        file = self.positions_of(name)
        start = bisect.bisect_left(file, lines[0], key=lambda at: self._lines_at(at)[1])
        return file[start : bisect.bisect_right(file, lines[1], lo=start, key=lambda at: self._lines_at(at)[0])]

    def on_page(self, name: str, page: int) -> range:
        """Empty unless the file is a PDF that has text on that page."""
        return self.within(name, (page, page)) if self.sources[name].is_paged else range(0)

    def place(self, run: range, best: int | None = None) -> str:
        """With the path of the file that holds the text. A long run is cut down to the part around `best`."""
        best = run.start if best is None else best
        source = self.sources[self.chapter_at(best)]
        start, end = (best, best) if source.is_paged else (run[0], run[-1])
        first, last = self._lines_at(start)
        while start < end and (last := self._lines_at(end)[1]) - first >= _MOST_LINES_OF_A_PLACE:
            start, end = (start + 1, end) if best - start > end - best else (start, end - 1)
            first, last = self._lines_at(start)
        return (source.text.slug if source.text else source.path) + locator(first, last, source.is_paged)

    def __contains__(self, pn: str) -> bool:
        return self._place(pn) is not None

    def get(self, pn: str) -> Paragraph | None:
        """Any lines of a file, as one paragraph."""
        name, lines = self._place(pn) or ("", None)
        return joined([self[at] for at in found]) if lines and (found := self.within(name, lines)) else None

    def _lines_at(self, position: int) -> Lines:
        return lines_in(self._pns[position].decode())

    def _place(self, pn: str) -> tuple[str, Lines | None] | None:
        if not (place := _PLACE.fullmatch(pn)):
            return None
        name = self._by_any_name.get(place[1]) or self._by_any_name.get(place[1].rpartition("/")[2])
        return (name, (int(place[2]), int(place[3] or place[2])) if place[2] else None) if name else None

    @cached_property
    def _by_any_name(self) -> dict[str, str]:
        """Each chapter by its name, its text's path, and its file's name. Empty for one that several files have."""
        names: dict[str, str] = {}
        for name in self.chapters:
            file_name = name.rpartition("/")[2]
            names[file_name] = "" if file_name in names else name
        paths = {text.slug: name for name in self.chapters if (text := self.sources[name].text)}
        return names | paths | {name: name for name in self.chapters}
