"""Who is said to have spoken a quote, by the source and by a page."""

import re

from memex_harness.index.corpus import Corpus
from memex_harness.text.dictionary import tag_of
from memex_harness.text.language import has_han
from memex_harness.text.names import TITLES, han_names, han_words, is_dictionary_word, latin_names, possible_han_names
from memex_harness.text.normalise import fold, units
from memex_harness.text.sentences import quotation_spans
from memex_harness.text.terms import terms
from memex_harness.text.word_diff import Wording

_SAYS = (
    "says|said|asks|asked|repl(?:ies|ied)|answer(?:s|ed)|cri(?:es|ed)|exclaim(?:s|ed)|declar(?:es|ed)|remark(?:s|ed)"
    "|shout(?:s|ed)|adds|added|murmur(?:s|ed)|whisper(?:s|ed)|insist(?:s|ed)|observ(?:es|ed)|retort(?:s|ed)|tells|told"
    "|calls|warns|announces|admits|responded|continued|rejoined"
)
_NAME = r"(?:(?:Mrs?|Dr|St|M|Col|Capt|Gen|Prof)\. )?[A-ZÀ-Þ][\w-]+(?: [A-ZÀ-Þ][\w-]+){0,3}"
_HAN_SAYS = "(?:[说道问答喊叫曰]|回答|感叹|表示|认为)[道着过]?"
_HAN_CLAUSE = r"[\u3400-\u9fff·][^。！？；：“”「」\s]"
# In each, the one group that matches starts with the speaker.
_TAG_BEFORE = re.compile(
    rf"(?:^|[.!?,;] |\b[Aa]s )({_NAME}) (?:\w+ly )?(?:{_SAYS})"
    r"(?: (?:it|that|to \w+|\w+ly|[A-Z]\w+|him|her|them))?[\s,:]*$"
    rf"|^({_NAME}):\s*$|^According to ({_NAME}),\s*$"
    rf"|(?:^|[。！？；])\s*({_HAN_CLAUSE}{{1,30}}?)(?:{_HAN_SAYS}[：，:]?|[：:])\s*$"
)
_TAG_AFTER = re.compile(
    rf"[\s,—-]*(?:(?:{_SAYS}) ({_NAME})(?!['’]s|\w)|({_NAME}) (?:{_SAYS})\b)"
    rf"|\s*({_HAN_CLAUSE}{{1,20}}?){_HAN_SAYS}(?:[。，]|\s*$)"
)
# After its speaker, an attribution may say to whom, or where; anything else may be about someone who did not speak.
_AFTER_SIGNATURE = re.compile(rf"$|[,，（(《]| to |[对向跟].+|{_HAN_SAYS}|语$")
_SOMEONE_ELSE = re.compile(r"[，,].*[他她我你]|[，,][^，,]*的声音")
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
    if not has_han(tag):
        names = list(latin_names(re.split(r"[,(]| to ", tag)[0]))
        return tag[names[0][0] : names[-1][1]] if names else ""
    people = [(start, end) for (start, end), kind in han_names(tag) if kind.startswith("nr")]
    if _SOMEONE_ELSE.search(tag) or any(tag[start - 1] in "，," for start, _ in people if start):
        return ""
    if 0 in possible_han_names(tag) and not is_dictionary_word(tag[:2]) and corpus.frequency(fold(tag[:2])) > 1:
        # The corpus knows its own people better than jieba: a third character belongs if it mostly follows.
        first, second = corpus.frequency(fold(tag[:2])), corpus.frequency(fold(tag[1:3])) if tag[2:] else 0
        name = tag[: 3 if second >= 0.6 * first and tag[2] not in "说道问的" else 2]
    elif 0 in possible_han_names(tag) and han_words(tag)[:2] == [(0, 1), (1, 3)] and tag_of(tag[1:3]) == "n":
        # A surname and a trade, as in 周掌柜.
        name = tag[:3]
    else:
        # A role may come first, as in 船夫老周, but not a verb's object, as in 看着老周.
        start, end = (
            people[0] if people and not re.search("[他她我你着了对向跟朝冲问给]", tag[: people[0][0]]) else (0, 0)
        )
        name = tag[start:end] if start <= 3 else ""
    return "" if tag.partition(name or tag)[2].startswith("的") else name


def signer_in(attribution: str, corpus: Corpus) -> str:
    """The speaker that a line such as `——老周对乘客说` names."""
    name = speaker_in(attribution, corpus)
    return name if name and _AFTER_SIGNATURE.match(attribution.partition(name)[2]) else ""


def may_be_one_person(one: str, other: str, corpus: Corpus) -> bool:
    """They share a part, or the source somewhere puts them side by side, as it does a first and a last name."""
    if (set(units(one)) & set(units(other))) - TITLES - set("老小阿"):
        return True
    together = corpus.holding_all(terms(one) | terms(other))[:_PARAGRAPHS_READ]
    joined = [f"{first}{gap}{last}" for first, last in ((one, other), (other, one)) for gap in (" ", "·")]
    return any(name in corpus[int(at)].text for at in together for name in joined)
