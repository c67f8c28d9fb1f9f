"""Proper names."""

import contextlib
import functools
import logging
import re
import warnings
from collections.abc import Iterator
from typing import Any

from memex_harness.cache import cache_home
from memex_harness.text.common_words import FUNCTION_TERMS
from memex_harness.text.normalise import fold
from memex_harness.text.sentences import Span
from memex_harness.text.terms import stem

_CAPITALISED = re.compile(
    r"(?<![\w'’-])(?:Ma?c-?)?[A-ZÀ-Þ][a-zà-ÿ]++(?![\w-])(?: (?:(?:de|van|von|du) )?[A-ZÀ-Þ][a-zà-ÿ]+)*"
)
TITLES = frozenset(
    "mr mrs ms miss dr sir lord lady captain doctor professor major colonel general lieutenant sergeant corporal count "
    "king queen prince president uncle aunt master madame monsieur father saint st col capt gen prof".split()
)

# jieba takes a second to start, so it is asked only about text that has a surname or a transliteration in it.
_SURNAMES = (
    "王李张刘陈杨黄赵吴周徐孙马朱胡郭何林高罗郑梁谢宋唐许邓冯韩曹曾彭萧肖蔡潘田董袁余叶蒋杜苏魏程吕丁沈任姚卢傅钟姜崔谭廖范汪"
    "陆金石戴贾韦夏邱方侯邹熊孟秦白江阎薛尹段雷黎史龙陶贺顾毛郝龚邵万钱严赖覃洪武莫孔汤常温康施牛樊葛邢齐易乔伍庞颜倪庄聂章鲁"
    "岳翟殷詹申欧耿兰焦俞左柳甘祝包尚符舒阮柯纪梅童凌毕季裴霍涂苗谷盛曲翁冉骆蓝辛靳柴蒙鲍喻祁蒲滕屈饶牟艾穆卓诸司"
)
_SOUNDS = "阿埃艾爱安奥巴拜班邦保贝本比彼波伯博布查茨达戴丹道德迪蒂顿多厄恩尔法菲费芬夫弗福盖冈哥戈格根古哈海汉赫亨华霍基吉加贾杰金卡凯坎康科克肯库拉莱兰朗劳勒雷里利莉林琳卢鲁伦罗洛马玛迈麦曼梅蒙米密摩莫姆穆纳娜奈内尼妮涅纽努诺欧帕佩彭皮珀普奇齐乔切琼瑞萨塞赛桑瑟森沙莎舍施什史斯丝松苏索塔泰坦汤特提图托瓦威韦维温沃乌西希锡谢辛休雅亚耶伊因尤约泽扎詹朱兹佐"  # noqa: E501
_MAY_BE_NAME = re.compile(f"(?=([{_SURNAMES}][\u3400-\u9fff]|[{_SOUNDS}]{{2}}))")
_NAME_TAGS = {"nr", "nrt", "nrfg", "ns", "nt"}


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
    """Names of people (tagged `nr…`), places and bodies. jieba often cuts off a surname, or misses 老周."""
    at, previous = 0, ""
    for word, tag in _tagger().cut(text):
        end = at + len(word)
        is_familiar = len(word) == 2 and word[0] in "老小阿" and word[1] in _SURNAMES
        is_coined = 1 < len(word) < 4 and word[0] in _SURNAMES and not is_dictionary_word(word)
        is_whole = len(word) > 1 and FUNCTION_TERMS.isdisjoint(word[0] + word[-1])
        if tag in _NAME_TAGS and len(word) == 2 and len(previous) == 1 and previous in _SURNAMES:
            yield (at - 1, end), "nr"
        elif is_familiar or (is_coined and is_whole):
            yield (at, end), "nr"
        elif tag in _NAME_TAGS and is_whole:
            yield (at, end), tag
        at, previous = end, word


def is_dictionary_word(word: str) -> bool:
    return word_count(word) > 0


def word_count(word: str) -> int:
    """How common the word is in jieba's dictionary."""
    tokenizer = _tagger().tokenizer
    tokenizer.check_initialized()
    return int(tokenizer.FREQ.get(word, 0))


@functools.cache
def _tagger() -> Any:
    with warnings.catch_warnings(action="ignore"):
        import jieba
        import jieba.posseg

    # Left alone, it keeps its dictionary in the shared temp folder, and says so on stderr.
    jieba.setLogLevel(logging.CRITICAL)
    with contextlib.suppress(OSError):
        cache_home().mkdir(mode=0o700, parents=True, exist_ok=True)
    jieba.dt.tmp_dir = str(cache_home())
    return jieba.posseg.dt
