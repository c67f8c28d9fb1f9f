"""Tells advice, plans, questions and navigation from statements, among the sentences that were not traced."""

import re

from memex_harness import languages
from memex_harness.text.normalise import size_in_words
from memex_harness.tracing.sentences import Sentence

_HEADING = re.compile(rf"[\W\d]*{languages.pattern('comment.HEADING')}\W*")
_OPENING = re.compile(rf"[^\w\[]*{languages.pattern('comment.OPENING')}")
_ANYWHERE = re.compile(languages.pattern("comment.ANYWHERE"))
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
    if size < _SHORTEST_STATEMENT and not (has_figure and size > 1):
        return True
    if block.links and block.kind == "item" and size <= _LONGEST_LINK * len(block.links) and _is_all_links(sentence):
        return True
    if sentence.placed.both >= _RETOLD:
        return False
    if text.endswith(("?", "？")) or (text.endswith((":", "：")) and size <= _LONGEST_LEAD_IN and not has_figure):
        return True
    return bool(_HEADING.fullmatch(block.heading) or _OPENING.match(text) or _ANYWHERE.search(text))


def _is_all_links(sentence: Sentence) -> bool:
    block = sentence.block
    return block.links[0][1] <= block.offset(0) and not re.search(r"[—–:：]| - ", block.text)
