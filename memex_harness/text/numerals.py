"""Reads numbers, however they are spelt: `1,500`, `fifteen hundred`, `1.5e3`, or in Chinese."""

import functools
import itertools
import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from memex_harness.languages import characters, pattern, table
from memex_harness.regex import regex

SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻"
_DIGITS, _SCALES, _SHORT_SCALES = (table(f"numerals.{name}") for name in ("DIGITS", "SCALES", "SHORT_SCALES"))
_POINT, _ORDINAL_BEFORE = characters("numerals.DECIMAL_POINT"), characters("numerals.ORDINAL_BEFORE")

_DECIMAL = r"\d++(?:\.\d++)?+"
# Formulas taken from a PDF have a space between any two characters.
_POWER = rf"(?:1 ?0|2)(?: ?\^ ?(?:\{{ ?(?:- ?)?\d(?: ?\d)? ?\}}|-?\d\d?)|[{SUPERSCRIPTS}]{{1,3}})(?!\d)"
_FIGURE = "|".join(
    (
        r"(?:\d ){1,6}\.(?: \d)+(?![\d.,])",
        rf"(?:{_DECIMAL} ?(?:[x×*·]|\\times|\\cdot) ?)?{_POWER}",
        rf"(?<![a-z]){_DECIMAL}e(?:[+-]\d\d?(?!\d)|\d\d?(?![a-z\d]))",
        r"0x[\da-f]++",
        # Thousands set off by points, which only a decimal comma or a group of zeros tells from an address.
        r"[1-9]\d{0,2}(?:\.\d{3})++(?:,\d\d?(?!\d)|(?<=\.000)(?!\.?\d))",
        r"\d{1,3}(?:(?:,\d\d){0,4},\d{3}(?!\d)|['_]\d{3}(?!\d)|, 000(?!\d)| \d{3}(?![\d,.]\d?))++(?:\.\d+)?",
        # A decimal comma, but not that of a list such as [3,4].
        r"(?<![,(\[{])\d++,\d\d?(?!,?\d|\])",
        r"\d++(?:\.\d++)*+[½¼¾]?|(?<![\w.)\]])\.\d++(?!\.\d)|[½¼¾]",
    )
)
# Nothing is tried at a character that no number starts with, nor at an English word that opens like none.
_OPENINGS = "|".join(sorted({word[:3] for word in _DIGITS | _SCALES if word.isascii()}))
_STARTS = "".join(sorted({word[0] for word in _DIGITS | _SCALES}))
_NUMERAL = regex(
    rf"(?=[\d.½¼¾{_STARTS}])(?:(?<![a-z])(?={_OPENINGS})|(?![a-z]))"
    + pattern("numerals.NUMERAL").replace("FIGURE", f"(?:{_FIGURE})"),
    re.ASCII,
)
_WORD = regex(rf"{_FIGURE}|{'|'.join(sorted(_DIGITS | _SCALES, key=len, reverse=True))}", re.ASCII)
_SUFFIX = regex(rf"({pattern('numerals.ORDINAL_AFTER')})|({'|'.join(_SHORT_SCALES)})(?![a-z\d])", re.ASCII)
_ORDINAL_WORD = regex(r"(?:th|first|second|third)$")
_MISWRITTEN, _MEANT = regex(pattern("numerals.MISWRITTEN")), str.maketrans(table("numerals.MEANT"))
# A Latin letter stands for a figure only beside another.
_MAY_BE_MISWRITTEN = regex(rf"[{''.join(table('numerals.MEANT'))}](?:(?=\d)|(?<=\d.)|(?<![\0-\x7f]))")
# In characters. Anything longer is a serial number, and past 300 digits no float holds it.
_LONGEST, _LONGEST_FIGURE = 120, 24


class Numeral(NamedTuple):
    start: int
    end: int
    # More than one where the spelling allows it: 23.415, 12m, or a Chinese "thirty or forty".
    values: tuple[float, ...]
    ordinal: bool = False
    # The scale that it ends with, which the number before it in a range may share.
    scale: int = 1


def numerals(folded: str) -> Iterator[Numeral]:
    """The numbers of a folded text, in order."""
    for found in _NUMERAL.finditer(with_figures_mended(folded)):
        written, (start, end) = found[0], found.span()
        if len(written) > _LONGEST or not (read := _read(written)):
            continue
        values, scale, ordinal = read
        ordinal = ordinal or folded.endswith(_ORDINAL_BEFORE, 0, start)
        if written[-1].isdigit() and (suffix := _SUFFIX.match(folded, end)):
            ordinal, end = ordinal or bool(suffix[1]), suffix.end()
            if sizes := _SHORT_SCALES.get(suffix[2]):
                # `$12m` is millions; `12m` may as well be metres.
                is_money = start and unicodedata.category(folded[start - 1]) == "Sc"
                scaled, scale = tuple(round(values[0] * size, 9) for size in sizes), sizes[0]
                values = scaled[:1] if is_money else (*scaled, values[0])
        yield Numeral(start, end, values, ordinal, scale)


