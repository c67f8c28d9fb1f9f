"""Who is said to have spoken a quote, by the source and by a page."""

import re

from memex_harness.evidence.corpus import Corpus
from memex_harness.evidence.wording import Wording
from memex_harness.text.language import has_han
from memex_harness.text.names import TITLES, han_names, latin_names
from memex_harness.text.normalise import units
from memex_harness.text.sentences import quotation_spans
from memex_harness.text.terms import terms

_SAYS = (
    "says|said|asks|asked|repl(?:ies|ied)|answer(?:s|ed)|cri(?:es|ed)|exclaim(?:s|ed)|declar(?:es|ed)|remark(?:s|ed)"
    "|shout(?:s|ed)|adds|added|murmur(?:s|ed)|whisper(?:s|ed)|insist(?:s|ed)|observ(?:es|ed)|retort(?:s|ed)|tells|told"
    "|calls|warns|announces|admits|responded|continued|rejoined"
)
_NAME = r"(?P<name>(?:(?:Mrs?|Dr|St|M)\. )?[A-ZÀ-Þ][\w-]+(?: [A-ZÀ-Þ][\w-]+){0,3})"
_TAG_AFTER = re.compile(
    rf"[\s,—-]*(?:(?:{_SAYS}) {_NAME}|{_NAME.replace('<name>', '<first>')} (?:{_SAYS})\b)(?!['’]s|\w)"
)
_TAG_BEFORE = re.compile(
    rf"(?:^|[.!?,;] |\b[Aa]s ){_NAME} (?:\w+ly )?(?:{_SAYS})"
    r"(?: (?:it|that|to \w+|\w+ly|[A-Z]\w+|him|her|them))?[\s,:]*$"
)
_HAN_SAYS = "(?:说|道|问|答|喊|叫|曰|回答|感叹|表示)[道着]?"
_HAN_TAG_BEFORE = re.compile(rf"(?:^|[。！？；，\s])(?P<name>[^。！？；，“”「」\s]{{2,14}}?){_HAN_SAYS}过?[：，:]?\s*$")
_HAN_TAG_AFTER = re.compile(rf"\s*(?P<name>[^。！？；，“”「」\s]{{2,14}}?){_HAN_SAYS}(?:[。，]|\s*$)")
_ADDRESSEE = re.compile(r"[对向跟问]|\bto\b|[,，（(《]")
_PARAGRAPHS_READ = 200


def tag_between(before: str, after: str) -> str:
    """The words that name a quotation's speaker, in the narration on either side of it."""
    found = _TAG_BEFORE.search(before[-80:]) or _HAN_TAG_BEFORE.search(before[-40:])
    if found and before.rstrip()[-1:] not in ".。":
        return str(found["name"])
    found = _TAG_AFTER.match(after) or _HAN_TAG_AFTER.match(after)
    return str(found["name"] or found["first"]) if found else ""


def tag_in_source(quote: str, paragraph: str) -> str:
    """The tag of the quotation that holds these words; empty if the paragraph is not explicit."""
    wanted, spans = Wording(quote), quotation_spans(paragraph)
    edges = [0, *(edge for span in spans for edge in span), len(paragraph)]
    for at, (start, end) in enumerate(spans):
        spoken = Wording(paragraph[start:end])
        if spoken.places_of(wanted) or (at == 0 and len(spoken) > 3 and wanted.places_of(spoken)):
            before, after = paragraph[edges[2 * at] : start], paragraph[end : edges[2 * at + 3]]
            # In `"…," said Hale, "…"` the tag stands between the two halves of one speech.
            return tag_between(before, after) or (
                tag_between("", before) if at and before.rstrip()[-1:] in ",;，" else ""
            )
    return ""


def speaker_in(tag: str) -> str:
    """The name that a tag opens with; empty if it opens with a pronoun or a description."""
    tag = _ADDRESSEE.split(tag)[0].strip()
    if has_han(tag):
        people = [span for span, kind in han_names(tag) if kind.startswith("nr")]
        return tag[slice(*people[0])] if len(people) == 1 and people[0][0] <= 3 else ""
    names = list(latin_names(tag))
    return tag[names[0][0] : names[-1][1]] if names else ""


def may_be_one_person(one: str, other: str, corpus: Corpus) -> bool:
    """They share a part, or the source somewhere puts them side by side, as it does a first and a last name."""
    first, second = (set(units(name)) - TITLES for name in (one, other))
    if first & second:
        return True
    together = corpus.holding_all(terms(one) | terms(other))[:_PARAGRAPHS_READ]
    joined = [f"{one}{gap}{other}" for one, other in ((one, other), (other, one)) for gap in (" ", "·")]
    return any(name in corpus[int(at)].text for at in together for name in joined)
