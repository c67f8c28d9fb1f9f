"""Whether a quote's word or character only corrects the source's scanning error, or spells it another way."""

import re
from collections.abc import Callable

from rapidfuzz.distance import Levenshtein

from memex_harness.text.common_words import PARTICLES, PRONOUNS
from memex_harness.text.names import han_names, word_count
from memex_harness.text.negation import NEGATIVE_UNITS
from memex_harness.text.numerals import numerals
from memex_harness.text.terms import stem
from memex_harness.text.word_diff import Wording

# The number of source paragraphs that hold a term.
Frequency = Callable[[str], int]

# Characters that scanning confuses, or that old and new spelling use for each other.
_LOOK_ALIKE = (
    "己已巳 未末 人入 日曰 土士 千干于 天夭 大太犬 戊戌戍 侯候 刺剌 拔拨 折拆析 间问 自白 目日 王玉主 字宇 "
    "令今 兔免 鸟乌 贝见 治冶 侍待持 准淮 遣遗 微徽 壁璧 辨辩辫 暮幕慕墓 摸模 狠很恨 像象 做作 账帐 分份 "
    "唯惟 须需 材才 那哪 叫教 只祗 座坐 带戴 联连 记纪 彩采 借藉 径迳 名各 么幺 历厉 力刀 面而 全金 "
    "苦若 因困 木本 休体 住往 母毋 竟竞 即既 概慨 哀衰 性姓 话活 清请情 似以 来米 理埋 了子"
)
_CONFUSED = frozenset((one, other) for group in _LOOK_ALIKE.split() for one in group for other in group)
_SPELLINGS = [(re.compile(british), american) for british, american in [
    ("our", "or"), ("is(?=e|ing|ation)", "iz"), (r"re(?=s?$)", "er"), ("ll", "l"), ("ae|oe", "e"), ("ence", "ense"),
    ("grey", "gray"), ("ough$", "ow"), ("'", ""),
]]  # fmt: skip
_BLURRED = str.maketrans("bclu", "hein")
_FAMILIAR = 10
# How many times commoner, in jieba's dictionary, a correction's word must be than any that the source's makes.
_MUCH_COMMONER = 100


def corrects_character(quote: Wording, ours: int, source: Wording, theirs: int, frequency: Frequency) -> bool:
    """Whether the quote's character at `ours` mends the source's at `theirs`."""
    written, printed = quote.units[ours], source.units[theirs]
    if written.isascii() or printed.isascii():
        return False
    our_pairs, their_pairs = (
        [frequency(pair) for pair in _runs(*side, 2)] or [0] for side in ((quote, ours), (source, theirs))
    )
    is_isolated = max(their_pairs) <= 2
    if (written, printed) in _CONFUSED:
        is_better_known = any(our >= their > 0 for our, their in zip(our_pairs, their_pairs, strict=False))
        return is_better_known or _commonest(quote, ours) > _commonest(source, theirs) or max(their_pairs) <= 1
    if not is_isolated or printed in NEGATIVE_UNITS or printed in PRONOUNS or any(numerals(printed)):
        return False
    # Otherwise the source's character must make no word where it stands, and be in no name.
    commonness = _MUCH_COMMONER**2 if written in PARTICLES or written == "在" else _commonest(quote, ours)
    if commonness < _MUCH_COMMONER * max(1, _commonest(source, theirs)):
        return False
    start = max(0, source.spans[theirs][0] - 6)
    names = (span for span, _ in han_names(source.text[start : source.spans[theirs][1] + 6]))
    return word_count(printed) < _MUCH_COMMONER or not any(
        left <= source.spans[theirs][0] - start < right for left, right in names
    )


def respells_word(ours: str, theirs: str, frequency: Frequency) -> bool:
    """As an inflection, an American spelling or a corrected misprint does."""
    if not (ours.isascii() and theirs.isascii()):
        return False
    if stem(ours) == stem(theirs) or _american(ours) == _american(theirs):
        return True
    if _as_scanned(ours) == _as_scanned(theirs):
        return ours in PARTICLES | PRONOUNS or frequency(stem(theirs)) <= frequency(stem(ours)) / 10 + 1
    # A word that the source has only here, one letter from a word that it knows better, is a misprint.
    is_misprint = frequency(stem(theirs)) <= 1 and frequency(stem(ours)) >= _FAMILIAR
    return is_misprint and len(ours) > 3 and Levenshtein.distance(ours, theirs) == 1


def _runs(wording: Wording, at: int, length: int) -> list[str]:
    """The runs of this many characters that include the one at `at`."""
    starts = range(max(0, at - length + 1), min(at, len(wording) - length) + 1)
    return ["".join(wording.units[start : start + length]) for start in starts]


def _commonest(wording: Wording, at: int) -> int:
    return max((word_count(run) for length in (2, 3) for run in _runs(wording, at, length)), default=0)


def _as_scanned(word: str) -> str:
    """Without the differences that scanning blurs."""
    return re.sub("i[il]", "n", word.replace("rn", "m")).translate(_BLURRED)


def _american(word: str) -> str:
    for british, american in _SPELLINGS if len(word) > 4 or word == "grey" else ():
        word = british.sub(american, word)
    return word
