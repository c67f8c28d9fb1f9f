"""Tells advice, plans, questions and navigation from statements, among the sentences that were not traced."""

import re

from memex_harness import languages
from memex_harness.text.normalise import size_in_words
from memex_harness.tracing.sentences import Sentence

_HEADING = re.compile(rf"[\W\d]*{languages.pattern('comment.HEADING')}\W*")
_OPENING = re.compile(rf"[^\w\[]*{languages.pattern('comment.OPENING')}")
_ANYWHERE = re.compile(languages.pattern("comment.ANYWHERE"))
_COLONS = tuple(languages.characters("punctuation.COLONS"))
_DIGIT = re.compile(r"\d")
# In words. Less is a label or a name.
_SHORTEST_STATEMENT = 2.5
_LONGEST_LEAD_IN, _LONGEST_LINK = 8, 4
# A sentence of which the sources hold this much retells them, whatever its mood.
_RETOLD = 0.5


def is_comment(sentence: Sentence) -> bool:
    assert sentence.sought
    text, block = sentence.sought.text, sentence.block
    size, has_figure = size_in_words(text), _DIGIT.search(text) is not None
    is_an_entry = (
        block.kind == "item" and size >= 2 and text == block.text and not (block.links or text.endswith(_COLONS))
    )
    if size < _SHORTEST_STATEMENT and not (has_figure and size > 1) and not is_an_entry:
        return True
    if block.links and _only_points(sentence, size):
        return True
    if text.endswith(("?", "？")):
        return True
    if sentence.placed.both >= _RETOLD:
        return False
    if text.endswith(_COLONS) and size <= _LONGEST_LEAD_IN and not has_figure:
        return True
    return bool(_HEADING.fullmatch(block.heading) or _OPENING.match(text) or _ANYWHERE.search(text))


def _only_points(sentence: Sentence, size: float) -> bool:
    """Whether it is there for its links."""
    block, text, (start, end) = sentence.block, sentence.whole.text, sentence.whole.span
    opens_with_link = block.links[0][1] <= block.offset(0)
    if opens_with_link and _HEADING.fullmatch(block.heading):
        return True
    links = sum(at < end and (at >= start or opens_with_link) for _, at in block.links)
    is_list = opens_with_link and block.kind == "item" and not re.search(r"[—–:：]| - ", block.text)
    return size <= _LONGEST_LINK * links and bool(is_list or _OPENING.match(text))
