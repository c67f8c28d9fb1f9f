"""Which file a PN belongs to, where that is in doubt: two chapters use it, or a page has PNs and is no chapter."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from memex_harness import cache
from memex_harness.errors import HarnessError, Problem
from memex_harness.formats.catalog import Catalog, PageFile
from memex_harness.formats.memex.chapters import paragraphs_in
from memex_harness.formats.memex.pn import ANY_PN
from memex_harness.layout import Layout
from memex_harness.regex import regex
from memex_harness.store.cached import Cache

_OPENS_WITH_BRACKET = regex(r"\n[ \t\u3000]*+\[(?!\[)")
# The first line of each block that is no heading, rule or fence.
_PARAGRAPH_START = regex(r"(?:\A|^(?:#.*|[ \t]*)\n)(?=[ \t\u3000]*+(?!#|---|:::|<!--)\S)", re.MULTILINE)


def own_pns(body: str, pn_pattern: str | None) -> list[str]:
    """The PNs that open its paragraphs, if half of them open so, or the first and another. Else they are citations."""
    if not _OPENS_WITH_BRACKET.search(f"\n{body}"):
        return []
    marked = re.compile(rf"^[ \t\u3000]*+\[(?P<pn>{pn_pattern or ANY_PN})\](?![(:])[ \t\u3000]*+\S", re.MULTILINE)
    if not (pns := [mark["pn"] for mark in marked.finditer(body)]):
        return []
    is_plain = [not marked.match(body, start.end()) for start in _PARAGRAPH_START.finditer(body)]
    return pns if len(pns) >= sum(is_plain) or (len(pns) > 1 and not is_plain[0]) else []


def cites_as_an_article(body: str, pns: list[str], pn_pattern: str | None) -> bool:
    """A source has a few spans of years in brackets; an article has a citation to most paragraphs."""
    return 2 * len(re.findall(rf"[(（](?:{pn_pattern or ANY_PN})[)）]", body)) >= len(pns)


@dataclass(frozen=True)
class Numbering:
    catalog: Catalog = field(default_factory=Catalog)
    # The PNs that two chapters give different text, each with those chapters' files.
    clashes: Mapping[str, list[str]] = field(default_factory=dict)

    def problems(self) -> Iterator[Problem]:
        pns_by_files: dict[tuple[str, ...], list[str]] = defaultdict(list)
        for pn, files in self.clashes.items():
            pns_by_files[tuple(files)].append(pn)
        for (first, *others), pns in pns_by_files.items():
            more = f" (and {len(pns) - 1:,} more)" if len(pns) > 1 else ""
            cause = f"has {pns[0]}{more} with other text than {' and '.join(others)}; renumber or remove one of them"
            yield Problem(first, cause)

    def notes(self) -> Iterator[Problem]:
        for file in (file for file in self.catalog.sources.values() if file.repeated_pns):
            first, *others = file.repeated_pns.split()
            more = f" (and {len(others):,} more)" * bool(others)
            cause = f"uses {first}{more} twice, so a citation may mean either place and settles no issue; renumber one"
            yield Problem(file.location, cause)

    def refuse_doubtful(self, present: Iterable[str], absent: Iterable[str] = ()) -> None:
        """Raises `HarnessError` if nobody can say what one of these PNs stands for, or that it does not exist."""
        for pn in present:
            if files := self.clashes.get(pn):
                raise HarnessError(f"not checked while {pn} has different text in {' and '.join(files)}")
        for pn in absent:
            if self.catalog.unread:
                raise HarnessError(
                    f"not checked: it cites a PN that may be in {self.catalog.unread[0]}, which is unread"
                )
            for file in self.catalog.numbered:
                if file.first_pn <= pn <= file.last_pn:
                    raise HarnessError(f"not checked: it cites a PN of {file.location}, which lacks `type: chapter`")


def find_clashes(catalog: Catalog, layout: Layout) -> dict[str, list[str]]:
    """A PN that one chapter uses twice is only noted: real sources have such, and it stands for both places."""
    if not (suspects := _overlapping(catalog.sources.values())):
        return {}
    key = cache.digest(layout.pn_pattern or "", *(f"{file.location} {file.text_digest}" for file in suspects))
    clashes: Cache[dict[str, list[str]]] = Cache(layout, "clashes")
    return clashes.get_or_make(key, lambda: _clashes_among(suspects, layout.pn_pattern))


def _clashes_among(chapters: list[PageFile], pn_pattern: str | None) -> dict[str, list[str]]:
    texts: dict[str, dict[str, str]] = defaultdict(dict)
    for file in chapters:
        for pn, text in paragraphs_in(file.chapter_text(), pn_pattern):
            texts[pn][file.location] = cache.digest(texts[pn].get(file.location, ""), *text.split())
    return {pn: sorted(by_file) for pn, by_file in sorted(texts.items()) if len(set(by_file.values())) > 1}


def _overlapping(chapters: Iterable[PageFile]) -> list[PageFile]:
    """Those that may share a PN. Most wikis have none, and then no chapter is read."""
    found: dict[PageFile, None] = {}
    furthest = None
    for file in sorted(chapters, key=lambda file: file.first_pn):
        if furthest and file.first_pn <= furthest.last_pn:
            found |= dict.fromkeys((furthest, file))
        if not furthest or file.last_pn > furthest.last_pn:
            furthest = file
    return list(found)
