"""Tells advice, plans, questions and navigation from statements."""

from memex_harness import languages
from memex_harness.formats.markdown import Block
from memex_harness.regex import regex
from memex_harness.text.normalise import size_in_words
from memex_harness.tracing.sentences import Sentence

_HEADING = regex(rf"[\W\d]*{languages.pattern('comment.HEADING')}\W*")
_OPENING = regex(rf"[^\w\[]*{languages.pattern('comment.OPENING')}")
_ANYWHERE = regex(languages.pattern("comment.ANYWHERE"))
_COLONS = tuple(languages.characters("punctuation.COLONS"))
_BEFORE_A_REMARK = regex("[—–:：]| - ")
_DIGIT = regex(r"\d")
# In words. Less is a label or a name.
_SHORTEST_ENTRY, _SHORTEST_STATEMENT, _SHORTEST_REMARK = 2, 2.5, 3.5
_LONGEST_LEAD_IN, _LONGEST_LINK = 8, 4
# A sentence of which the sources hold this much retells them, whatever its mood.
_RETOLD = 0.5


def is_comment(sentence: Sentence) -> bool:
    """Of one that was not traced."""
    assert sentence.sought
    text, block = sentence.sought.text, sentence.block
    size, has_figure = size_in_words(text), _DIGIT.search(text) is not None
    is_an_entry = block.kind == "item" and text == block.text and not (block.links or text.endswith(_COLONS))
    if size < (_SHORTEST_ENTRY if is_an_entry else _SHORTEST_STATEMENT) and not (has_figure and size > 1):
        return True
    if text.endswith(("?", "？")) or is_pointer(sentence):
        return True
    if sentence.placed.both >= _RETOLD:
        return False
    if text.endswith(_COLONS) and size <= _LONGEST_LEAD_IN and not has_figure:
        return True
    # What a list of links says of each may be as false as any other sentence.
    is_under_heading = _HEADING.fullmatch(block.heading) and not (_opens_with_link(block) and _has_a_remark(block))
    return bool(is_under_heading or _OPENING.match(text) or _ANYWHERE.search(text))


def is_pointer(sentence: Sentence) -> bool:
    """Whether it is there for its links, and so states nothing even where a source has its words."""
    if not (block := sentence.block).links or not sentence.sought:
        return False
    (start, end), opens_with_link = sentence.whole.span, _opens_with_link(block)
    if opens_with_link and _HEADING.fullmatch(block.heading):
        return not _has_a_remark(block)
    links = sum(at < end and (at >= start or opens_with_link) for _, at in block.links)
    is_list = opens_with_link and block.kind == "item" and not _BEFORE_A_REMARK.search(block.text)
    is_short = size_in_words(sentence.sought.text) <= _LONGEST_LINK * links
    return is_short and bool(is_list or _OPENING.match(sentence.whole.text))


def _opens_with_link(block: Block) -> bool:
    return bool(block.links) and block.links[0][1] <= block.offset(0)


def _has_a_remark(block: Block) -> bool:
    return size_in_words("".join(_BEFORE_A_REMARK.split(block.text, maxsplit=1)[1:])) >= _SHORTEST_REMARK
