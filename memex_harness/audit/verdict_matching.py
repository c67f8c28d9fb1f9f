"""Gives each claim its verdict: the one on its very words, or one from before an edit that changed nothing of note."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from rapidfuzz import fuzz, process

from memex_harness import languages
from memex_harness.audit.checked_claims import OWN_MARK, CheckedClaim
from memex_harness.audit.migration import migrate_verdicts
from memex_harness.cache import digest
from memex_harness.index.corpus import text_of
from memex_harness.regex import regex
from memex_harness.store.verdicts import FAULTS, PERSON, Verdict, Verdicts, subject_key
from memex_harness.text.excerpts import telling_terms
from memex_harness.text.negation import negations
from memex_harness.text.normalise import units
from memex_harness.text.sentences import sentences
from memex_harness.text.terms import terms

# Out of 100. Two wordings this alike are the same sentence.
ALIKE = 80
_FILLERS = languages.words("judging.FILLERS")
# With the signs and points that `units` leaves out.
_FIGURE = regex(r"[-−+<>≤≥$€£¥]?\d+(?:[.:/]\d+)*%?")


def wording(text: str) -> str:
    """What is the same after an edit to case, punctuation, fillers or the writer's own mark."""
    text = OWN_MARK.sub("", text)
    return " ".join([*(unit for unit in units(text) if unit not in _FILLERS), *_FIGURE.findall(text)])


def verdict_about(claim: CheckedClaim, neighbours: Iterable[CheckedClaim], **said: Any) -> Verdict:
    """With what it takes to know the claim again. `neighbours` are the claims of its page."""
    verdict = Verdict(key=claim.key, page=claim.slug, subject=subject_key(claim.title), claim=claim.text, **said)
    if not verdict.is_final:
        return verdict
    found = claim.sourced.corpus.get(verdict.place) if claim.sourced and verdict.place else None
    rests_on = _paragraph_keys(found.text if found and verdict.outcome == "cleared" else claim.passage)
    own = wording(claim.text)
    others = (wording(each.text) for each in neighbours) if verdict.outcome in FAULTS else ()
    lookalikes = (_short(other) for other in others if other != own and fuzz.ratio(own, other) >= ALIKE)
    if verdict.outcome in FAULTS:
        verdict = replace(verdict, was_passed=claim.standing == "passed", searched_in=_search_key(claim))
    return replace(verdict, leans_on=_leaning_key(claim), rests_on=tuple(rests_on), lookalikes=tuple(lookalikes))


def attach_verdicts(claims: Sequence[CheckedClaim], verdicts: Verdicts) -> None:
    """`claims` are all those of one page."""
    if not claims:
        return
    taken_back = _taken_back(verdicts.on_page(claims[0].slug))
    for claim in claims:
        verdict = verdicts.of(claim.slug, claim.key)
        is_outdated = verdict and verdict.outcome == "cleared" and verdict.place and not _still_rests(verdict, claim)
        claim.verdict = None if is_outdated or claim.key in taken_back else verdict
    keys = taken_back.union(claim.key for claim in claims)
    orphans = [each for each in verdicts.on_page(claims[0].slug) if each.key not in keys]
    if orphans and (undecided := [claim for claim in claims if not (claim.verdict and claim.verdict.is_final)]):
        if earlier := [each for each in orphans if not each.claim]:
            migrated = migrate_verdicts(earlier, undecided, verdicts)
            orphans = [
                *(replace(each, rests_on=tuple(_paragraph_keys(passage))) for each, passage in migrated),
                *orphans,
            ]
        heirs = [claim for claim in undecided if claim.sourced and not (claim.verdict and claim.verdict.is_final)]
        _inherit(heirs, [each for each in orphans if each.claim and each.is_final])


def _taken_back(verdicts: Iterable[Verdict]) -> set[str]:
    """The keys of faults whose very words the same judge has since given as a rewrite. The oldest verdict is first."""
    faults: dict[tuple[str, str], set[str]] = defaultdict(set)
    keys: set[str] = set()
    for verdict in (each for each in verdicts if each.rewrite and each.by != PERSON):
        keys |= faults[verdict.by, wording(verdict.rewrite or "")]
        faults[verdict.by, wording(verdict.claim)].add(verdict.key)
    return keys


def _inherit(claims: list[CheckedClaim], orphans: list[Verdict]) -> None:
    same: dict[str, list[Verdict]] = {}
    for orphan in reversed(orphans):
        same.setdefault(wording(orphan.claim), []).append(orphan)
    # A claim that was cleared after an edit has its own verdict, so only the latest on each wording is heeded.
    faults = {words: latest for words, (latest, *_) in same.items() if latest.outcome in FAULTS}
    for claim in claims:
        words = wording(claim.text)
        if earlier := same.get(words):
            inherited = next(filter(None, (_for_the_same_words(each, claim) for each in earlier)), None)
        elif near := process.extractOne(words, list(faults), scorer=fuzz.ratio, score_cutoff=ALIKE):
            fault = faults[near[0]]
            is_another = _short(words) in fault.lookalikes or _is_mended(fault, claim)
            inherited = None if is_another else _carried(replace(fault, rewrite=None), claim)
        else:
            inherited = None
        claim.verdict = inherited or claim.verdict


