"""Finds the citations in a block, well formed or not."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from memex_harness import languages
from memex_harness.formats.claims import Citation, Malformation
from memex_harness.formats.markdown import Block
from memex_harness.formats.memex.pn import PnScheme, is_placeholder, is_unmistakable
from memex_harness.languages import Language
from memex_harness.regex import regex
from memex_harness.text.sentences import Span

_PARAPHRASE = languages.characters("citing.PARAPHRASE")
_NARROW = str.maketrans(
    {chr(code + 0xFEE0): chr(code) for code in range(0x21, 0x7F) if chr(code).isalnum() or chr(code) in "-?/~"}
    | dict.fromkeys("‑‐", "-")
)
_WIDE = regex(f"[{''.join(map(chr, _NARROW))}]")
_HYPHEN = regex("[-－‑‐]")
_NUMBERED = regex(r"-[0-9]")
_BRACKETED = regex(r"[（(\[【〔]([^（）()\[\]【】〔〕]{1,400})[）)\]】〕]")
_RANGE_WORD = rf"(?:[-—–―~〜]{{1,2}}|{languages.pattern('citing.UNTIL')}|\.\.)"
_RANGE = regex(rf"\s*{_RANGE_WORD}\s*")
_SEPARATOR = regex(rf"\s*(?:[,，、;；/+]|,?\s*{languages.pattern('citing.AND')})?\s*")
_SHORTENED = regex(rf"(\s*(?:{_RANGE_WORD}|[,，、/])\s*)([0-9]{{2,4}})(?=\s*(?:$|[,，、/;；~]))")
_LINK_OPENING = regex(r"\[\[(?:[^\[\]|\n]*\|)?$")
_REST_OF_LINE = regex(r"[ \t]*[^\s.。]")
# Words beside a PN that only point at its paragraph, and what sets other words apart from it as a remark.
_POINTER = regex(rf"(?:\W|{languages.pattern('sources.SEE')}|{languages.pattern('citing.POINTER')}|\b[a-z]\d+)*")
_PAUSES = languages.characters("punctuation.PAUSES")
_OPEN_BRACKET = regex(r"[（(][^（）()\n]*$")


def bracketed(pn: str, language: Language) -> str:
    return str(languages.known(language, "citing.BRACKETS").format(pn))


def find_citation_groups(block: Block, source: str, scheme: PnScheme, language: Language) -> list[list[Citation]]:
    """Citations that stand side by side back one claim together."""
    groups: list[list[Citation]] = []
    if not (scheme.pattern or _HYPHEN.search(block.text)):
        return groups
    for citation in _Finder(block, source, scheme, language).citations():
        between = block.text[groups[-1][-1].end : citation.start] if groups else None
        if between is not None and citation.pns and _RANGE.fullmatch(between):
            groups[-1].append(replace(citation, range_ends=citation.range_ends | {citation.pns[0]}))
        elif between is not None and _SEPARATOR.fullmatch(between):
            groups[-1].append(citation)
        else:
            groups.append([citation])
    return groups


@dataclass(frozen=True, slots=True)
class _Number:
    pn: str
    start: int
    end: int


class _Finder:
    def __init__(self, block: Block, source: str, scheme: PnScheme, language: Language) -> None:
        self.block, self.source, self.scheme, self.language = block, source, scheme, language
        self.text = block.text.translate(_NARROW) if _WIDE.search(block.text) else block.text

    def citations(self) -> Iterator[Citation]:
        done = 0
        for brackets in _BRACKETED.finditer(self.text):
            yield from self._bare(done, brackets.start())
            done = brackets.end()
            if citation := self._within(brackets):
                yield citation
        yield from self._bare(done, len(self.text))

    def _numbers(self, start: int, end: int) -> list[_Number]:
        numbers = []
        while written := self.scheme.candidates.search(self.text, start, end):
            start = written.end()
            if pn := self.scheme.resolve(written[0]):
                numbers.append(_Number(pn, *written.span()))
                prefix, _, last = pn.rpartition("-")
                while (short := _SHORTENED.match(self.text, start, end)) and len(short[2]) == len(last):
                    numbers.append(_Number(f"{prefix}-{short[2]}", *short.span(2)))
                    start = short.end()
        return numbers

    def _bare(self, start: int, end: int) -> Iterator[Citation]:
        if not self.scheme.pattern and not _NUMBERED.search(self.text, start, end):
            return
        for written in self.scheme.candidates.finditer(self.text, start, end):
            before, after = self.text[: written.start()][-3:], self.text[written.end() :][:3]
            fills_cell = self.block.kind == "row" and before.strip()[-1:] in "|" and after.strip()[:1] in "|"
            in_address = before.endswith(("/", "=", "#", "_", "-")) and not self._follows_number(written.start())
            known = self.scheme.exists(written[0])
            if is_unmistakable(written[0]):
                cites = (known and not in_address) or (fills_cell and self.scheme.resolve(written[0]) == written[0])
            else:
                cites = known and (fills_cell or written[0].count("-") > 1)
            if cites and not is_placeholder(written[0]):
                shown, span = self._as_linked(_Number(written[0], *written.span()))
                # In brackets of its own, a PN that the sentence goes on from would leave a hole in it.
                is_last = not after.strip()[:1].isalnum() and not self._is_in_brackets(written.start())
                corrected = bracketed(shown, self.language) if is_last else None
                yield Citation(*written.span(), span, written[0], (written[0],), fault="brackets", corrected=corrected)

    def _is_in_brackets(self, at: int) -> bool:
        return _OPEN_BRACKET.search(self.text, max(0, at - 200), at) is not None

    def _follows_number(self, at: int) -> bool:
        return self.text[max(0, at - 2) : at - 1].isdigit()

    def _within(self, brackets: re.Match[str]) -> Citation | None:
        start, end = brackets.span(1)
        written = self.block.text[start - 1 : end + 1]
        # Nearly all are one known PN, written as it should be.
        is_plain = written == bracketed(brackets[1], self.language) and self.scheme.candidates.fullmatch(brackets[1])
        if is_plain and self.scheme.exists(brackets[1]):
            return Citation(start - 1, end + 1, self.block.span(start - 1, end + 1), written, (brackets[1],))
        numbers = self._numbers(start, end)
        if not numbers or self._is_anchor(brackets):
            return None
        edges = [start, *(edge for number in numbers for edge in (number.start, number.end)), end]
        gaps = [self.block.text[left:right] for left, right in zip(edges[::2], edges[1::2], strict=True)]
        paraphrase = gaps[-1].strip() == _PARAPHRASE
        joins = [gap for gap in gaps[1:-1] if not (_RANGE.fullmatch(gap) or _SEPARATOR.fullmatch(gap))]
        extra = " ".join([gaps[0], *joins, "" if paraphrase else gaps[-1]]).strip(" \n,，、;；:：")
        if extra and not any(self._is_surely_pn(number) for number in numbers):
            return None
        ends = frozenset(number.pn for number, gap in zip(numbers[1:], gaps[1:], strict=False) if _RANGE.fullmatch(gap))
        pns = tuple(number.pn for number in numbers if not is_placeholder(number.pn))
        faults: dict[Malformation, object] = {
            "placeholder": len(pns) < len(numbers),
            "range": ends,
            "merged": len(numbers) > 1,
            "extra": extra,
            "brackets": written[0] + written[-1] != bracketed("", self.language),
            "spelling": written[1:-1] != numbers[0].pn + _PARAPHRASE * paraphrase,
        }
        fault = next((name for name, present in faults.items() if present), None)
        span = self.block.span(*brackets.span())
        corrected = None
        if fault not in {None, "placeholder"} and not joins:
            corrected = self._corrected(numbers, ends, (start, end), paraphrase)
        if self._is_in_brackets(start - 1):
            # Of two pairs of brackets one is enough. With words between them, only a person can sort it out.
            is_doubled = self.text[start - 2] in "(（" and self.text[end + 1 : end + 2] in (")", "）")
            span, corrected = (self.block.span(start - 2, end + 2), corrected) if is_doubled else (span, None)
        return Citation(
            *brackets.span(), span, written, pns, ends, paraphrase or _PARAPHRASE in extra, fault, corrected
        )

    def _is_anchor(self, brackets: re.Match[str]) -> bool:
        """A `[PN]` that opens a line and is no paragraph of the source numbers that line, and cites nothing."""
        if brackets[0][0] != "[" or self.block.quotation is not None or self.scheme.exists(brackets[1]):
            return False
        start, end = self.block.span(*brackets.span())
        opens_line = self.source[start - 1 : start] in ("", "\n")
        return opens_line and bool(
            self.scheme.candidates.fullmatch(brackets[1]) and _REST_OF_LINE.match(self.source, end)
        )

    def _is_surely_pn(self, number: _Number) -> bool:
        """Among other words, as `100-200` is in `(100-200 times)`, the look of a PN is not enough."""
        stands_apart = not self.text[number.end].isalpha() and not self.text[number.start - 1].isalpha()
        has_three_parts = number.pn.count("-") > 1
        return is_unmistakable(number.pn) or (self.scheme.exists(number.pn) and (has_three_parts or stands_apart))

    def _corrected(self, numbers: list[_Number], ends: frozenset[str], inside: Span, paraphrase: bool) -> str | None:
        """A remark keeps its place, in brackets of its own. None if the PN is a part of what the words say."""
        gap, until = (languages.known(self.language, f"citing.{name}") for name in ("GAP", "RANGE_JOINT"))
        corrected = ""
        for number in numbers:
            corrected += until if number.pn in ends and corrected else gap * bool(corrected)
            corrected += bracketed(self._as_linked(number)[0] + _PARAPHRASE * paraphrase, self.language)
        first, last = self.block.span(inside[0] - 1, inside[1] + 1)
        before = self.source[first + 1 : self._as_linked(numbers[0])[1][0]].strip()
        after = "" if paraphrase else self.source[self._as_linked(numbers[-1])[1][1] : last - 1].strip()
        if not _POINTER.fullmatch(before):
            if before[-1] not in _PAUSES:
                return None
            corrected = bracketed(before[:-1], self.language) + gap + corrected
        if not _POINTER.fullmatch(after):
            if after[0] not in _PAUSES:
                return None
            corrected += gap + bracketed(after[1:].lstrip(), self.language)
        return corrected

    def _as_linked(self, number: _Number) -> tuple[str, Span]:
        """The PN, within its link if it has one. `[[PN]]` links to no page, so it is only the wrong brackets."""
        start, end = self.block.span(number.start, number.end)
        opening = _LINK_OPENING.search(self.source, max(0, start - 300), start)
        if opening and self.source.startswith("]]", end):
            return f"{opening[0]}{number.pn}]]" if "|" in opening[0] else number.pn, (opening.start(), end + 2)
        return number.pn, (start, end)
