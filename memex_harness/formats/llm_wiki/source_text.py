"""A source file as paragraphs that know their lines, and the corpus of all of them."""

import bisect
import html
import re
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from memex_harness.formats.frontmatter import split_frontmatter
from memex_harness.formats.llm_wiki.references import Lines, spelt
from memex_harness.index.corpus import Corpus, Paragraph, text_of
from memex_harness.index.postings import Ids, PostingLists
from memex_harness.text.language import HAN, has_han

FENCE = re.compile(r"[ \t>]*(?:[-*+] +|\d+\. +)?(`{3,}(?=[^`]*$)|~{3,})")

_PROSE_FILE = re.compile(r"\.(?:md|markdown|mdx|txt|text|rst|org|adoc|html?|tex|pdf|docx?)$|/[^./]*$", re.IGNORECASE)
_OPENS_BLOCK = re.compile(r"[ \t>]*(?:#{1,6} +|[-*+•] +(?:\[[ xX]\] )?|\d{1,3}[.)] +|\| *)")
_LINK = re.compile(r"(!?)\[([^\[\]]{0,300})\]\((?:[^()]|\([^()]*\))*+\)|\[\[(?:[^\[\]|]{1,300}\|)?([^\[\]]{1,300})\]\]")
_MARKUP = re.compile(
    r"\*\*|`|\u200b|\\(?=[^\w\s])|\\(?=_)|(?<![\w*])\*(?=\w)|(?<=[\w.])\*(?![\w*])"
    r"|</?(?:p|br|b|i|em|strong|a|span|div|t[rdh]|li|[uo]l|h\d|su[bp]|code|img)\b[^<>]*>"
)
_ENDS_SENTENCE = re.compile(r"[.!?:。！？：；|][\"'”’」)）*]*$")
_WORD = re.compile(r"[^\W_]")
_SCRIPTS = {
    "Han": re.compile(f"[{HAN}]"),
    "other": re.compile("[\u0370-\u1dff\u3040-\u30ff\uac00-\ud7af]"),
}
_PLACE = re.compile(r"(.+?)(?:[:#]L?(\d{1,9})(?:-L?(\d{1,9}))?)?")
# Lines that one paragraph may join, and how long a line must be to have been wrapped.
_MOST_WRAPPED, _SHORTEST_WRAPPED = 6, 50


def paragraphs_of(name: str, text: str) -> Iterator[Paragraph]:
    """One for each line that says something, but a sentence that was wrapped keeps its lines together."""
    is_prose = _PROSE_FILE.search(f"/{name}") is not None
    skipped = text.count("\n", 0, split_frontmatter(text)[1]) if is_prose else 0
    words, first, last, runs_on, fence = "", 0, 0, False, ""
    for number, line in enumerate(text.split("\n")[skipped:], skipped + 1):
        fenced = FENCE.match(line) if is_prose and ("```" in line or "~~~" in line) else None
        if fenced and fenced[1].startswith(fence):
            fence = "" if fence else fenced[1]
            continue
        is_code = bool(fence) or not is_prose
        opening = None if is_code else _OPENS_BLOCK.match(line)
        plain = line.strip() if is_code else _plain(line[opening.end() :] if opening else line.lstrip(" \t>"))
        if not _WORD.search(plain):
            continue
        if runs_on and number == last + 1 and not opening and number - first < _MOST_WRAPPED:
            words += plain if has_han(words[-1] + plain[0]) else f" {plain}"
        else:
            if words:
                yield Paragraph(f"{name}:{spelt((first, last))}", words, name)
            words, first = plain, number
        last = number
        is_long = len(line.encode()) >= _SHORTEST_WRAPPED
        runs_on = is_long and not is_code and not line.startswith("#") and not _ENDS_SENTENCE.search(line.rstrip()[-8:])
    if words:
        yield Paragraph(f"{name}:{spelt((first, last))}", words, name)


