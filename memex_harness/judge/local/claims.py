"""Reads a claim against its passage: once whole, and once clause by clause."""

from collections.abc import Sequence
from statistics import fmean

from memex_harness import languages
from memex_harness.audit.checked_claims import CheckedClaim
from memex_harness.judge.questions import Opinion, from_log_odds
from memex_harness.regex import regex
from memex_harness.scoring.models.entailment import EntailmentModel, Inference, Pair
from memex_harness.scoring.models.windows import pieces, window_on
from memex_harness.text.language import HAN, has_han, language_of
from memex_harness.text.normalise import fold
from memex_harness.tracing.figures import doubtful_figures
from memex_harness.tracing.lacking import lacking_words

_CLAUSE_END = regex(languages.pattern("judging.AFTER_CLAUSE"))
# In tokens. The model is no better for reading more of a passage, only slower.
_WHOLE_EVIDENCE, _CLAUSE_EVIDENCE = 144, 64
_SHORTEST_CLAUSE = 7
_MOST_CLAUSES = 4
_MOST_SENTENCES = 24
# In characters.
_LONGEST_TITLE = 60
# A path, an identifier or a bit of code; and a word in neither Latin nor Chinese script.
_NOT_OUR_PROSE = regex(rf"[a-zA-Z][/_\\][a-zA-Z]|[{{}}]| = |[^\W\d_a-zA-Z\u00aa-\u024f\uff00-\uff5e{HAN}]{{2,}}")
# Prose has no more than one of those in this many characters.
_PROSE_SPACING = 200

# One hypothesis, against each place in the passage that may back it.
Test = list[Pair]


def read_claims(model: EntailmentModel, claims: Sequence[CheckedClaim]) -> list[Opinion]:
    """The answer is the model's own on the whole claim. A calibration makes more of the signals."""
    planned = [_tests(model, claim) for claim in claims]
    inferred = model.infer(pair for plan in planned if isinstance(plan, list) for test in plan for pair in test)
    return [
        _answer(model, claim, [max(inferred[pair] for pair in test) for test in plan])
        if isinstance(plan, list)
        else plan
        for claim, plan in zip(claims, planned, strict=True)
    ]


def _tests(model: EntailmentModel, claim: CheckedClaim) -> list[Test] | Opinion:
    """The whole claim first."""
    if model.length(claim.text) > model.context // 2:
        return Opinion(reason="the claim is too long for its model")
    if claim.grounds and claim.standing != "passed" and _lacks_a_detail(claim):
        return Opinion(reason="its places lack a name or a number, which the model overlooks")
    # A passage says "he" where the claim names the page's subject.
    heading = f"{claim.title[:_LONGEST_TITLE]}: " if claim.title else ""
    # Of a sentence that was searched for, the clauses tell no more than the whole.
    clauses = [] if claim.grounds else _clauses(model, claim.text)
    parts = [(claim.text, _WHOLE_EVIDENCE), *((clause, _CLAUSE_EVIDENCE) for clause in clauses)]
    if not _is_translation(claim):
        return [[Pair(heading + window_on(text, claim.passage, model.length, room), text)] for text, room in parts]
    # No shared word shows where to look, so each sentence is read.
    sentences = pieces(claim.passage, model.length, _CLAUSE_EVIDENCE) or [""]
    if len(sentences) > _MOST_SENTENCES:
        return Opinion(reason="the passage is long, and in another language than the claim")
    return [[Pair(heading + sentence, text) for sentence in sentences] for text, _ in parts]


def _lacks_a_detail(claim: CheckedClaim) -> bool:
    lacks = lacking_words(claim.text, fold(f"{claim.passage}\n{claim.title}"), frozenset())
    return any(lack.is_name for lack in lacks) or any(doubtful_figures(claim.text, claim.passage, str))


def _is_translation(claim: CheckedClaim) -> bool:
    texts = claim.text, claim.passage
    return len(set(map(has_han, texts))) > 1 and len(set(map(language_of, texts))) > 1


def _may_confirm(claim: CheckedClaim) -> bool:
    """It is calibrated on prose. Across languages, and of code or technical notes, it denies much that is true.

    And what is not in the excerpts that a search found may yet be in the source.
    """
    is_prose = len(_NOT_OUR_PROSE.findall(claim.passage)) * _PROSE_SPACING <= len(claim.passage)
    return is_prose and not _is_translation(claim) and not claim.grounds


def _clauses(model: EntailmentModel, text: str) -> list[str]:
    shortest = max(_SHORTEST_CLAUSE, model.length(text) // (_MOST_CLAUSES + 1) + 1)
    clauses = [""]
    for part in _CLAUSE_END.split(text):
        if model.length(clauses[-1]) >= shortest:
            clauses.append("")
        clauses[-1] += part
    if len(clauses) > 1 and model.length(clauses[-1]) < _SHORTEST_CLAUSE:
        clauses[-2:] = ["".join(clauses[-2:])]
    return [clause.strip() for clause in clauses]


def _answer(model: EntailmentModel, claim: CheckedClaim, inferences: list[Inference]) -> Opinion:
    whole, *clauses = inferences
    entailments = [clause.entailment for clause in clauses or [whole]]
    signals = {
        "weakest_clause": min(entailments),
        "mean_clause": fmean(entailments),
        "strongest_clause": max(entailments),
        "contradiction": max(inference.contradiction for inference in inferences),
    }
    support = from_log_odds(round(whole.entailment, 2))
    rounded = {name: round(odds, 2) for name, odds in signals.items()}
    model_name = f"local:{model.fingerprint}"
    return Opinion.on_claim(support, model=model_name, signals=rounded, may_confirm=_may_confirm(claim))
