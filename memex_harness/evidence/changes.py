"""Whether a difference between a quote and its source changes the meaning."""

import re
from collections.abc import Callable
from typing import Literal

from rapidfuzz.distance import Levenshtein

from memex_harness.evidence.wording import Change, Wording
from memex_harness.text.common_words import CONNECTIVES, PARTICLES, PRONOUNS
from memex_harness.text.negation import NEGATIVE_UNITS
from memex_harness.text.normalise import fold
from memex_harness.text.numerals import numerals
from memex_harness.text.sentences import Span
from memex_harness.text.terms import stem

# From least to most serious. `none` is no misquotation at all, as when "said Hale" is left out of his speech.
Effect = Literal["none", "harmless", "wording", "number", "negation"]
EFFECTS: tuple[Effect, ...] = ("none", "harmless", "wording", "number", "negation")

# Characters that scanning confuses, or that old and new spelling use for each other.
_LOOK_ALIKE = (
    "己已巳 未末 人入 日曰 土士 千干于 天夭 大太犬 戊戌戍 侯候 刺剌 拔拨 折拆析 间问 干于 自白 目日 王玉主 "
    "令今 兔免 鸟乌 贝见 治冶 侍待 准淮 遣遗 微徽 壁璧 辨辩辫 暮幕慕墓 摸模 狠很 像象 做作 账帐 分份 "
    "唯惟 须需 材才 那哪 叫教 只祗 座坐 带戴 联连 记纪 彩采 借藉 径迳 名各 么幺 历厉 丢去 力刀 "
    "苦若 因困 木本 休体 住往 历万 母毋 竟竞 即既 概慨 哀衰 历沥 历雳 性姓 书节 话活 清请情 似以"
)
_CONFUSED = frozenset((one, other) for group in _LOOK_ALIKE.split() for one in group for other in group)
_SPELLINGS = [(re.compile(british), american) for british, american in [
    ("our", "or"), ("is(?=e|ing|ation)", "iz"), (r"re(?=s?$)", "er"), ("ll", "l"), ("ae|oe", "e"), ("ence", "ense"),
    ("grey", "gray"), ("ough$", "ow"), ("'", ""),
]]  # fmt: skip
_SPEECH_TAG = re.compile(r"""[^\w"”」』]*["”」』][^"“”「」『』]+["“「『]\W*""")
_ASIDE = re.compile(r"[^\w（(]*[（(][^（）()]*[）)]\W*")
_WHOLE_CLAUSES = re.compile(r"\s*[^\w\s'-].*[^\w\s'-]\s*", re.DOTALL)
_BLURRED = str.maketrans("bclu", "hein")
_NEARBY = 6
_FAMILIAR = 10


def effect_of(change: Change, quote: Wording, source: Wording, frequency: Callable[[str], int]) -> Effect:
    """`frequency` gives the number of source paragraphs that hold a term."""
    ours, theirs = quote.units[slice(*change.ours)], source.units[slice(*change.theirs)]
    left_out = source.text[slice(*source.gap(*change.theirs))]
    if "".join(ours) == "".join(theirs) and not any(unit[0].isdigit() for unit in ours):
        return "none"
    if not ours and _SPEECH_TAG.fullmatch(left_out):
        return "none"
    if not ours and (_ASIDE.fullmatch(left_out) or _WHOLE_CLAUSES.fullmatch(left_out)) and len(theirs) > 1:
        return "harmless"
    pairs = list(zip(ours, theirs, strict=False)) if len(ours) == len(theirs) else []
    if len(pairs) == 1 and pairs[0] in _CONFUSED and _reads_better(change, quote, source, frequency):
        return "harmless"
    if _negations_at(quote, change.ours) != _negations_at(source, change.theirs):
        return "negation"
    numbers = _numbers_at(quote, change.ours), _numbers_at(source, change.theirs)
    # A lone 一 or "one" comes and goes as an article does.
    if numbers[0] != numbers[1] and (numbers[0] + numbers[1] != [1] or "1" in ours + theirs):
        return "number"
    if not theirs and _ASIDE.fullmatch(quote.text[slice(*quote.gap(*change.ours))]):
        return "harmless"
    if _is_filler(quote, change.ours) and _is_filler(source, change.theirs):
        return "harmless"
    at_edge = change.ours[0] == 0 or change.ours[1] == len(quote)
    if _is_regrammared(ours, theirs, at_edge):
        return "harmless"
    is_name = any(_is_capitalised(*side) for side in ((quote, change.ours), (source, change.theirs)))
    if pairs and all(_is_same_word(*pair, frequency, is_name) for pair in pairs):
        return "harmless"
    return "wording"


