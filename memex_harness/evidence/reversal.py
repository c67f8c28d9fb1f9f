"""Whether a claim says what its evidence says, but for a negation."""

import itertools
import re

from memex_harness.evidence.wording import Change, Wording, align
from memex_harness.text.common_words import PARTICLES
from memex_harness.text.negation import negations
from memex_harness.text.normalise import size_in_words, words_worth
from memex_harness.text.terms import stem

_CLAUSE = re.compile(r"[^,;:.!?，；：。！？—]+[?？]?")
# Words that deny without being a negation, and so may honestly stand for one.
_DENIES = re.compile(
    r"\b(?:fail|lack|refus|den[yi]|doubt|hardly|scarcely|rarely|seldom|unable|impossible|unless|until|till|rather than|instead"
    r"|might|only|but|if|whether|few|little|avoid|prevent|forb[aio]d)|[缺难仅只才]|拒绝|很少|极少|禁止|避免|如果|即使|是否",
    re.IGNORECASE,
)
_AUXILIARIES = PARTICLES | frozenset("有 是 会 能 曾 从 来 还 可 以 ever any".split())
# The words that the two clauses must share.
_MATCHED = 3


def reversed_clause(claim: str, evidence: str) -> tuple[str, str] | None:
    """A clause of the claim, and the clause of the evidence that it reverses."""
    # A negation that both have, though in different clauses, has only moved.
    if len(negations(claim)) == len(negations(evidence)):
        return None
    clauses = [clause.strip() for clause in _CLAUSE.findall(evidence)]
    for clause in (found.strip() for found in _CLAUSE.findall(claim)):
        ours = _stemmed(clause)
        fits = [(fit, given, theirs) for given in clauses if (fit := align(ours, theirs := _stemmed(given)))]
        if not fits:
            continue
        fit, given, theirs = max(fits, key=lambda found: found[0].matched)
        differs = bool(negations(clause)) != bool(negations(given))
        if not differs or given.endswith(("?", "？")) or _DENIES.search(given if negations(clause) else clause):
            continue
        is_close = (
            fit.matched >= 0.6 * min(len(ours), len(theirs)) and size_in_words(ours.words(0, fit.matched)) >= _MATCHED
        )
        changes = [*fit.changes, Change((0, 0), (max(0, fit.first - 1), fit.first))]
        if is_close and any(_flips(change, ours, theirs) for change in changes):
            return clause, given
    return None


def _stemmed(text: str) -> Wording:
    wording = Wording(text)
    wording.units = [unit if unit in _AUXILIARIES or negations(unit) else stem(unit) for unit in wording.units]
    return wording


def _flips(change: Change, ours: Wording, theirs: Wording) -> bool:
    """Whether the change is a negation and nothing else, of words that both go on to say."""
    changed = ours.units[slice(*change.ours)] + theirs.units[slice(*change.theirs)]
    if [bool(negations(unit)) for unit in changed if unit not in _AUXILIARIES] != [True]:
        return False
    rests = ours.units[change.ours[1] :], theirs.units[change.theirs[1] :]
    after = zip(*([unit for unit in side if unit not in PARTICLES] for side in rests), strict=False)
    return words_worth([one for one, _ in itertools.takewhile(lambda pair: pair[0] == pair[1], after)]) >= 1
