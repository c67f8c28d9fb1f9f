"""Words that negate."""

import re

from memex_harness.text.normalise import fold
from memex_harness.text.sentences import Span

# Set phrases that hold a negative character and negate nothing.
_ENGLISH_SET_PHRASE = (
    r"not (?:only|just|merely|to mention)\b|no (?:doubt|sooner|less|fewer|more than|matter)\b|no\.\s*\d"
    r"|without (?:a )?doubt\b|nothing (?:but|less|more)\b|or not\b|none other\b|can(?:not|'t) (?:but|help)\b"
)
_CHINESE_SET_PHRASE = (
    r"不得不|不能不|不[仅但只光单过管论少久断禁免错妨然时料]|不同(?!意)|不觉(?!得)|差不多|说不定|了不起|对不起|忍不住|毫无疑问"
    r"|无[论数疑非比限穷不]|莫[非名大过]|非[常洲凡但]|[南北东西中除并是]非(?<!并非)|未[来免]|是否|能否|与否|否则|[淹沉埋吞出覆]没|没落"
    r"|(?P<asked>[\u3400-\u9fff])[不没](?P=asked)"
)
_WORDS = "not no never none neither nor nothing nobody nowhere without cannot".split()
_CHARACTERS = "不没无未非勿毋莫弗否"
# Single words and characters that negate, wherever they stand.
NEGATIVE_UNITS = frozenset([*_WORDS, *_CHARACTERS])
_DO_NOT = "(?<![特区告分类级性个派识鉴辨差离永送道作甄判派])别(?![人的处名墅国称号致扭])"
_ENGLISH = rf"\b(?:{_ENGLISH_SET_PHRASE}|(?P<word>(?:{'|'.join(_WORDS)}|\w+n't)\b))"
_ENGLISH_NEGATION = re.compile(_ENGLISH)
_NEGATION = re.compile(rf"{_ENGLISH}|{_CHINESE_SET_PHRASE}|(?P<character>没有|[{_CHARACTERS}]|{_DO_NOT})")
_MAY_NEGATE = re.compile(f"[别{_CHARACTERS}]")
_MAY_NEGATE_IN_ENGLISH = re.compile(r"n(?:o(?:t|ne|r|thing|body|where)?|ever|either|'t)\b|without")


def negations(text: str) -> list[Span]:
    """Where the text negates something."""
    folded = fold(text)
    if folded.isascii() or not _MAY_NEGATE.search(folded):
        if not _MAY_NEGATE_IN_ENGLISH.search(folded):
            return []
        pattern = _ENGLISH_NEGATION
    else:
        pattern = _NEGATION
    return [match.span() for match in pattern.finditer(folded) if match.lastgroup in ("word", "character")]
