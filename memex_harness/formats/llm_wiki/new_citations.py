"""Writes new citations in an LLM wiki page, in the style that the wiki has."""

import itertools
import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from urllib.parse import quote

from memex_harness.findings import Edit
from memex_harness.formats.claims import NewCitation
from memex_harness.formats.llm_wiki.citations import FileCitation, PageCitations
from memex_harness.formats.llm_wiki.coverage import targets_of
from memex_harness.formats.llm_wiki.references import Lines
from memex_harness.formats.llm_wiki.rewriting import Rewriter
from memex_harness.formats.llm_wiki.source_files import Source
from memex_harness.formats.llm_wiki.source_text import LineCorpus, lines_of

# A style is one of these, or a citation with `{}` for its file and lines.
_FOOTNOTE, _LINK, _MARK = "footnote", "link", "^[{}]"
# Lines that are closer than this make one range.
_GAP, _MOST_RANGES, _MOST_LINES = 3, 4, 20


def style_of(citation: FileCitation) -> str:
    """Empty for one that could not name lines."""
    written = citation.written
    if citation.form == "remark" and (label := re.match(r"[^:：]*[:：] ?", written)):
        return f"{label[0]}{{}}{written[-1]}"
    if citation.form == "link":
        is_to_a_file = written.endswith(")") and not citation.targets[0].meaning.is_summary
        return "[{}]()" if written.endswith("]()") else _LINK * is_to_a_file
    return {"mark": _MARK, "footnote": _FOOTNOTE}.get(citation.form, "")


@dataclass(frozen=True)
class CitationWriter:
    slug: str
    page: PageCitations
    rewriter: Rewriter
    corpus: LineCorpus

    def edits(self, new: Sequence[NewCitation], style: str) -> list[Edit]:
        text, edits, notes = self.page.text, list[Edit](), dict[str, str]()
        labels = (label for number in itertools.count(1) if (label := f"[^{number}]") not in text)
        for each in new:
            places = self._places(each.runs)
            if each.citations:
                edits += self._added_lines(each, places)
            elif places and (named := self._named(*next(iter(places.items())), style)):
                if style == _FOOTNOTE:
                    named = notes.setdefault(named, notes.get(named) or next(labels))
                gap = " " * (style != _FOOTNOTE and text[each.offset - 1].isascii())
                edits.append(Edit(each.offset, each.offset, gap + named, certain=True))
        definitions = "".join(f"{label}: {named}\n" for named, label in notes.items())
        gap = "\n" * (2 - (len(text) - len(text.rstrip("\n"))))
        return edits + [Edit(len(text), len(text), gap + definitions, certain=True)] * bool(notes)

    def _places(self, runs: list[range]) -> dict[Source, list[Lines]]:
        """Empty if any of them has no lines that a page can cite, or they are too many."""
        places: dict[Source, list[Lines]] = {}
        for run in sorted(runs, key=lambda run: run.start):
            first, last = lines_of(self.corpus[run[0]])[0], lines_of(self.corpus[run[-1]])[1]
            source = self.corpus.sources[self.corpus[run[0]].chapter]
            if last - first >= (1 if source.is_paged else _MOST_LINES) or not (
                source.has_cited_lines or source.is_paged
            ):
                return {}
            ranges = places.setdefault(source, [])
            is_near = ranges and first - ranges[-1][1] <= (0 if source.is_paged else _GAP)
            ranges += [(ranges[-1][0], max(last, ranges.pop()[1])) if is_near else (first, last)]
        return places if all(len(each) <= _MOST_RANGES for each in places.values()) else {}

    def _added_lines(self, new: NewCitation, places: dict[Source, list[Lines]]) -> Iterator[Edit]:
        """To marks and remarks that name just the files which hold the words."""
        targets = targets_of(*new.citations)
        is_written_here = all(
            isinstance(each, FileCitation) and each.form in ("mark", "remark") for each in new.citations
        )
        if not is_written_here or {target.readable for target in targets} != places.keys():
            return
        for target in targets:
            source, after = target.readable, self.page.text[target.span[1]]
            is_bare = after in "],;，；、)）】" and target.reference.end == target.reference.name_end
            if source and source.has_cited_lines and is_bare and not target.meaning.is_summary:
                yield self.rewriter.with_lines(target, places[source], certain=True)

    def _named(self, source: Source, ranges: list[Lines], style: str) -> str:
        """The citation, or a footnote's text. Empty if the file's name cannot be written in one."""
        (first, last), path = ranges[0], source.text.slug if source.text else source.path
        if not set(path).isdisjoint("[]()|\n"):
            return ""
        if style == _LINK:
            lines = f"page={first}" if source.is_paged else f"L{first}" + f"-L{last}" * (first != last)
            target = posixpath.relpath(path, posixpath.dirname(self.slug) or ".")
            escaped = re.sub(r"[\s#?%]", lambda mark: quote(mark[0]), target)
            return f"([{posixpath.basename(path)}]({escaped}#{lines}))"
        # The page's own name for the file, if that is a file's.
        known = (*targets_of(*self.page.all), *self.page.listed)
        own = (each.reference.name for each in known if each.readable == source and not each.meaning.is_misspelt)
        name = next((name for name in own if f"/{source.path}".endswith(f"/{name}")), source.name)
        named = (posixpath.basename(name) if self.rewriter.needs_both_ends else name) + self.rewriter.locator(
            source, ranges[0]
        )
        return named if style == _FOOTNOTE else (style or _MARK).replace("{}", named)
