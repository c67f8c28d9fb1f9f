"""Whether a claim says what its evidence says, but for a negation."""

import itertools
import re

from memex_harness.languages import pattern, patterns, words
from memex_harness.regex import regex
from memex_harness.text.common_words import PARTICLES
from memex_harness.text.negation import NEGATIVE_UNITS, negations
from memex_harness.text.normalise import fold, words_worth
from memex_harness.text.terms import stem, terms
from memex_harness.text.word_diff import Change, Wording, align

_CLAUSE_END = regex(pattern("punctuation.CLAUSE_END"))
_DENIAL, _NO_STATEMENT, _IDLE = (regex(pattern(f"negation.{name}")) for name in ("DENIAL", "NO_STATEMENT", "IDLE"))
_NEGATED_LIST = regex(pattern("negation.NEGATED_LIST"))
_TURNS = [regex(turn, re.IGNORECASE) for turn in patterns("negation.TURNS").values()]
_AUXILIARIES = PARTICLES | words("negation.AUXILIARIES")
_UNSTEMMED = _AUXILIARIES | NEGATIVE_UNITS
# The words that the two clauses must share.
_MATCHED = 3


def reversed_clause(claim: str, evidence: str) -> tuple[str, str] | None:
    """A clause of the claim, and the clause of the evidence that it reverses."""
    # A negation that both have, though in different clauses, has only moved.
    if len(negations(claim)) == len(negations(evidence)) or _NO_STATEMENT.search(fold(evidence)):
        return None
    if negations(claim) and negations(evidence) and _NEGATED_LIST.search(fold(f"{claim}.{evidence}")):
        return None
    given = [(clause, terms(clause)) for clause in _clauses(evidence)]
    for clause in _clauses(claim):
        said = terms(clause)
        closest = sorted(given, key=lambda pair: -len(pair[1] & said))[:2]
        alike = [source for source, held in closest if len(held & said) >= 0.4 * min(len(held), len(said))]
        reversal = next((source for source in alike if _reverses(clause, source)), None)
        # The evidence may say it both ways, of two things.
        if (
            reversal
            and not _is_another_case(clause, reversal)
            and not any(_agrees_as_well(clause, source, reversal) for source, _ in closest)
        ):
            return clause, reversal
    return None


def _is_another_case(clause: str, source: str) -> bool:
    """Manuals state each rule again as its error, or as its other case, and both are then true."""
    return any(bool(turn.search(clause)) != bool(turn.search(source)) for turn in _TURNS)


def _clauses(text: str) -> list[str]:
    return [clause for part in _CLAUSE_END.split(text) if (clause := part.strip())]


def _agrees_as_well(clause: str, source: str, reversal: str) -> bool:
    said = terms(clause)
    shared = said & terms(source)
    is_as_close = len(shared) >= len(said & terms(reversal)) and len(negations(source)) == len(negations(clause))
    return source != reversal and (shared == said or is_as_close)


def _reverses(clause: str, source: str) -> bool:
    plain, negated = sorted((clause, source), key=lambda text: len(negations(text)))
    # Two negations cancel out, as in "nobody did not admire him".
    if (
        (len(negations(negated)) - len(negations(plain))) % 2 == 0
        or _DENIAL.search(fold(plain))
        or _IDLE.search(negated)
    ):
        return False
    ours, theirs = _stemmed(clause), _stemmed(source)
    fit = align(ours, theirs)
    if not fit or fit.matched < 0.6 * min(len(ours), len(theirs)) or words_worth(ours.units[: fit.matched]) < _MATCHED:
        return False
    opening = Change((0, 0), (max(0, fit.first - 2), fit.first))
    return any(_flips(change, ours, theirs) for change in (opening, *fit.changes))


def _stemmed(text: str) -> Wording:
    wording = Wording(text)
    wording.units = [unit if unit in _UNSTEMMED else stem(unit) for unit in wording.units]
    return wording


def _flips(change: Change, ours: Wording, theirs: Wording) -> bool:
    """Whether the change is a negation and nothing else, of words that both go on to say."""
    sides = ours.units[slice(*change.ours)], theirs.units[slice(*change.theirs)]
    plain, negated = sorted(
        ([unit for unit in side if unit not in _AUXILIARIES] for side in sides),
        key=lambda side: not NEGATIVE_UNITS.isdisjoint(side),
    )
    # An adverb may go with it, as in "firmly does not agree".
    negatives = [unit in NEGATIVE_UNITS for unit in plain + negated]
    if sum(negatives) != 1 or not negatives[-1] or words_worth(plain + negated) > 2.5:
        return False
    rests = ours.units[change.ours[1] :], theirs.units[change.theirs[1] :]
    after = zip(*([unit for unit in side if unit not in PARTICLES] for side in rests), strict=False)
    return words_worth([one for one, _ in itertools.takewhile(lambda pair: pair[0] == pair[1], after)]) >= 1
