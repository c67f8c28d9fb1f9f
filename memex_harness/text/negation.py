"""Words that negate."""

import re

from memex_harness.text.normalise import fold
from memex_harness.text.sentences import Span

# Set phrases that hold a negative character and negate nothing.
_SET_PHRASE = (
    r"\bnot (?:only|just|merely|to mention)\b|\bno (?:doubt|sooner|less|fewer|more than|matter)\b|\bno\.\s*\d"
    r"|\bwithout (?:a )?doubt\b|\bnothing (?:but|less|more)\b|\bor not\b|\bnone other\b|\bcan(?:not|'t) (?:but|help)\b"
    r"|不得不|不能不|不[仅但只光单过管论少久断禁免错妨然时料]|不同(?!意)|不觉(?!得)|差不多|说不定|了不起|对不起|忍不住|毫无疑问"
    r"|无[论数疑非比限穷不]|莫[非名大过]|非[常洲凡但]|[南北东西中除并是]非(?<!并非)|未[来免]|是否|能否|与否|否则|[淹沉埋吞出覆]没|没落"
    r"|(?P<asked>[\u3400-\u9fff])[不没](?P=asked)"
)
_WORDS = "not no never none neither nor nothing nobody nowhere without cannot".split()
_CHARACTERS = "不没无未非勿毋莫弗否"
# Single words and characters that negate, wherever they stand.
NEGATIVE_UNITS = frozenset([*_WORDS, *_CHARACTERS])
_DO_NOT = "(?<![特区告分类级性个派识鉴辨差离永送道作甄判派])别(?![人的处名墅国称号致扭])"
_NEGATION = re.compile(rf"{_SET_PHRASE}|(?P<negation>\b(?:{'|'.join(_WORDS)}|\w+n't)\b|没有|[{_CHARACTERS}]|{_DO_NOT})")
_MAY_NEGATE = re.compile(rf"n(?:o|ever|either|'t)|without|[别{_CHARACTERS}]")


def negations(text: str) -> list[Span]:
    """Where the text negates something."""
    if not _MAY_NEGATE.search(folded := fold(text)):
        return []
    return [match.span() for match in _NEGATION.finditer(folded) if match["negation"]]