def _reads_better(change: Change, quote: Wording, source: Wording, frequency: Callable[[str], int]) -> bool:
    """A correction makes a pair of characters that the corpus knows at least as well; a changed name does not."""

    def pair_counts(wording: Wording, at: int) -> list[int]:
        starts = (start for start in (at - 1, at) if 0 <= start < len(wording) - 1)
        return [frequency("".join(wording.units[start : start + 2])) for start in starts] or [0]

    ours, theirs = pair_counts(quote, change.ours[0]), pair_counts(source, change.theirs[0])
    return max(theirs) <= 1 or any(our >= their for our, their in zip(ours, theirs, strict=False))


def _around(wording: Wording, units: Span) -> tuple[str, int, int]:
    """The text near the units, and where they stand in it."""
    start, end = wording.span(*units) if units[0] < units[1] else wording.gap(*units)
    offset, limit = wording.span(max(0, units[0] - _NEARBY), min(len(wording), units[1] + _NEARBY))
    return wording.text[offset:limit], start - offset, end - offset


def _negations_at(wording: Wording, units: Span) -> int:
    # Counted without context: next to a changed word, even 不同 or "not only" may be what was tampered with.
    return sum(unit in NEGATIVE_UNITS for unit in wording.units[slice(*units)])


def _numbers_at(wording: Wording, units: Span) -> list[float]:
    """The numbers that the units are part of."""
    text, start, end = _around(wording, units)
    return [found.values[0] for found in numerals(fold(text)) if found.start < end and found.end > start]


def _is_filler(wording: Wording, units: Span) -> bool:
    """Particles, and the parts of a negation or number, which by now is known to be unchanged."""
    return all(
        unit in PARTICLES or unit == "有" or unit in NEGATIVE_UNITS or any(numerals(unit))
        for unit in wording.units[slice(*units)]
    )


def _is_regrammared(ours: list[str], theirs: list[str], at_edge: bool) -> bool:
    """A connective left out, or the quote's end fitted to the sentence around it."""
    if not ours:
        return all(unit in PARTICLES or unit in CONNECTIVES or unit in PRONOUNS for unit in theirs)
    swaps_person = PRONOUNS.intersection(ours) and PRONOUNS.intersection(theirs)
    return (
        at_edge and not swaps_person and all(unit in PARTICLES or unit in PRONOUNS for unit in ours) and not theirs[1:]
    )


def _is_capitalised(wording: Wording, units: Span) -> bool:
    return any(wording.text[start].isupper() for start, _ in wording.spans[slice(*units)])


def _is_same_word(ours: str, theirs: str, frequency: Callable[[str], int], is_name: bool) -> bool:
    if ours == theirs:
        return True
    if is_name or not (ours.isascii() and theirs.isascii()):
        return False
    if stem(ours) == stem(theirs) or _american(ours) == _american(theirs):
        return True
    if _as_scanned(ours) == _as_scanned(theirs):
        return ours in PARTICLES | PRONOUNS or frequency(stem(theirs)) <= frequency(stem(ours)) / 10 + 1
    # A word that the source has only here, one letter from a word that it knows better, is a misprint.
    is_misprint = frequency(stem(theirs)) <= 1 and frequency(stem(ours)) >= _FAMILIAR
    return is_misprint and len(ours) > 3 and Levenshtein.distance(ours, theirs) == 1


def _as_scanned(word: str) -> str:
    """Without the differences that scanning blurs."""
    return re.sub("i[il]", "n", word.replace("rn", "m")).translate(_BLURRED)


def _american(word: str) -> str:
    for british, american in _SPELLINGS if len(word) > 4 or word == "grey" else ():
        word = british.sub(american, word)
    return word
