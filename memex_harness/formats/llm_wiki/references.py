"""What a citation names: files, each with or without lines or pages."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from memex_harness import languages
from memex_harness.regex import regex
from memex_harness.text.sentences import Span

# The first and the last, counted from 1.
Lines = tuple[int, int]

_LABEL = languages.pattern("sources.LABEL")
_LINK_WITHIN = r"\[\[[^\[\]\n]{1,300}\]\]|\[[^\[\]\n]{0,300}\]\([^()\n]{0,500}\)"
# Pages also hold marks that nothing closes, or the wrong bracket does.
MARK = regex(
    rf"\^\[(?:(?P<doubled>\[(?!\[))?(?P<inner>(?:[^\[\]\n]{{1,1000}}+|{_LINK_WITHIN}){{1,9}}+)\](?(doubled)\])"
    r"|(?P<unclosed>[^\[\]\s<>{}\"|]{1,300}\.\w{2,4}(?:[:#][L\d-]+)?)[>}\"]?)"
)
FOOTNOTE_LABEL = regex(r"\[\^(?P<label>\w[\w:./-]{0,80})\]")
FOOTNOTE = regex(
    rf"^ {{0,3}}{FOOTNOTE_LABEL.pattern}:[ \t]*(?P<note>.*(?:\n(?:[ \t]*\n)?(?: {{2,}}+|\t++)\S.*)*)", re.MULTILINE
)
LINK = regex(
    r"\[(?<![!\[^]\[)(?:(?P<words>[^\[\]\n]{0,300}+)\]"
    r"\((?:<(?P<bracketed>[^<>\n]{1,500})> *|(?P<target>(?:[^()\n\"]{1,500}+|\([^()\n]{0,80}\)){1,9}+))"
    r"(?:\"[^\"\n]*\"|'[^'\n]*')?\)"
    r"|\[(?P<linked>[^\[\]|\n]{1,300}?)(?:\\?\|[^\[\]\n]{1,300})?\]\])"
)
REMARK = regex(
    rf"[(\[（【]{_LABEL} ?[:：] ?(?P<named>(?:[^()\[\]（）【】\n]{{1,500}}+|{_LINK_WITHIN}){{1,19}}+)[)\]）】](?!\()"
)
URL = regex(r"(?i:(?!repo:)[a-z][a-z+.-]{1,20}://|www\.|doi:|mailto:)")

RANGE = regex(rf"(\d{{1,9}}+)(?:( ?(?:[-–—~～]|{languages.pattern('citing.UNTIL')}) ?L?)(\d{{1,9}}+))?")
# A further number is not the start of the next file's name, as it is in `a.md:7, 2031-notes.md`.
_NUMBERS = rf"{RANGE.pattern}(?: ?[,;，；、] ?L?{RANGE.pattern}(?![-_.]\w| ?[A-Za-z]))*"
_LINES, _PAGES = (languages.pattern(f"citing.{name}").replace("NUMBERS", _NUMBERS) for name in ("LINES", "PAGES"))
_LOCATOR = regex(
    rf"(?:(?:\?[\w=&]+)?(?:[:：] ?{_NUMBERS}|[ ,:#(，：（`]*+(?:{_LINES}(?:[,，、] ?{_LINES})*|(?P<pages>{_PAGES}))))"
    r"(?:(?<!\d)|(?![-:_A-Za-z\d]|\.\w))"
)
_ONLY_LINES = regex(rf":?{_NUMBERS}|{_LINES}")
# `:START-END`, `:7-`, and the like.
_UNREADABLE_LINES = regex(r"(?::|#(?=L[A-Z]+-L))[-\dA-Z?]*$")
_PART = regex(r"[^,;，；、]+")
# What parts names as a comma does: a label before one, and a space or "and" between two.
_LIKE_A_COMMA = regex(
    rf"(?i)^ *{_LABEL} ?[:：](?! ?L?\d+(?:-|$))|(?P<kept>\.(?:md|txt|pdf)(?:[:#][L\d-]+)?)"
    rf"(?: {languages.pattern('citing.AND')} | |(?![a-z]){languages.pattern('citing.AND')})"
    r"(?=\w[\w./-]{0,200}\.(?:md|txt|pdf)\b)"
)
_ENDING = regex(rf"\.[A-Za-z][A-Za-z\d]{{0,7}}+(?=$|[\s:：#(（\"”?`]|{_LINES}|{_PAGES})")
_NAME_END = regex(r"[:：#(（§]| (?=[-—–\"“\[\d]|" + f"{_LINES}|{_PAGES})")
_LISTING_KEY = regex(rf"{_LABEL}|source_files?")
_MOST_COMMAS_IN_A_NAME = 3


@dataclass(frozen=True, slots=True)
class Reference:
    name: str
    # Of lines. Empty for the whole file: a heading or a timestamp narrows nothing.
    ranges: tuple[Lines, ...] = ()
    # Where the name starts and ends in the citation, and where its locator ends.
    start: int = 0
    name_end: int = 0
    end: int = 0
    has_unreadable_lines: bool = False
    pages: tuple[Lines, ...] = ()
    # Where the numbers of its lines or pages are written.
    numbers: Span | None = None

    def located(self, written: str, at: int, stop: int) -> "Reference":
        """With the lines or pages that are written at this offset, if any are."""
        if not (locator := _LOCATOR.match(written, at, stop)):
            return self
        return self._with_numbers(locator, "pages" if locator["pages"] else "ranges")

    def _with_numbers(self, locator: re.Match[str], unit: str) -> "Reference":
        start = locator.start() + len(re.sub(r"[#:].*", "", locator[0])) * locator[0].startswith("?")
        found = list(RANGE.finditer(locator.string, start, locator.end()))
        ranges = tuple((int(each[1]), int(each[3] or each[1])) for each in found)
        placed = replace(self, end=locator.end(), numbers=(found[0].start(), found[-1].end()))
        return replace(placed, pages=ranges) if unit == "pages" else replace(placed, ranges=ranges)


def lines_alone(written: str) -> Reference | None:
    """For a citation that gives lines and no file."""
    found = _ONLY_LINES.fullmatch(written)
    return Reference("")._with_numbers(found, "ranges") if found else None


def spelt(lines: Lines) -> str:
    return f"{lines[0]}-{lines[1]}"


def looks_like_a_file(name: str) -> bool:
    return bool(URL.match(name)) or any(ending.end() == len(name) for ending in _ENDING.finditer(name, 1))


def references_in(written: str, is_source: Callable[[str], bool]) -> list[Reference]:
    """Words that name no file are the writer's remark, and are passed over."""
    parted = _LIKE_A_COMMA.sub(lambda found: (found["kept"] or "").ljust(len(found[0]), ","), written)
    parts = [
        (part.end() - len(part[0].lstrip()), part.start() + len(part[0].rstrip())) for part in _PART.finditer(parted)
    ]
    parts = [(start, end) for start, end in parts if start < end]
    found: list[Reference] = []
    for at, (start, _) in enumerate(parts):
        is_taken = found and start < found[-1].end
        if not is_taken and (named := _named(written, parts[at : at + _MOST_COMMAS_IN_A_NAME + 1], is_source)):
            found.append(named)
    return found