def _for_the_same_words(verdict: Verdict, claim: CheckedClaim) -> Verdict | None:
    if verdict.rewrite and units(verdict.rewrite) == units(claim.text) != units(verdict.claim):
        return None
    if verdict.outcome in FAULTS:
        is_as_it_was = verdict.rests_on == tuple(_paragraph_keys(claim.passage))
        # The mark's own words may lead the search to other places.
        is_marked_since = verdict.outcome == "unsourced" and claim.is_marked_as_own
        # Our choice of places drifts with the rest of the page, while what contradicts it stays where it is.
        found = claim.sourced.corpus.get(verdict.place) if claim.sourced and claim.standing != "passed" else None
        is_as_it_was |= bool(found and claim.grounds and terms(verdict.evidence) <= terms(found.text))
        is_as_it_was |= bool(verdict.searched_in) and verdict.searched_in == _search_key(claim)
        return verdict if is_as_it_was or is_marked_since else _carried(verdict, claim)
    if verdict.outcome == "comment":
        return verdict if claim.standing != "proven" else None
    is_about_the_same = verdict.subject == subject_key(claim.title) and verdict.leans_on == _leaning_key(claim)
    return verdict if is_about_the_same and _still_rests(verdict, claim) else None


def _carried(fault: Verdict, claim: CheckedClaim) -> Verdict | None:
    """The fault stays, and the claim is due to be read again; unless it now cites what backs it."""
    paragraphs = _paragraph_keys(claim.passage)
    kept = terms(" ".join(text for key, text in paragraphs.items() if key in fault.rests_on))
    gained = terms(" ".join(paragraphs.values())) - kept
    # The places that we search out change with the rest of the page, so only the writer's own are a gain.
    is_only_drift = claim.grounds is not None and fault.was_passed
    if claim.standing == "passed" and not is_only_drift and gained & telling_terms(fault.unbacked or claim.text):
        return None
    advised = claim.sourced.corpus.get(fault.correct_pn) if claim.sourced and fault.correct_pn else None
    if advised and _paragraph_keys(advised.text).keys() <= paragraphs.keys():
        # The judge has read these words against that place already.
        is_as_judged = wording(fault.claim) == wording(claim.text) and not fault.rewrite and claim.standing != "proven"
        return replace(fault, outcome="cleared", correct_pn="") if is_as_judged else None
    if fault.outcome == "unsourced" and not claim.is_uncited:
        return None
    waiting = claim.verdict or Verdict(key="", page="", outcome="waiting")
    return replace(
        fault, is_carried=True, opinions=waiting.opinions, failures=waiting.failures, refused_on=waiting.refused_on
    )


def _is_mended(fault: Verdict, claim: CheckedClaim) -> bool:
    """Whether the edit moved the claim towards its source. It is then a new claim, for the scan and the judge."""
    old, new = fault.claim, OWN_MARK.sub("", claim.text)
    if fault.rewrite and wording(new) in map(wording, [fault.rewrite, *sentences(fault.rewrite)]):
        return True
    if len(negations(old)) != len(negations(new)):
        return True
    given, before, after = terms(f"{claim.passage}\n{fault.evidence}"), telling_terms(old), telling_terms(new)
    old_units, new_units = (wording(text).split() for text in (old, new))
    added = Counter(new_units) - Counter(old_units)
    is_reordered = Counter(new_units) == Counter(old_units)
    if is_reordered or (after - before) & given or not added.keys().isdisjoint(units(fault.evidence)):
        return True
    unbacked = telling_terms(fault.unbacked) or before - given
    return bool(unbacked) and 2 * len(unbacked & after) <= len(unbacked)


def _still_rests(verdict: Verdict, claim: CheckedClaim) -> bool:
    """Whether the paragraphs that cleared the claim are still among its evidence."""
    wanted, held = set(verdict.rests_on), _paragraph_keys(claim.passage).keys()
    if wanted == held:
        return True
    # More text may be a correction, which the judge has not seen.
    if claim.is_held_to_timeline or not wanted or (claim.standing == "proven" and verdict.key != claim.key):
        return False
    if wanted <= held:
        return True
    corpus = claim.sourced.corpus if claim.sourced else None
    if not (corpus and claim.grounds and verdict.place and (found := corpus.get(verdict.place))):
        return False
    if claim.grounds.sources and found.chapter not in claim.grounds.sources:
        return False
    if wanted <= _paragraph_keys(found.text).keys():
        return True
    # Lines move when text is put in above them.
    return wanted <= _paragraph_keys(text_of([corpus[at] for at in corpus.positions_of(found.chapter)])).keys()


def _paragraph_keys(passage: str) -> dict[str, str]:
    return {_short(" ".join(line.split())): line for line in passage.split("\n") if line.strip()}


def _search_key(claim: CheckedClaim) -> str:
    """While this stays, other places for the same words are only another choice of ours, and no news."""
    if not (claim.sourced and claim.grounds):
        return ""
    return _short(repr((claim.cited_pn, claim.grounds.sources, claim.sourced.corpus.size)))


def _leaning_key(claim: CheckedClaim) -> str:
    return _short(wording(claim.leans_on)) if claim.leans_on else ""


def _short(text: str) -> str:
    return digest(text)[:8]
