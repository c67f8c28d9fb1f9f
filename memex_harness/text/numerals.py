"""Reads numbers, however they are spelt: `1,500`, `fifteen hundred`, `一千五百`, `1.5万`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

_ONES = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen"  # noqa: E501
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_IRREGULAR = {"first": 1, "second": 2, "third": 3, "fifth": 5, "eighth": 8, "ninth": 9, "twelfth": 12}

_CARDINALS = {word: value for value, word in enumerate(_ONES.split())} | {
    word: value * 10 for value, word in enumerate(_TENS.split(), 2)
}
_ORDINALS = {f"{re.sub('y$', 'ie', word)}th": value for word, value in _CARDINALS.items()} | _IRREGULAR
_DIGITS = {digit: value for value, digit in enumerate("零一二三四五六七八九")} | {"两": 2, "廿": 20, "卅": 30}
_ADDED = _CARDINALS | _ORDINALS | _DIGITS
_SCALES = {"十": 10, "百": 100, "千": 1000, "万": 10**4, "亿": 10**8, "dozen": 12, "hundred": 100, "thousand": 1000}
_SCALES |= {"million": 10**6, "billion": 10**9, "trillion": 10**12, "hundredth": 100, "thousandth": 1000}
_SCALES |= {"score": 20}
_SHORT_SCALES = {"k": 10**3, "m": 10**6, "mm": 10**6, "b": 10**9, "bn": 10**9}

# Thousands may be set off by points, but only a last group of zeros tells that from a version or an address.
_WITH_POINTS = r"[1-9]\d{0,2}(?:\.\d{3}){1,3}\.000(?!\.?\d)"
_WRITTEN = _WITH_POINTS + r"|\d{1,3}(?:,\d{3}(?!\d)|, 000(?!\d)| \d{3}(?![\d,.]\d?))++(?:\.\d+)?|\d++(?:\.\d++)?+"
_WORD = "|".join(sorted((word for word in _ADDED | _SCALES if word.isascii()), key=len, reverse=True))
# A score is twenty only where it is counted, as in "four score".
_WORD = _WORD.replace("score", r"(?:(?<=two[ -])|(?<=three[ -])|(?<=four[ -]))score")
_HAN = "".join(word for word in _ADDED | _SCALES if not word.isascii())
_TOKEN = re.compile(rf"{_WRITTEN}|\b(?:{_WORD})(?:s(?= of))?(?![a-z])|[{_HAN}]", re.ASCII)
# The forms used in accounts. Some are also ordinary words (队伍, 大陆), so a digit counts only beside a scale.
_FINANCIAL = re.compile("(?:[壹贰叁肆伍陆柒捌玖][拾佰仟][万亿零]*|[壹贰叁柒捌玖][万亿]零?)+[壹贰叁肆伍陆柒捌玖]?")
_MAY_BE_FINANCIAL = re.compile("[拾佰仟壹贰叁柒捌玖]")
_PLAIN = str.maketrans("壹贰叁肆伍陆柒捌玖拾佰仟", "一二三四五六七八九十百千")
_TELLING = frozenset([*_ADDED, *_SCALES, *"壹贰叁柒捌玖拾佰仟"]) - {"one", "first", "一", "score"}
# What a scanner makes of 1, 0 and 千 among figures: `l922`, `19O5`, `l3日`, `三干米`.
_MISREAD = re.compile(
    r"l(?:(?<![A-Za-z]l)(?=\d\d|\d[年月日])|(?<=\dl)(?=[\d年月日]))|I(?<![A-Za-z]I)(?=\d{3})|O(?<=\dO)(?=[\dO]|[年月日])"
    r"|干(?<=[一二两三四五六七八九]干)(?=[米克多万年零一二三四五六七八九])"
)
_MEANT = {"l": "1", "I": "1", "O": "0", "干": "千"}
_DIGIT = re.compile(r"\d")
_SUFFIX = re.compile(r"(?P<ordinal>st|nd|rd|th|d)\b|(?P<scale>k|mm|m|bn|b)\b|(?P<half>\s*and a half\b|又?半)|")
_DECIMALS = re.compile(r"点([零一二三四五六七八九]+)(?![十刻])")
_METRIC = re.compile(r"(?:(?<=[\d十百万亿])|(?<=十[一二三四五六七八九]))千[米克瓦]")
_AND = re.compile(r",? and |, ")
# Longer digit strings are serial numbers, and past 300 digits no float holds them.
_MOST_DIGITS = 18


@dataclass(frozen=True, slots=True)
class Numeral:
    start: int
    end: int
    # More than one where the words allow it: 三四十 is thirty or forty.
    values: tuple[float, ...]
    ordinal: bool = False
    # The scale that it ends with, which the number before it in a range may share.
    scale: int = 1


def numerals(folded: str) -> Iterator[Numeral]:
    """The numbers of a folded text, in order."""
    run: list[re.Match[str]] = []
    resume = 0
    if not folded.isascii() and _MAY_BE_FINANCIAL.search(folded):
        folded = _FINANCIAL.sub(lambda number: number[0].translate(_PLAIN), folded)
    for token in _TOKEN.finditer(folded):
        is_unit = token[0] == "千" and _METRIC.match(folded, token.start())
        if len(token[0]) > _MOST_DIGITS or is_unit:
            continue
        if run and not _continues(folded, run, token):
            yield (numeral := _read(folded, run))
            run, resume = [], numeral.end
        if token.start() >= resume:
            run.append(token)
    if run:
        yield _read(folded, run)


def with_figures_mended(text: str) -> str:
    """Every character keeps its offset."""
    return _MISREAD.sub(lambda letter: _MEANT[letter[0]], text)


def may_hold_number(units: list[str]) -> bool:
    """A quick no for most sentences. One and first alone never state a quantity."""
    return not _TELLING.isdisjoint(units) or _DIGIT.search("".join(units)) is not None


def _word(token: re.Match[str]) -> str:
    return token[0].removesuffix("s")


def _continues(text: str, run: list[re.Match[str]], token: re.Match[str]) -> bool:
    last, word, gap = _word(run[-1]), _word(token), text[run[-1].end() : token.start()]
    if len(run) > _MOST_DIGITS or last in _ORDINALS:
        return False
    if not word.isascii() or not last.isascii():
        if word in _SCALES:
            return gap in {"", " ", "多", "余"} and (not gap or last not in _DIGITS)
        # Classical Chinese says 五十有三.
        if gap == "有":
            return last == "十" and word in _DIGITS
        return not gap and (last in _SCALES or (last in _DIGITS and word in _DIGITS))
    if word in _SCALES:
        return gap in {" ", "-", "\n", " and a half "}
    if word not in _ADDED:
        return False
    if last in _SCALES:
        return gap in {" ", "-", "\n"} or (bool(_AND.fullmatch(gap)) and not _starts_anew(text, token, last))
    if last not in _CARDINALS or gap not in {" ", "-", "\n"}:
        return False
    is_year = len(run) == 1 and 13 <= _ADDED[last] <= 20 and _ADDED[word] >= 10
    return is_year or (_ADDED[last] >= 20 and 0 < _ADDED[word] < 10)


def _starts_anew(text: str, token: re.Match[str], scale: str) -> bool:
    """As `three` does in "between two hundred and three hundred"."""
    return text.startswith(f" {scale}", token.end())


def _read(text: str, run: list[re.Match[str]]) -> Numeral:
    words, end = [_word(token) for token in run], run[-1].end()
    readings = [words]
    is_digits = all(word in _DIGITS for word in words)
    # 八二年 is 1982, where 七八年 may be seven or eight years.
    is_short_year = (
        is_digits and len(words) == 2 and _DIGITS[words[0]] >= _DIGITS[words[1]] and text.startswith("年", end)
    )
    if is_digits and (len(words) > 2 or is_short_year):
        readings = [["".join(str(_DIGITS[word]) for word in words)]]
    elif len(words) > 1 and all(word in _CARDINALS for word in words) and _CARDINALS[words[1]] >= 10:
        readings = [[words[0], "hundred", *words[1:]]]
    else:
        for at, (first, second) in enumerate(pairwise(words)):
            if 0 < _DIGITS.get(first, 0) < _DIGITS.get(second, 0) < 10:
                readings = [words[: at + 1] + words[at + 2 :], words[:at] + words[at + 1 :]]
    values = [_value(reading) for reading in readings]
    scale = _SCALES.get(words[-1], 1)
    if " and a half " in text[run[0].end() : end]:
        values = [value + scale / 2 for value in values]
    if text.endswith(("half a ", "半"), 0, run[0].start()) and words[0] in _SCALES:
        values = [value / 2 for value in values]
    if not words[-1].isascii() and (decimals := _DECIMALS.match(text, end)):
        fraction = float("0." + "".join(str(_DIGITS[digit]) for digit in decimals[1]))
        scale = _SCALES.get(text[decimals.end() : decimals.end() + 1], 1)
        values, end = [(value + fraction) * scale for value in values], decimals.end() + (scale > 1)
    suffix = _SUFFIX.match(text, end)
    assert suffix
    if suffix["scale"]:
        # `$12m` is millions; `12m` may as well be metres.
        is_money = text.endswith(tuple("$€£¥"), 0, run[0].start())
        scale = _SHORT_SCALES[suffix["scale"]]
        values = [value * scale for value in values] + ([] if is_money else values)
    elif suffix["half"]:
        values = [values[0] + 0.5, *values]
    ordinal = bool(suffix["ordinal"]) or words[-1] in _ORDINALS or text.endswith("第", 0, run[0].start())
    return Numeral(run[0].start(), suffix.end(), tuple(values), ordinal, scale)


def _value(words: list[str]) -> float:
    parts: list[float] = []
    for word in words:
        if word in _SCALES:
            scaled = []
            while parts and parts[-1] < _SCALES[word]:
                scaled.append(parts.pop())
            if not scaled and len(parts) == 1 and words[0] not in _SCALES and words.index(word) == 1:
                scaled.append(parts.pop())
            parts.append((sum(scaled) or 1) * _SCALES[word])
        else:
            parts.append(
                _ADDED[word] if word in _ADDED else float(re.sub("[, .]" if word.count(".") > 1 else "[, ]", "", word))
            )
    # 两万五 and 13万2 leave their last scale unsaid.
    if len(words) > 2 and len(words[-1]) == 1 and words[-1] not in _SCALES and _SCALES.get(words[-2], 0) >= 100:
        parts[-1] *= _SCALES[words[-2]] / 10
    return round(sum(parts), 9)
