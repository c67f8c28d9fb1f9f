"""The skill's reply: how a language model's answers are found and checked."""

import bisect
import contextlib
import itertools
import json
import re
from collections.abc import Iterator
from typing import Any

import orjson

from memex_harness.audit.checked_claims import SIGNED, CheckedClaim
from memex_harness.index.corpus import Corpus
from memex_harness.judge.engines.base import QuestionError
from memex_harness.judge.engines.secrets import safe_error_text
from memex_harness.judge.passages import corpus_of, remembered, text_in
from memex_harness.judge.questions import UNSURE, Inquiry, Opinion, as_text
from memex_harness.regex import regex
from memex_harness.text.excerpts import telling_terms
from memex_harness.text.language import has_han, language_of
from memex_harness.text.normalise import runs_of, shorten, size_in_words, units
from memex_harness.text.terms import terms

CLAIM_ANSWERS = ("cleared", "confirmed", "partial", "comment")
# Of an answer that gives none.
USUAL_CONFIDENCE = 0.95
_ELISION = regex(r"…+|\.{3,}")
_OBJECT = regex(r'\{\s*"')
_REMARK_LENGTH, _NAMED_LENGTH, _SEARCH_HITS = 300, 80, 10
# In words: the least evidence that shares a word with its claim.
_SHORTEST_EVIDENCE = 2
# Where the passage has at most this share of the claim's words, the least evidence that shares none.
_PARAPHRASES = ((0.5, 4), (0.75, 6))
# The share of a quote's pairs of words that its evidence must hold.
_OF_A_QUOTE = 0.5
# A rewrite may be so many times as long as its claim, and so many characters more.
_GROWTH, _SLACK = 3, 200
# For a flagged claim, evidence with so many words more than that points at nothing.
_POINTED = 40
# Evidence with less than this share of the claim's words retells it, in twice its length and so many words at most.
_OF_A_CLAIM, _RETOLD = 0.25, 12


class MisquotedError(QuestionError):
    """An answer of the right form, whose words are not in the text that it names, or do not bear it out."""


def envelope_in(output: str) -> dict[str, Any]:
    """That of `claude -p`, which with `verbose` in the user's settings prints all of its messages, the result last."""
    with contextlib.suppress(ValueError):
        value = orjson.loads(output)
        value = value[-1] if isinstance(value, list) and value else value
        return value if isinstance(value, dict) and not value.keys() & {"answers", "id"} else {}
    return {}


def agent_error(envelope: dict[str, Any]) -> str:
    """Empty if it reports none."""
    if not (envelope.get("is_error") or envelope.get("errors")):
        return ""
    return as_text(envelope.get("errors") or envelope.get("result") or envelope.get("subtype")) or "no cause given"


def answers_in(reply: str, request: str = "") -> dict[str, dict[str, Any]]:
    """By id. Each is read by itself, so those around a garbled one, or before the reply was cut off, are kept."""
    envelope = envelope_in(reply)
    if error := agent_error(envelope):
        raise QuestionError(f"the agent reports an error: {safe_error_text(error, request, [])}")
    inner = envelope.get("structured_output") or envelope.get("result") or reply
    # A model's thinking may hold braces.
    text = (inner if isinstance(inner, str) else orjson.dumps(inner).decode()).rpartition("</think>")[2]
    answers: dict[str, dict[str, Any]] = {}
    for answer in _answer_objects(text):
        name = as_text(answer.get("id")).strip()
        answers[name] = answer if answers.get(name, answer) == answer else {"id": name, "is_torn": True}
    if not answers and not re.search(r'"answers"\s*:\s*\[\s*\]', text):
        raise QuestionError('the reply is not JSON of the form {"answers": [{"id": …}]}')
    return answers


