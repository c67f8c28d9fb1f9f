"""Proper names, and the words of a Chinese text, among which they are found."""

import functools
import math
import re
from collections.abc import Iterator
from typing import NamedTuple

from memex_harness.text.common_words import FUNCTION_TERMS
from memex_harness.text.dictionary import COUNTED_WORDS, character_shares, look_up, words_starting
from memex_harness.text.language import HAN_RUN
from memex_harness.text.normalise import fold
from memex_harness.text.sentences import Span
from memex_harness.text.terms import stem

_CAPITALISED = re.compile(
    r"[A-ZÀ-Þ](?<![\w'’-].)(?:(?<=M)a?c-?[A-ZÀ-Þ])?[a-zà-ÿ]++(?![\w-])(?: (?:(?:de|van|von|du) )?[A-ZÀ-Þ][a-zà-ÿ]+)*"
)
TITLES = frozenset(
    "mr mrs ms miss dr sir lord lady captain doctor professor major colonel general lieutenant sergeant corporal count "
    "king queen prince president uncle aunt master madame monsieur father saint st col capt gen prof".split()
)

_SURNAMES = (
    "王李张刘陈杨黄赵吴周徐孙马朱胡郭何林高罗郑梁谢宋唐许邓冯韩曹曾彭萧肖蔡潘田董袁余叶蒋杜苏魏程吕丁沈任姚卢傅钟姜崔谭廖范汪"
    "陆金石戴贾韦夏邱方侯邹熊孟秦白江阎薛尹段雷黎史龙陶贺顾毛郝龚邵万钱严赖覃洪武莫孔汤常温康施牛樊葛邢齐易乔伍庞颜倪庄聂章鲁"
    "岳翟殷詹申欧耿兰焦俞左柳甘祝包尚符舒阮柯纪梅童凌毕季裴霍涂苗谷盛曲翁冉骆蓝辛靳柴蒙鲍喻祁蒲滕屈饶牟艾穆卓诸司"
)
_SOUNDS = "阿埃艾爱安奥巴拜班邦保贝本比彼波伯博布查茨达戴丹道德迪蒂顿多厄恩尔法菲费芬夫弗福盖冈哥戈格根古哈海汉赫亨华霍基吉加贾杰金卡凯坎康科克肯库拉莱兰朗劳勒雷里利莉林琳卢鲁伦罗洛马玛迈麦曼梅蒙米密摩莫姆穆纳娜奈内尼妮涅纽努诺欧帕佩彭皮珀普奇齐乔切琼瑞萨塞赛桑瑟森沙莎舍施什史斯丝松苏索塔泰坦汤特提图托瓦威韦维温沃乌西希锡谢辛休雅亚耶伊因尤约泽扎詹朱兹佐"  # noqa: E501
_MAY_BE_NAME = re.compile(
    f"[{_SURNAMES}{_SOUNDS}](?:(?<=[{_SURNAMES}])(?=[\u3400-\u9fff])|(?<=[{_SOUNDS}])(?=[{_SOUNDS}]))"
)
_TRANSLITERATION = re.compile(f"[{_SOUNDS}]{{2,8}}")
_FAMILIAR = "老小阿"
_STARTS_NAME = frozenset(_SURNAMES + _SOUNDS + _FAMILIAR)
_NAME_TAGS = {"nr", "nrt", "nrfg", "ns", "nt"}
# The share of a text's words that are names which the dictionary lacks: Chinese ones by their length, and others.
_NEW_CHINESE_NAMES, _NEW_NAMES = {2: 0.02, 3: 0.01}, 0.002
# Any character may be in a name, though none of the dictionary's has it.
_RARE_IN_NAMES = 2e-5


class _Reading(NamedTuple):
    """A way to cut a run of characters into words."""

    # How unlikely it is: minus the logarithm of its probability.
    surprise: float
    # Each word's end and tag.
    words: tuple[tuple[int, str], ...]


def latin_names(text: str) -> Iterator[Span]:
    """Runs of capitalised words, less those that only open a sentence, and less titles."""
    for run in _CAPITALISED.finditer(text):
        start = run.start()
        for word in run[0].split(" "):
            if fold(word) not in TITLES and stem(fold(word)) not in FUNCTION_TERMS:
                yield start, run.end()
                break
            start += len(word) + 1


