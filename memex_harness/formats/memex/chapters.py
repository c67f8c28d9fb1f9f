"""The source text: numbered paragraphs, from chapters or from `pn-source.json`."""

import re
from collections.abc import Iterator
from pathlib import Path

import orjson

from memex_harness.errors import HarnessError, cause_of
from memex_harness.formats.frontmatter import split_frontmatter
from memex_harness.formats.markup import plain_text
from memex_harness.formats.memex.pn import ANY_PN
from memex_harness.regex import regex
from memex_harness.text.encoding import decode
from memex_harness.text.normalise import shorten

# Chapters are most of a wiki's bytes and have little markup, so they are cut by line, not parsed.
_BLOCK_MARKS = regex(r"^:::.*|^>+ ?", re.MULTILINE)
# This and `_boundary` open with a line break, which is found several times quicker than `^`.
_HEADING = regex(r"\n#{1,6}[ \t]+(.*)")


def _boundary(pn_pattern: str | None) -> re.Pattern[str]:
    pn = pn_pattern or ANY_PN
    return re.compile(
        rf"""\n[ \t\u3000>]*+(?:\[(?P<own>{pn})\]|:::.*?\bpn=["']?(?P<block>{pn})\b.*|#{{1,6}}[ \t]+"""
        rf"(?:\[(?P<heading>{pn})\]|.*))"
    )


def paragraphs_in(text: str, pn_pattern: str | None = None) -> Iterator[tuple[str, str]]:
    """Each PN of a chapter, with its text without markup."""
    pn, start, text = None, 0, "\n" + text[split_frontmatter(text)[1] :]
    for boundary in _boundary(pn_pattern).finditer(text):
        if pn:
            yield pn, _plain(text[start : boundary.start()])
        pn, start = boundary["own"] or boundary["block"] or boundary["heading"], boundary.end()
    if pn:
        yield pn, _plain(text[start:])


def headings_in(text: str) -> list[str]:
    return [_plain(heading) for heading in _HEADING.findall(f"\n{text}")]


def read_pn_source(path: Path) -> dict[str, str]:
    try:
        source = orjson.loads(decode(path.read_bytes()))
    except (OSError, ValueError) as error:
        raise HarnessError(f"{path}: {cause_of(error)}") from None
    entries = source.items() if isinstance(source, dict) else ()
    odd = next(({pn: text} for pn, text in entries if not (isinstance(text, str) and re.fullmatch(ANY_PN, pn))), None)
    if odd or not entries:
        found = shorten(orjson.dumps(odd or source).decode(), 120)
        raise HarnessError(f'{path}: expected {{"PN": "text", …}} but found {found}')
    return {pn: _plain(text) for pn, text in entries}


def _plain(text: str) -> str:
    return plain_text(_BLOCK_MARKS.sub("", text) if ">" in text or ":::" in text else text).strip()