def _answer_objects(text: str) -> Iterator[dict[str, Any]]:
    decoder, done = json.JSONDecoder(strict=False, parse_constant=str), 0
    for opening in _OBJECT.finditer(text):
        if opening.start() >= done:
            # An answer is short, and a failure costs as much as the text that it is given.
            with contextlib.suppress(ValueError, RecursionError):
                value, length = decoder.raw_decode(text[opening.start() : opening.start() + 20_000])
                if value.keys() & {"id", "answer"} and "answers" not in value:
                    done = opening.start() + length
                    yield orjson.loads(json.dumps(value))


def checked_opinion(answer: dict[str, Any], inquiry: Inquiry, model: str, *, is_excerpt: bool = False) -> Opinion:
    """Raises `QuestionError`, which says what to mend."""
    if answer.get("is_torn"):
        raise QuestionError("the reply answers an id twice")
    word, options = as_text(answer.get("answer")).strip(), inquiry.question.options
    allowed, reason = (
        CLAIM_ANSWERS if inquiry.claim else options,
        shorten(as_text(answer.get("reason")), _REMARK_LENGTH),
    )
    if word not in allowed and word == UNSURE:
        return Opinion(reason=f"{UNSURE}: {reason}")
    if word not in allowed:
        raise QuestionError(f"the answer is not one of the options: {', '.join([*allowed, UNSURE])}")
    confidence = _checked_confidence(answer.get("confidence"))
    # Doubt about one answer is no evidence for another.
    share, quotations = max(confidence, 1 / len(options) + 1e-3), _strings(answer.get("evidence"))
    said = {"model": model, "reason": reason, "evidence": shorten(" … ".join(quotations), _REMARK_LENGTH)}
    if not (claim := inquiry.claim):
        _check_quoted(quotations, as_text(inquiry.state), "the state")
        shares = [share if name == word else (1 - share) / (len(options) - 1) for name in options]
        return Opinion(probabilities=dict(zip(options, shares, strict=True)), **said)  # type: ignore[arg-type]
    if word == "comment":
        if claim.kind != "claim" or claim.standing in ("likely", "proven"):
            raise MisquotedError("a quote, or a claim that the scan has flagged, is no comment")
        return Opinion.on_claim(share, outcome="comment", model=model, reason=reason)
    details = _checked_details(answer, word, claim, quotations)
    if is_excerpt and (word == "partial" or not quotations):
        return Opinion(reason=f"{UNSURE}: not in the excerpts, which proves nothing")
    return Opinion.on_claim(share if word == "cleared" else 1 - share, **said, **details)


def _checked_confidence(given: object) -> float:
    """A model may put its number in quotation marks."""
    with contextlib.suppress(ValueError):
        if 0 <= (confidence := USUAL_CONFIDENCE if given is None else float(str(given))) <= 1:
            return confidence
    raise QuestionError("the confidence is not a number between 0 and 1")


def _checked_details(answer: dict[str, Any], word: str, claim: CheckedClaim, quotations: list[str]) -> dict[str, Any]:
    named = as_text(answer.get("place") or answer.get("correct_pn")).strip()
    if word == "cleared" and not quotations:
        raise MisquotedError("the claim is cleared without evidence")
    details: dict[str, Any] = {}
    passage, corpus = claim.passage, corpus_of(claim)
    if corpus and claim.grounds and quotations:
        runs = [_sought(each, claim, corpus, named) for each in quotations]
        passage = "\n".join(text_in(corpus, run) for run in runs)
        details["place"] = corpus.place(runs[0], runs[0].start)
    elif not claim.grounds and (better := _better_passage(claim, named)):
        if word == "cleared":
            raise MisquotedError(f"{named} is not what it cites; answer confirmed, with that place")
        if not quotations:
            raise MisquotedError(f"there is no evidence from {named}, which the answer names")
        _check_quoted(quotations, better, f"{named}, which the answer names")
        passage, details["correct_pn"] = better, named
    else:
        _check_quoted(quotations, passage, "the passage that it cites; name any other as its `place`")
    is_a_quote = claim.kind != "claim" or any(finding.quote_type for finding in claim.findings)
    is_found = word == "cleared" or (word == "confirmed" and "correct_pn" in details and not answer.get("rewrite"))
    if is_found and is_a_quote and claim.standing != "passed" and has_han(claim.text) == has_han(passage):
        _check_quote(quotations, passage, claim)
    elif word == "cleared":
        _check_bearing(" … ".join(quotations), passage, claim)
    if word == "cleared":
        return details
    if word == "partial":
        details |= {"outcome": "partial", "unbacked": checked_unbacked(answer.get("unbacked"), claim)}
    elif claim.is_uncited and not quotations and claim.kind == "claim" and claim.standing != "proven":
        details["outcome"] = "unsourced"
    rewrite = _checked_rewrite(answer.get("rewrite"), claim)
    # What is backed in part, or elsewhere, is not to be cut whole: a model may fill in "" for no rewrite.
    is_backed_somewhere = word == "partial" or "correct_pn" in details
    return details | {"rewrite": rewrite or (None if is_backed_somewhere else rewrite)}


