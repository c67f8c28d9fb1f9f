"""Tells the words that a blockquote quotes from the page's own around them: labels, tags and attributions."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from memex_harness import languages
from memex_harness.formats.claims import Quote
from memex_harness.regex import regex
from memex_harness.scanners.quotes.changes import FAULTS
from memex_harness.scanners.quotes.comparison import QuoteText
from memex_harness.scanners.quotes.locate import Placing
from memex_harness.text.negation import negations
from memex_harness.text.normalise import has_words, size_in_words, units
from memex_harness.text.sentences import quotation_spans

_OWN_LINE = regex(rf"(?:—|―|–|--|{languages.pattern('sources.LABEL')}\s*[:：]).*|[（(].*[）)]")
_LABEL = regex(r"[①-⑳]\s*|【[^【】]{1,8}】|[^。！？.!?，,“「\"]{1,24}?(?<!\d)[:：]\s*")
_SIGNATURE = regex(r"(?:——|—| --? )[^，。！？,.!?—]{1,12}$|[（(][^（）()]{1,20}[）)]$")
_ENDS_A_CLAUSE = regex(r"[。！？，；.!?,;…]")
_SAYS = regex(languages.pattern("speech.SAYS"))
# In words. A longer line with no punctuation is text, not a title or a name.
_LONGEST_TITLE = 6


def quoted_parts(quote: Quote, is_in_source: Callable[[str], bool] = lambda _line: False) -> list[Quote]:
    """Each speech or line, with the page's words beside it. `is_in_source` tells narration from commentary."""
    lines = [line.strip() for line in quote.text.split("\n") if has_words(line)]
    lines = [line for line in lines if not _OWN_LINE.fullmatch(line)] or lines
    has_speech = any(quotation_spans(line) for line in lines)
    has_sentence = any(map(_ENDS_A_CLAUSE.search, lines))
    parts: list[Quote] = []
    for line in lines:
        if spoken := list(_speeches(quote, line)):
            parts += spoken
            continue
        is_title = has_sentence and not _ENDS_A_CLAUSE.search(line) and size_in_words(line) <= _LONGEST_TITLE
        if not (has_speech or is_title) or is_in_source(line):
            label, signature = _LABEL.match(line), _SIGNATURE.search(line)
            words = line[label.end() if label else 0 : signature.start() if signature else None]
            parts.append(replace(quote, text=words or line, before=label[0] if label else "", after=""))
    return [part for part in parts if has_words(part.text)]


def is_tampered(text: QuoteText, whole: Placing, parts: list[Quote]) -> bool:
    """Whether the frame is the source's own narration with a word changed, and not the page's shorter telling."""
    # A frame that differs as a whole is a label, such as a name for the source's "he".
    labels = [units(_SAYS.sub("", frame)) for part in parts for frame in (part.before, part.after)]

    def alters(ours: str, theirs: str) -> bool:
        if ours and theirs:
            words = units(_SAYS.sub("", ours))
            return bool(words) and words not in labels and abs(len(words) - len(units(theirs))) <= 2
        return size_in_words(ours + theirs) <= 2 and bool(negations(ours + theirs))

    quoted = [(at, at + len(part.text)) for part in parts if (at := text.text.find(part.text)) >= 0]
    in_frame = (
        each
        for each in whole.comparison.differences
        if not any(start <= each.ours[0] and each.ours[1] <= end for start, end in quoted)
    )
    faults = (each for each in in_frame if each.effect in FAULTS)
    pairs = ((text.text[slice(*each.ours)], whole.passage[slice(*each.theirs)]) for each in faults)
    return whole.comparison.similarity >= 0.75 and any(alters(*pair) for pair in pairs)


def _speeches(quote: Quote, line: str) -> Iterator[Quote]:
    """The line's quotations, if the rest of it only brings them in. A term in quotation marks is no speech."""
    spans = quotation_spans(line)
    edges = [0, *(edge for span in spans for edge in span), len(line)]
    is_mostly_quoted = 2 * sum(end - start for start, end in spans) >= len(line)
    for at, (start, end) in enumerate(spans):
        before, words, after = line[edges[2 * at] : start], line[start + 1 : end - 1], line[end : edges[2 * at + 3]]
        if (
            is_mostly_quoted
            or before.rstrip().endswith((":", "："))
            or (not start and _ENDS_A_CLAUSE.match(words[-1:]))
        ):
            yield replace(quote, text=words, before=before, after=after)