def _named(written: str, parts: list[Span], is_source: Callable[[str], bool]) -> Reference | None:
    """The reference that starts in the first part. A name with commas in it takes further parts."""
    start, first_end = parts[0]
    if URL.match(written, start):
        url = written[start:first_end].split()[0]
        return Reference(url, (), start, start + len(url), first_end)
    # The colon of `repo://` is not the one before lines.
    skipped = start + len("repo://") * written.startswith("repo://", start)
    for _, end in parts:
        for name_end in _name_ends(written, skipped, end):
            if is_source(written[start:name_end]):
                return _reference(written, start, name_end, end)
        if _ENDING.search(written, start, end):
            break
    ending = _ENDING.search(written, start + 1, first_end)
    # After a sentence that merely ends in something like `Node.js`, nothing is missing.
    is_prose = ending and written.count(" ", start, ending.end()) > 1 and not re.match(r"\.(md|txt|pdf)", ending[0])
    return _reference(written, start, ending.end(), first_end) if ending and not is_prose else None


def _name_ends(written: str, start: int, end: int) -> Iterator[int]:
    endings = [ending.end() for ending in _ENDING.finditer(written, start, end)]
    yield from endings[:4]
    if not endings:
        yield end
        yield from [stop.start() for stop in _NAME_END.finditer(written, start + 1, end)][:4]


def _reference(written: str, start: int, name_end: int, end: int) -> Reference:
    whole = Reference(written[start:name_end].rstrip(), (), start, name_end, name_end)
    located = whole.located(written, name_end, len(written))
    is_unreadable = not located.numbers and _UNREADABLE_LINES.match(written, name_end, end)
    return replace(whole, end=end, has_unreadable_lines=True) if is_unreadable else located


def listed_sources(fields: dict[str, object]) -> list[str]:
    """The names under a page's `sources:`, which an export moves into `x-llmwiki`."""
    exported = fields.get("x-llmwiki")
    listed = next((value for key, value in fields.items() if value and _LISTING_KEY.fullmatch(key)), None)
    listed = listed or (exported.get("sources") if isinstance(exported, dict) else None)
    return [name for entry in (listed if isinstance(listed, list) else [listed]) if (name := _entry_name(entry))]


def keyed_sources(fields: dict[str, object]) -> dict[str, str]:
    """The names of the header's sources that have an `id`, which a footnote may have for its label."""
    entries = (entry for value in fields.values() if isinstance(value, list) for entry in value)
    named = ((entry.get("id"), _entry_name(entry)) for entry in entries if isinstance(entry, dict))
    return {key.lower(): name for key, name in named if isinstance(key, str) and name}


def _entry_name(entry: object) -> str:
    # YAML reads an unquoted `[[tea]]` as lists.
    while isinstance(entry, list) and len(entry) == 1:
        entry = entry[0]
    if isinstance(entry, dict):
        entry = next((entry[key] for key in ("file", "path", "resource", "source", "url") if key in entry), None)
    if not isinstance(entry, str):
        return ""
    link = LINK.fullmatch(entry.strip())
    return target_of(link) if link else entry.strip()


def target_of(link: re.Match[str]) -> str:
    target = (link["bracketed"] or link["target"] or link["linked"]).strip()
    # The pattern takes a title in single quotes for a part of the target, since names have apostrophes too.
    return re.sub(r" +'[^']*'$", "", target) if target.endswith("'") else target