def _check_quoted(quotations: list[str], text: str, name: str) -> None:
    for quotation in quotations:
        if not is_quoted(quotation, text):
            raise _not_in(name, quotation)


def _not_in(name: str, quotation: str) -> MisquotedError:
    return MisquotedError(f"the evidence “{shorten(quotation, _NAMED_LENGTH)}” is not in {name}")


def _better_passage(claim: CheckedClaim, named: str) -> str:
    """The text of the place that an answer names; empty if that is one which the claim cites."""
    corpus = corpus_of(claim)
    if not named or not corpus or named in (claim.cited_pn, *claim.cited_pn.split(",")):
        return ""
    if not (paragraph := corpus.get(named)):
        raise MisquotedError(f"the sources have no place {shorten(named, _NAMED_LENGTH)}")
    return "" if paragraph.text in claim.passage else paragraph.text


def _sought(quotation: str, claim: CheckedClaim, corpus: Corpus, named: str) -> range:
    """The paragraphs that hold the quotation, in any source that the claim may rest on."""
    assert claim.sourced and claim.grounds
    first = [*filter(None, [corpus.get(named) if named else None]), *claim.sourced.paragraphs]
    sources = claim.grounds.sources

    def starts() -> Iterator[tuple[str, int]]:
        yield from ((each.chapter, each.position) for each in first if not sources or each.chapter in sources)
        chapters = sources or (hit.paragraph.chapter for hit in corpus.search(quotation, _SEARCH_HITS))
        yield from ((chapter, 0) for chapter in chapters)

    found = []
    for chapter, position in starts():
        positions, (text, ends) = corpus.positions_of(chapter), _words_of(corpus, chapter)
        skipped = position - positions.start
        if span := _span_in(quotation, text, ends[skipped - 1] if skipped > 0 else 0):
            run = positions[bisect.bisect(ends, span[0]) : bisect.bisect_left(ends, span[1]) + 1]
            if run.start == position:
                return run
            found.append(run)
    if not found:
        names = f" ({shorten(', '.join(sources), _REMARK_LENGTH)})" if sources else ""
        raise _not_in(f"any of the claim's sources{names}", quotation)
    return min(found, key=len)


@remembered
def _words_of(corpus: Corpus, chapter: str) -> tuple[str, list[int]]:
    """The chapter as `_span_in` reads it, and where each paragraph ends in that."""
    paragraphs = [_spaced(corpus[at].text) for at in corpus.positions_of(chapter)]
    return "".join(paragraphs) + " ", list(itertools.accumulate(map(len, paragraphs)))