def with_figures_mended(text: str) -> str:
    """Every character keeps its offset."""
    if not _MAY_BE_MISWRITTEN.search(text):
        return text
    return _MISWRITTEN.sub(lambda found: found[0].translate(_MEANT), text)


@functools.lru_cache(maxsize=4096)
def _read(written: str) -> tuple[tuple[float, ...], int, bool] | None:
    """Its values, the scale that it ends with, and whether it is an ordinal word."""
    words = [written] if written.isdigit() or written in _DIGITS else _WORD.findall(written)
    if not words or max(map(len, words)) > _LONGEST_FIGURE:
        return None
    return _values(written, words), _SCALES.get(words[-1], 1), _ORDINAL_WORD.search(written) is not None


def _values(written: str, words: list[str]) -> tuple[float, ...]:
    if len(words) == 1:
        return _figure_values(words[0]) if words[0] not in _DIGITS and words[0] not in _SCALES else (_sum(words),)
    if _POINT in written:
        whole, decimals = (_WORD.findall(part) for part in written.split(_POINT))
        scale = _SCALES[decimals.pop()] if decimals[-1] in _SCALES else 1
        return (round((_sum(whole) + float(f"0.{_one_by_one(decimals)}")) * scale, 9),)
    digits = [_DIGITS.get(word, -1) for word in words]
    if written.isascii():
        is_year = min(digits[:2]) >= 10
        return (100 * digits[0] + _sum(words[1:]) if is_year else _sum(words),)
    # Chinese reads a year out digit by digit, and puts two rising digits together for "three or four".
    if all(digit in range(10) for digit in digits) and (len(digits) > 2 or digits[0] >= max(digits[1], 3)):
        return (float(_one_by_one(words)),)
    for at, (first, second) in enumerate(itertools.pairwise(digits)):
        if 1 <= first < second < 10:
            return _sum(words[: at + 1] + words[at + 2 :]), _sum(words[:at] + words[at + 1 :])
    return (_sum(words),)


def _one_by_one(digits: list[str]) -> str:
    return "".join(str(int(_DIGITS[digit])) for digit in digits)


def _sum(words: list[str]) -> float:
    parts: list[float] = []
    for word in words:
        if scale := _SCALES.get(word):
            scaled = []
            while parts and parts[-1] < scale:
                scaled.append(parts.pop())
            if not scaled and word == words[len(parts)] and words[0] not in _SCALES and len(parts) == 1:
                scaled.append(parts.pop())
            parts.append((sum(scaled) or 1) * scale)
        else:
            parts.append(_DIGITS[word] if word in _DIGITS else _figure_values(word)[0])
    # Chinese leaves the last scale unsaid, as if 25,000 were "two ten-thousands five".
    if len(words) > 2 and len(words[-1]) == 1 and parts[-1] >= 1 and words[-1] not in _SCALES:
        parts[-1] *= max(1, _SCALES.get(words[-2], 0) / 10)
    return round(sum(parts), 9)


def _figure_values(figure: str) -> tuple[float, ...]:
    if figure.isdecimal():
        return (float(figure),)
    if re.fullmatch(r"0x[\da-f]+", figure):
        return (float(int(figure, 16)),)
    if power := re.search(_POWER, figure):
        base = 10 if power[0].startswith("1") else 2
        exponent = re.sub(r"[ ^{}]", "", unicodedata.normalize("NFKC", power[0])).replace("−", "-")[len(str(base)) :]
        factor = re.match(_DECIMAL, figure[: power.start()])
        value = float(factor[0] if factor else 1) * base ** (int(exponent) if re.fullmatch(r"-?\d\d?", exponent) else 1)
        return (float(f"{value:.15g}"),)
    if figure[-1] in "½¼¾":
        return (_figure_values(figure[:-1] or "0")[0] + unicodedata.numeric(figure[-1]),)
    whole, comma, decimals = figure.rpartition(",")
    if comma and len(decimals) < 3:
        return (float(f"{whole.replace('.', '')}.{decimals}"),)
    parts = re.sub("[, '_]", "", figure).split(".")
    value = float(".".join(parts[:2]))
    if re.fullmatch(r"[1-9]\d{0,2}(?:\.\d{3})+", figure):
        grouped = float("".join(parts))
        return (value, grouped) if len(parts) == 2 else (grouped,)
    return (value,)