def _plain(line: str) -> str:
    if "]" in line:
        line = _LINK.sub(lambda link: "" if link[1] else link[2] or link[3] or "", line)
    return html.unescape(_MARKUP.sub("", line)).strip().strip("| ")


def script_of(text: str) -> str:
    """Technical writing in any script is full of Latin names, so a tenth of the letters decides."""
    if text.isascii():
        return "Latin"
    counts = {name: len(letters.findall(text)) for name, letters in _SCRIPTS.items()}
    commonest = max(counts, key=counts.__getitem__)
    return commonest if 10 * counts[commonest] > len(_WORD.findall(text)) else "Latin"


def lines_of(paragraph: Paragraph) -> Lines:
    first, _, last = paragraph.pn.rpartition(":")[2].partition("-")
    return int(first), int(last)


def joined(paragraphs: list[Paragraph], name: str = "") -> Paragraph:
    """Consecutive paragraphs as one, of the file that a page calls `name`."""
    first, lines = paragraphs[0], (lines_of(paragraphs[0])[0], lines_of(paragraphs[-1])[1])
    return Paragraph(f"{name or first.chapter}:{spelt(lines)}", text_of(paragraphs), first.chapter, first.position)


class LineCorpus(Corpus):
    """A chapter is a file, and a PN is `FILE:FIRST-LAST`."""

    def file(self, name: str) -> range:
        """The positions of its paragraphs."""
        return self._files.get(name, range(0))

    def within(self, name: str, lines: Lines) -> range:
        """The positions of the paragraphs that these lines touch."""
        file = self.file(name)
        start = bisect.bisect_left(file, lines[0], key=lambda at: lines_of(self[at])[1])
        return file[start : bisect.bisect_right(file, lines[1], lo=start, key=lambda at: lines_of(self[at])[0])]

    def holders_in(self, lists: PostingLists, files: list[range]) -> tuple[list[int], Ids]:
        """Each time that a paragraph of the files holds one of the terms: which term, and which paragraph."""
        # Searching a view of the memory spares numpy's cost for each call.
        postings = self._index.postings.data
        rows: list[int] = []
        holders: list[int] = []
        for row, (start, count) in enumerate(zip(lists.starts.tolist(), lists.counts.tolist(), strict=True)):
            for file in files if count else ():
                first = bisect.bisect_left(postings, file.start, start, start + count)
                end = bisect.bisect_left(postings, file.stop, first, min(start + count, first + len(file)))
                rows += [row] * (end - first)
                holders += postings[first:end]
        return rows, np.array(holders, np.uint32)

    def script(self, name: str) -> str:
        """That of a sample of the file."""
        if name not in self._scripts:
            file = self.file(name)
            self._scripts[name] = script_of(" ".join(self[at].text[:200] for at in file[:: 1 + len(file) // 50]))
        return self._scripts[name]

    def __contains__(self, pn: str) -> bool:
        return self._place(pn) is not None

    def get(self, pn: str) -> Paragraph | None:
        """Any lines of a file, as one paragraph."""
        name, lines = self._place(pn) or ("", None)
        return joined([self[at] for at in found]) if lines and (found := self.within(name, lines)) else None

    def _place(self, pn: str) -> tuple[str, Lines | None] | None:
        if not (place := _PLACE.fullmatch(pn)):
            return None
        name = place[1] if place[1] in self._files else self._by_file_name.get(place[1].rpartition("/")[2])
        return (name, (int(place[2]), int(place[3] or place[2])) if place[2] else None) if name else None

    @cached_property
    def _scripts(self) -> dict[str, str]:
        return {}

    @cached_property
    def _files(self) -> dict[str, range]:
        return dict(zip(self.chapters, map(range, self._chapter_starts, self._chapter_starts[1:]), strict=True))

    @cached_property
    def _by_file_name(self) -> dict[str, str]:
        """Empty for a name that several files have."""
        names: dict[str, str] = {}
        for name in self.chapters:
            file_name = name.rpartition("/")[2]
            names[file_name] = "" if file_name in names else name
        return names