def _check_quote(quotations: list[str], passage: str, claim: CheckedClaim) -> None:
    """The evidence counts with what its gaps leave out, so that a long quote need not be copied whole."""
    spaced = f"{_spaced(passage)} "
    covered = "".join(spaced[slice(*_span_in(each, spaced) or (0, 0))] for each in quotations).split()
    quoted = units(claim.text.rpartition(SIGNED)[0] or claim.text if claim.kind == "blockquote" else claim.text)
    length = min(2, len(quoted))
    wanted = set(runs_of(quoted, length))
    if len(wanted.intersection(runs_of(covered, length))) < _OF_A_QUOTE * len(wanted):
        raise MisquotedError("the evidence for a quote must hold the quote's words")


def _check_bearing(evidence: str, passage: str, claim: CheckedClaim) -> None:
    """Any few characters of a passage are in it, and must not clear a claim."""
    stated, said, size = telling_terms(claim.text), terms(evidence), size_in_words(evidence)
    # Much text shares a word with anything, and the scan has seen its words already.
    is_shared = _OF_A_CLAIM * len(stated) <= len(stated & said) or has_han(claim.text) != has_han(evidence)
    is_heaped = size > _GROWTH * size_in_words(claim.text) + _POINTED and claim.standing in ("likely", "proven")
    if is_heaped or (size > 2 * size_in_words(claim.text) + _RETOLD and not is_shared):
        raise MisquotedError("the evidence is too long; quote only the words that state the claim")
    # Of a short claim, one word may be much of what it says, and so may function words.
    is_much_of_it = 3 * len(stated & said) >= len(stated) > 0
    is_much_of_it |= is_quoted(evidence, claim.text) and 2 * size >= size_in_words(claim.text)
    shares_words = is_much_of_it or (size >= _SHORTEST_EVIDENCE and stated & said)
    # The more of the claim's words the passage has, the longer must be evidence that has none.
    held = len(stated & terms(passage)) / max(1, len(stated))
    is_retold = any(held <= most and size >= least for most, least in _PARAPHRASES)
    is_all_there_is = units(evidence) == units(passage) and claim.standing != "proven"
    if not (shares_words or is_retold or is_all_there_is):
        raise MisquotedError("the evidence does not bear on the claim; quote the words that state it")


def checked_unbacked(given: object, claim: CheckedClaim) -> str:
    if not (pieces := _strings(given)):
        raise MisquotedError("a partial answer needs the claim's unbacked words")
    if not all(piece in claim.text or is_quoted(piece, claim.text) for piece in pieces):
        raise MisquotedError("the unbacked words are not in the claim")
    return shorten(" … ".join(pieces), _REMARK_LENGTH)


def _checked_rewrite(given: object, claim: CheckedClaim) -> str | None:
    if given is None:
        return None
    if not isinstance(given, str):
        raise QuestionError("the rewrite is not a string")
    sentence, rewrite = claim.sourced.claim.text if claim.sourced else claim.text, " ".join(given.split())
    if len(rewrite) > _GROWTH * len(sentence) + _SLACK:
        raise MisquotedError("the rewrite is far longer than the sentence")
    if rewrite and has_han(rewrite) != has_han(sentence) and language_of(rewrite) != language_of(sentence):
        raise MisquotedError("the rewrite is not in the sentence's language")
    return rewrite


def _strings(given: object) -> list[str]:
    """Those that have words, of one string or a list."""
    return [text for text in map(as_text, given if isinstance(given, list) else [given]) if units(text)]


def is_quoted(quotation: str, passage: str) -> bool:
    """Word for word and in order, but for case, punctuation and elisions."""
    return _span_in(quotation, f"{_spaced(passage)} ") is not None


def _span_in(quotation: str, spaced: str, start: int = 0) -> tuple[int, int] | None:
    """From its first word to its last."""
    first = None
    for piece in filter(None, map(_spaced, _ELISION.split(quotation))):
        if (at := spaced.find(f"{piece} ", start)) < 0:
            return None
        first, start = at if first is None else first, at + len(piece)
    return first or 0, start


def _spaced(text: str) -> str:
    return "".join(f" {unit}" for unit in units(text))