def possible_han_names(text: str) -> list[int]:
    """Where a name may start."""
    return [] if text.isascii() else [start.start() for start in _MAY_BE_NAME.finditer(text)]


def han_names(text: str) -> Iterator[tuple[Span, str]]:
    """Names of people (tagged `nr…`), places and bodies. The dictionary often has a given name without its surname."""
    previous = 0, 0
    for (start, end), tag in _tagged_words(text):
        word = text[start:end]
        follows_surname = previous == (start - 1, start) and text[start - 1] in _SURNAMES
        if tag in _NAME_TAGS and len(word) == 2 and follows_surname:
            yield (start - 1, end), "nr"
        elif _is_familiar_name(word):
            yield (start, end), "nr"
        elif tag in _NAME_TAGS and len(word) > 1 and FUNCTION_TERMS.isdisjoint(word[0] + word[-1]):
            yield (start, end), tag
        previous = start, end


def han_words(text: str) -> list[Span]:
    """Where each Chinese word of the text stands. Latin words, digits and punctuation are left out."""
    return [span for span, _ in _tagged_words(text)]


def han_surprise(text: str) -> float:
    """How unlikely the text's Chinese words are, as minus the logarithm of their probability. A misprint raises it."""
    return sum(_likeliest_reading(run).surprise for run in HAN_RUN.findall(fold(text)))


def is_dictionary_word(word: str) -> bool:
    return word_count(word) > 0


def word_count(word: str) -> int:
    """How common the word is in jieba's dictionary."""
    entry = look_up(word)
    return entry.frequency if entry else 0


def _tagged_words(text: str) -> Iterator[tuple[Span, str]]:
    for run in HAN_RUN.finditer(fold(text)):
        start = run.start()
        for end, tag in _likeliest_reading(run[0]).words:
            yield (start, run.start() + end), tag
            start = run.start() + end


@functools.lru_cache(maxsize=4096)
def _likeliest_reading(run: str) -> _Reading:
    # For each place, the least surprise of the rest of the run, and the end and tag of the word that starts it.
    best = [(0.0, len(run), "")] * (len(run) + 1)
    for start in reversed(range(len(run))):
        surprise, tag = _as_a_word(run[start])
        choice = best[start + 1][0] + surprise, start + 1, tag
        for word, (count, tag) in words_starting(run[start : start + 2]).items() if start + 1 < len(run) else ():
            if run.startswith(word, start):
                end = start + len(word)
                choice = min(choice, (best[end][0] - math.log(count / COUNTED_WORDS), end, tag))
        if run[start] in _STARTS_NAME:
            for end, share, tag in _new_names_at(run, start):
                choice = min(choice, (best[end][0] - math.log(share), end, tag))
        best[start] = choice
    words, at = [], 0
    while at < len(run):
        _, at, tag = best[at]
        words.append((at, tag))
    return _Reading(best[0][0], tuple(words))


@functools.cache
def _as_a_word(character: str) -> tuple[float, str]:
    """Its surprise and its tag."""
    count, tag = look_up(character) or (1, "x")
    return -math.log(count / COUNTED_WORDS), tag


def _new_names_at(run: str, start: int) -> Iterator[tuple[int, float, str]]:
    """The end, probability and tag of each name that may start here, though the dictionary lacks it."""
    if _is_familiar_name(run[start : start + 2]):
        yield start + 2, _NEW_NAMES / len(_SURNAMES), "nr"
    if run[start] in _SURNAMES:
        yield from _chinese_names_at(run, start)
    if sounds := _TRANSLITERATION.match(run, start):
        for end in range(start + 2, sounds.end() + 1):
            yield end, _NEW_NAMES / len(_SOUNDS) ** (end - start), "nrt"


def _chinese_names_at(run: str, start: int) -> Iterator[tuple[int, float, str]]:
    """A surname and a given name, which are as likely as their characters are in the dictionary's own names."""
    surnames, given = character_shares("nr", 3, range(1)), character_shares("nr", 3, range(1, 3))
    share = surnames.get(run[start], _RARE_IN_NAMES)
    for length, character in enumerate(run[start + 1 : start + 3], 2):
        share *= given.get(character, 0) + _RARE_IN_NAMES
        yield start + length, _NEW_CHINESE_NAMES[length] * share, "nr"


def _is_familiar_name(word: str) -> bool:
    """As 老周 is."""
    return len(word) == 2 and word[0] in _FAMILIAR and word[1] in _SURNAMES
