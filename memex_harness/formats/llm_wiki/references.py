"""What a citation names: files, each with or without lines."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

# The first and the last, counted from 1.
Lines = tuple[int, int]

# Pages also hold marks that nothing closes, or the wrong bracket does.
MARK = re.compile(
    r"\^\[(?:(?P<inner>[^\[\]\n]{1,1000})\]|(?P<unclosed>[^\[\]\s<>{}\"|]{1,300}\.\w{2,4}(?:[:#][L\d-]+)?)[>}\"]?)"
)
FOOTNOTE_LABEL = r"\[\^(?P<label>\w[\w:.-]{0,80})\]"
FOOTNOTE = re.compile(rf"^ {{0,3}}{FOOTNOTE_LABEL}:[ \t]*(?P<note>.*(?:\n(?: {{2,}}|\t)\S.*)*)", re.MULTILINE)
LINK = re.compile(
    r"\[(?<![!\[^]\[)(?:(?P<words>[^\[\]\n]{0,300}+)\]"
    r"\((?:<(?P<bracketed>[^<>\n]{1,500})> *|(?P<target>(?:[^()\n\"]{1,500}+|\([^()\n]{0,80}\)){1,9}+))"
    r"(?:\"[^\"\n]*\")?\)"
    r"|\[(?P<linked>[^\[\]|\n]{1,300}?)(?:\\?\|[^\[\]\n]{1,300})?\]\])"
)
REMARK = re.compile(r"[(\[（【](?i:sources?|来源|出处) ?[:：] ?(?P<named>[^()\[\]（）【】\n]{1,500})[)\]）】](?!\()")
URL = re.compile(r"(?i:[a-z][a-z+.-]{1,20}://|www\.|doi:|mailto:)")

_RANGE = r"(?i:L|lines? ?|第 ?)?(?P<first>\d{1,9})(?: ?[-–—~～至] ?L?(?P<last>\d{1,9}))?(?: ?行)?"
_ONLY_LINES = re.compile(_RANGE)
_LINES_AFTER_NAME = re.compile(rf"(?:[:：] ?|#(?=L\d)|[ (（]+(?=(?i:L\d|lines? |第.*行))){_RANGE}(?=$|[ )）])")
# `:START-END`, `:7-`, and the like.
_UNREADABLE_LINES = re.compile(r"(?::|#(?=L[A-Z]+-L))[-\dA-Z?]*$")
_PART = re.compile(r"[^,;，；、]+")
# What parts names as a comma does: a label before one, and a space or "and" between two.
_LIKE_A_COMMA = re.compile(
    r"(?i)^ *(?:sources?|来源|出处) ?[:：](?! ?L?\d+(?:-|$))"
    r"|(?P<kept>\.(?:md|txt|pdf)(?:[:#][L\d-]+)?)"
    r"(?: (?:and|&|[和与及]) | |[和与及])(?=\w[\w./-]{0,200}\.(?:md|txt|pdf)\b)"
)
_ENDING = re.compile(r"\.[A-Za-z][A-Za-z\d]{0,7}(?=$|[\s:：#(（\"”])")
_NAME_END = re.compile(r"[:：#(（§]| (?=[-—–\"“\[]|pp?\. ?\d|L?\d|lines? |第)")
_LISTING_KEYS = ("sources", "source_files", "source_file", "source", "来源")
_MOST_COMMAS_IN_A_NAME = 3


@dataclass(frozen=True, slots=True)
class Reference:
    name: str
    # None for the whole file. A heading, a page or a timestamp is no line.
    ranges: tuple[Lines, ...] = ()
    # Where the name starts and ends in the citation, and where its lines end.
    start: int = 0
    name_end: int = 0
    end: int = 0
    has_unreadable_lines: bool = False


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
    at = 0
    while at < len(parts):
        start, end = parts[at]
        if found and (lines := _ONLY_LINES.fullmatch(written, start, end)) and _continues(found[-1], written, lines):
            found[-1] = replace(found[-1], ranges=(*found[-1].ranges, _lines_of(lines)), end=end)
        elif named := _named(written, parts[at : at + _MOST_COMMAS_IN_A_NAME + 1], is_source):
            found.append(named[0])
            at += named[1]
        at += 1
    return found


def _continues(reference: Reference, written: str, lines: re.Match[str]) -> bool:
    """A bare number is a line only after other lines: in `tea.pdf, p. 4, 7` it is a page."""
    is_next = not written[reference.end : lines.start()].strip(",;，；、 ")
    return is_next and bool(reference.ranges or not lines[0][0].isdigit())


def _named(
    written: str, parts: list[tuple[int, int]], is_source: Callable[[str], bool]
) -> tuple[Reference, int] | None:
    """The reference that starts in the first part, and how many further parts its name takes."""
    start, first_end = parts[0]
    if URL.match(written, start):
        url = written[start:first_end].split()[0]
        return Reference(url, (), start, start + len(url), first_end), 0
    for more, (_, end) in enumerate(parts):
        for name_end in _name_ends(written, start, end):
            if is_source(written[start:name_end]):
                return _reference(written, start, name_end, end), more
        if _ENDING.search(written, start, end):
            break
    ending = _ENDING.search(written, start + 1, first_end)
    # After a sentence that merely ends in something like `Node.js`, nothing is missing.
    is_prose = ending and written.count(" ", start, ending.end()) > 1 and not re.match(r"\.(md|txt|pdf)", ending[0])
    return (_reference(written, start, ending.end(), first_end), 0) if ending and not is_prose else None


def _name_ends(written: str, start: int, end: int) -> Iterator[int]:
    endings = [ending.end() for ending in _ENDING.finditer(written, start, end)]
    yield from endings[:4]
    if not endings:
        yield end
        yield from [stop.start() for stop in _NAME_END.finditer(written, start + 1, end)][:4]


def _reference(written: str, start: int, name_end: int, end: int) -> Reference:
    name = written[start:name_end].rstrip()
    if lines := _LINES_AFTER_NAME.match(written, name_end, end):
        return Reference(name, (_lines_of(lines),), start, name_end, end)
    is_unreadable = _UNREADABLE_LINES.match(written, name_end, end) is not None
    return Reference(name, (), start, name_end, end if is_unreadable else name_end, is_unreadable)


def _lines_of(found: re.Match[str]) -> Lines:
    return int(found["first"]), int(found["last"] or found["first"])


def listed_sources(fields: dict[str, object]) -> list[str]:
    """The names under a page's `sources:`, which an export moves into `x-llmwiki`."""
    exported = fields.get("x-llmwiki")
    listed = next(filter(None, map(fields.get, _LISTING_KEYS)), None)
    listed = listed or (exported.get("sources") if isinstance(exported, dict) else None)
    return [name for entry in (listed if isinstance(listed, list) else [listed]) if (name := _entry_name(entry))]


def _entry_name(entry: object) -> str:
    # YAML reads an unquoted `[[tea]]` as lists.
    while isinstance(entry, list) and len(entry) == 1:
        entry = entry[0]
    if isinstance(entry, dict):
        entry = next((entry[key] for key in ("file", "path", "source", "url") if key in entry), None)
    if not isinstance(entry, str):
        return ""
    link = LINK.fullmatch(entry.strip())
    return target_of(link) if link else entry.strip()


def target_of(link: re.Match[str]) -> str:
    return (link["bracketed"] or link["target"] or link["linked"]).strip()
