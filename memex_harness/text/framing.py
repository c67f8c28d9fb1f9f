"""A writer's words about the source, which the source itself will not hold: "the author notes that"."""

import re
from collections.abc import Iterable

from memex_harness.text.language import has_han
from memex_harness.text.normalise import fold

_REPORTS = (
    "指出|认为|强调|提到|提及|提出|写道|讨论|论述|描述|描写|介绍|分析|解释|说明|记载|记录|列举|引用|援引|总结|考察|论证|观察到"
    "|注意到|承认|视为|称为|列为|看来"
)
_CHINESE_FRAMING = re.compile(
    # A lead-in such as "Design:" or 第一，
    r"^[^\s，。；：:“\"「]{1,12}：|^(?:第[一二三四五六七八九十]+|首先|其次|再次|最后|此外|另外|例如|相比之下|总之)[，、]"
    # Whoever is said to argue or describe. The paragraph that holds their words seldom names them.
    rf"|(?:^|(?<=[，。；]))[\u3400-\u9fff·]{{2,4}}?(?=在[本书第《]|以.{{1,20}}为例|(?:还|也|则)?(?:{_REPORTS}))"
    r"|《[^《》]{1,40}》|第[\d一二三四五六七八九十百零、和至]+[章回节卷部篇]分?[中里]?"
    r"|[本全该此][书章文节][中里]?|书中|原文|原著|小说中?"
    rf"|作者|前言|后记|序言|(?:在|中|还|也|则|曾|特别|明确|详细|进一步)*(?:{_REPORTS})[了过]?"
    r"|为例|(?:典型|重要|核心|关键)的?(?:案例|例证|例子|概念|论点|体现)"
)
# In lower case.
_ENGLISH_FRAMING = re.compile(
    r"\b(?:(?:the|this|its) (?:novel|book|story|tale|text|chapter|author|narrator|narrative"
    r"|plot|passage|episode|scene|reader)(?:'s|s)?|chapters? [\divxlc]+|according to"
    r"|notes|noting|describes|described|recounts|remarks|observes|explains|writes|presents|depicts|portrays"
    r"|introduce[sd]|mentions|mentioned|invoke[sd]|frames|evokes|figures|appears|serves|recalls|recalled|records)\b"
)
_LATIN = re.compile("[A-Za-z]")
_POINTER = re.compile(
    r"(?:第[\d一二三四五六七八九十百零]+[章回节卷篇]\s*(?:[“\"「《][^“”\"「」《》]{1,40}[”\"」》])?|[参详另]见|参[阅考看]|出处|来源"
    r"|\bsee(?: also)?|\bcf\.|\bsources?|\bchapters? [\divxlc]+(?:,? [“\"][^“”\"]{1,60}[”\"])?)[\s:：]*$",
    re.IGNORECASE,
)


def only_points(text: str) -> bool:
    """Whether a citation after these words is further reading, as after "see" or a chapter's name."""
    return _POINTER.search(text, max(0, len(text) - 80)) is not None and not re.search("[，,]", text[:-20])


def without_framing(text: str, titles: Iterable[str] = ()) -> str:
    """Blanks the framing, and the `titles` of works. Every other character keeps its offset."""
    for title in titles:
        text = text.replace(title, " " * len(title))
    if has_han(text):
        text = _CHINESE_FRAMING.sub(lambda framing: " " * len(framing[0]), text)
    pieces: list[str] = []
    done = 0
    for framing in _ENGLISH_FRAMING.finditer(fold(text)) if _LATIN.search(text) else ():
        pieces += text[done : framing.start()], " " * len(framing[0])
        done = framing.end()
    return "".join(pieces) + text[done:]
