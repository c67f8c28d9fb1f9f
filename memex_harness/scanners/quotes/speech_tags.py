"""Who is said to have spoken a quote, by the source and by a page."""

import re

from memex_harness import languages
from memex_harness.index.corpus import Corpus
from memex_harness.regex import regex
from memex_harness.text.language import has_han
from memex_harness.text.names import TITLES, han_names, is_dictionary_word, latin_names, possible_han_names
from memex_harness.text.normalise import fold, units
from memex_harness.text.sentences import quotation_spans
from memex_harness.text.terms import terms
from memex_harness.text.word_diff import Wording

_SAYS, _SPOKEN_TO = languages.pattern("speech.SAYS"), languages.pattern("quoting.SPOKEN_TO")
_TAG_BEFORE, _TAG_AFTER = (
    regex(languages.pattern(f"quoting.{tag}").replace("{says}", _SAYS)) for tag in ("TAG_BEFORE", "TAG_AFTER")
)
_AFTER_SPEAKER = regex(f"[,，（(《]|{_SPOKEN_TO}")
_ANOTHER_SUBJECT, _POSSESSIVE = (
    regex(languages.pattern(f"quoting.{name}")) for name in ("ANOTHER_SUBJECT", "POSSESSIVE")
)
_SHARED_BY_MANY = TITLES | languages.words("quoting.FAMILIAR")
_PARAGRAPHS_READ = 200


def tag_between(before: str, after: str) -> str:
    """The narration on either side of a quotation that opens with its speaker."""
    found = _TAG_BEFORE.search(before[-80:]) or _TAG_AFTER.match(after)
    return found[found.lastindex] if found and found.lastindex else ""


def tag_in_source(quote: str, paragraph: str) -> str:
    """The tag of the quotation that holds these words; empty if the paragraph is not explicit."""
    wanted, spans = Wording(quote), quotation_spans(paragraph)
    edges = [0, *(edge for span in spans for edge in span), len(paragraph)]
    for at, (start, end) in enumerate(spans):
        spoken = Wording(paragraph[start:end])
        if spoken.places_of(wanted) or (at == 0 and len(spoken) > 3 and wanted.places_of(spoken)):
            before, after = paragraph[edges[2 * at] : start], paragraph[end : edges[2 * at + 3]]
            # In `"…," said Hale, "…"` the tag stands between the two halves of one speech.
            is_second_half = at and before.rstrip()[-1:] in ",;，"
            return tag_between("", before) if is_second_half else tag_between(before, after)
    return ""


def speaker_in(tag: str, corpus: Corpus) -> str:
    """The name that a tag opens with; empty if it opens with a pronoun or a description, or has two subjects."""
    opening = _AFTER_SPEAKER.split(tag)[0]
    if not has_han(tag):
        names = list(latin_names(opening))
        return tag[names[0][0] : names[-1][1]] if names else ""
    people = [span for span, kind in han_names(tag) if kind.startswith("nr")]
    if _ANOTHER_SUBJECT.search(tag) or any(tag[start - 1] in "，," for start, _ in people if start):
        return ""
    pairs = [corpus.frequency(fold(opening[at : at + 2])) if opening[at + 1 :] else 0 for at in (0, 1)]
    if 0 in possible_han_names(tag) and not is_dictionary_word(tag[:2]) and pairs[0]:
        # The corpus knows its own people better than jieba: a third character belongs if it mostly follows.
        start, end = 0, 3 if pairs[1] >= 0.6 * pairs[0] else 2
    else:
        # A trade may come before the name, but nothing after it.
        start, end = next(((start, end) for start, end in people if start <= 3 and end == len(opening)), (0, 0))
    return "" if _POSSESSIVE.match(tag, end) else tag[start:end]


def signer_in(attribution: str, corpus: Corpus) -> str:
    """The speaker that the line under a blockquote names, if it says no more of them than to whom or where."""
    name = speaker_in(attribution, corpus)
    rest = attribution.partition(name)[2] if name else ""
    return name if not rest or _AFTER_SPEAKER.match(rest) or re.match(_SAYS, rest) else ""


def may_be_one_person(one: str, other: str, corpus: Corpus) -> bool:
    """They share a part, or the source somewhere puts them side by side, as it does a first and a last name."""
    if (set(units(one)) & set(units(other))) - _SHARED_BY_MANY:
        return True
    together = corpus.holding_all(terms(one) | terms(other))[:_PARAGRAPHS_READ]
    joined = [f"{first}{gap}{last}" for first, last in ((one, other), (other, one)) for gap in (" ", "·")]
    return any(name in corpus[int(at)].text for at in together for name in joined)
