"""The skill, run by the user's own agent: it fetches claims and sends answers, which count as any engine's do."""

import contextlib
import itertools
from collections.abc import Iterable
from typing import NamedTuple

import orjson

from memex_harness.audit.auditor import Auditor
from memex_harness.audit.checked_claims import CheckedClaim
from memex_harness.audit.rewriting import edit_or_hindrance, leaning_on, says_the_same
from memex_harness.audit.verdict_matching import wording
from memex_harness.cache import digest
from memex_harness.errors import HarnessError, Problem, cause_of
from memex_harness.judge.docket import SHORTEST_ID, Docket, Scope
from memex_harness.judge.engines.answers import answers_in, checked_opinion
from memex_harness.judge.engines.base import EngineError
from memex_harness.judge.engines.skill import SkillEngine
from memex_harness.judge.engines.worksheet import Worksheet
from memex_harness.judge.passages import count_that_fit, exhibit_of
from memex_harness.judge.questions import UNSURE, Inquiry, Opinion
from memex_harness.judge.recording import HearingRecorder, ReviewReport
from memex_harness.judge.review import fit_to_send, in_bundles
from memex_harness.judge.router import EngineRouter
from memex_harness.judge.spending import TOKENS_AN_ANSWER, tokens_in
from memex_harness.judge.walk import Walk
from memex_harness.store.cached import make_private_folder
from memex_harness.store.files import append_lines, read_file
from memex_harness.store.records import json_lines, write_lines
from memex_harness.store.verdicts import FAULTS, PERSON
from memex_harness.text.spans import overlap

_BY_HAND = "skill:by-hand"
_SEARCH_FIRST = 'it waits for a person, unless you search its sources and answer again with "searched": true'
_HANDED_OUT, _MOST_REMEMBERED = "handed-out.jsonl", 50_000
# A page with up to this many times `batch_size` claims is still given whole, so that its sources are read once.
_WHOLE_PAGE = 3


class _HandedOut(NamedTuple):
    id: str
    page: str
    # A digest of its words and what it cites. Evidence for one that we searched for is checked as its sources now are.
    digest: str
    is_excerpt: bool


class TakenReply(NamedTuple):
    report: ReviewReport
    # Why, by id.
    refused: dict[str, str]
    # Those that now have a rewrite or a better citation.
    mended: list[CheckedClaim]


def skill_request(auditor: Auditor, scope: Scope, limit: int | None = None, slugs: Iterable[str] | None = None) -> str:
    """The next items, as JSON, and how many more there are. With no `limit`, the whole pages that suit one reading."""
    docket, skill = _opened(auditor, slugs)
    pages, total = docket.open_pages(scope, _BY_HAND)
    pages = fit_to_send(docket, pages, [skill])
    if limit:
        claims = list(itertools.islice(itertools.chain.from_iterable(pages), limit))
    else:
        claims = next(in_bundles(pages, skill.batch_size), [])[: _WHOLE_PAGE * skill.batch_size]
        claims = claims[: count_that_fit(claims, skill.room)]
    inquiries = [hearing.inquiry for hearing in HearingRecorder(docket, ReviewReport()).hearings_of(claims)]
    asked = {inquiry.claim.id: inquiry for inquiry in inquiries if inquiry.claim}
    _remember(auditor, [_HandedOut(c.id, c.slug, _as_shown(c), exhibit_of(c, skill.room).is_excerpt) for c in claims])
    remaining = max(0, total - len(claims)) if claims else 0
    left_out = {"left_out": {slug: each.cause for slug, each in docket.left_out.items()}} if docket.left_out else {}
    worksheet = Worksheet(asked, skill.room)
    tokens = tokens_in(worksheet.request()) + TOKENS_AN_ANSWER * len(asked) if asked else 0
    return worksheet.request(tokens=tokens, remaining=remaining, **left_out)


def take_skill_reply(auditor: Auditor, reply: str) -> TakenReply:
    """A refused answer leaves no trace, and an answer may be given again, so the mended reply can be sent whole."""
    report, answers, refused = ReviewReport(), answers_in(reply), dict[str, str]()
    handed = _handed_out(auditor, answers)
    slugs = {each.page for each in handed.values()} & auditor.catalog.articles.keys()
    docket, skill = _opened(auditor, slugs if handed else None)
    # An id that has not been handed out may be one that `scan` or `issues` gave.
    claims = docket.find([each.id for each in handed.values()], slugs)
    if others := [name for name in answers if name not in handed and len(name) >= SHORTEST_ID]:
        docket = Docket(auditor)
        claims = docket.find([*others, *claims], slugs)
    opinions: dict[CheckedClaim, Opinion] = {}
    names: dict[CheckedClaim, str] = {}
    for name, answer in answers.items():
        shown = handed.get(name)
        try:
            if not (claim := claims.get(shown.id if shown else name)) or (shown and shown.digest != _as_shown(claim)):
                raise EngineError("no claim has this id, or its text has changed; leave it out")
            is_excerpt = shown.is_excerpt if shown else exhibit_of(claim, skill.room).is_excerpt
            is_excerpt &= answer.get("searched") is not True or bool(claim.grounds and claim.grounds.unread)
            opinion = checked_opinion(answer, Inquiry.about(claim), _BY_HAND, is_excerpt=is_excerpt)
            _check_standing(claim, opinion, is_disputed=claim.id in docket.disputes)
            opinions[claim], names[claim] = opinion, name
            if is_excerpt and not opinion.probabilities and answer.get("answer") != UNSURE:
                report.problems.append(Problem(name, _SEARCH_FIRST))
        except EngineError as error:
            refused[name] = str(error)
        except Exception as error:
            refused[name] = f"it could not be checked: {cause_of(error)}"
    rewritten = [claim for claim, opinion in opinions.items() if opinion.rewrite is not None]
    for claim in rewritten:
        if fault := _fault_in_rewrite(claim, opinions[claim], rewritten):
            refused[names[claim]] = fault
            del opinions[claim]
    _record(docket, opinions, report)
    mended = [each for each in opinions if (said := each.verdict) and (said.rewrite is not None or said.correct_pn)]
    return TakenReply(report, refused, mended)


def _check_standing(claim: CheckedClaim, opinion: Opinion, *, is_disputed: bool) -> None:
    """The agent that answers may be the one that was given the task."""
    verdict = claim.verdict
    if not (claim.passage or claim.grounds or (claim.sourced and claim.text)):
        raise EngineError("this issue is not about what a source says, and is for a person to decide")
    is_decided = verdict and verdict.is_final and not verdict.is_carried
    if verdict and is_decided and verdict.by == PERSON:
        raise EngineError("a person has decided this claim; leave it out")
    is_fault = (opinion.support or 0) < 0.5 and opinion.probabilities and opinion.outcome != "unsourced"
    if verdict and is_decided and verdict.outcome in FAULTS and not is_fault and (is_disputed or verdict.by != "skill"):
        raise EngineError("a judge has found a fault in this claim, and only a person can overrule that")


def _fault_in_rewrite(claim: CheckedClaim, opinion: Opinion, rewritten: list[CheckedClaim]) -> str:
    """Empty if `fix --judged` will have something to put in."""
    rewrite = opinion.rewrite or ""
    if not claim.page or (not rewrite and opinion.outcome == "unsourced"):
        return ""
    if not isinstance(hindrance := edit_or_hindrance(claim, rewrite), str):
        return ""
    if says_the_same(claim, rewrite):
        return "" if opinion.correct_pn else "the rewrite changes nothing; reword it, or leave it out"
    if rewrite:
        return f"the rewrite cannot be placed safely: {hindrance}; mend it, or leave it out and edit the page"
    others = (each.sourced.claim.span for each in rewritten if each.slug == claim.slug and each.sourced)
    if (leaning := leaning_on(claim)) and any(overlap(leaning, span) for span in others):
        return ""
    return f"it cannot be deleted safely, since {hindrance}; rewrite it to what the source says"


def _record(docket: Docket, opinions: dict[CheckedClaim, Opinion], report: ReviewReport) -> None:
    settings, recorder = docket.auditor.settings.judge, HearingRecorder(docket, report)
    by_key = {claim.key: opinion for claim, opinion in opinions.items()}
    pages = [docket.saved[slug] for slug in dict.fromkeys(claim.slug for claim in opinions)]
    twins = (claim for page in pages for claim in docket.claims_of(page) if claim.key in by_key)
    hearings = recorder.hearings_of(dict.fromkeys([*opinions, *twins]))
    walk = Walk(EngineRouter(settings, private=False), settings)
    for hearing in hearings:
        assert hearing.inquiry.claim
        hearing.opinions[_BY_HAND] = opinion = by_key[hearing.inquiry.claim.key]
        hearing.milliseconds["skill"] = 0
        walk.weigh("skill", opinion, hearing)
    recorder.save(hearings)


def _as_shown(claim: CheckedClaim) -> str:
    return digest(wording(claim.text), "" if claim.grounds else claim.passage)[:12]


def _opened(auditor: Auditor, slugs: Iterable[str] | None) -> tuple[Docket, SkillEngine]:
    if auditor.layout.private:
        raise HarnessError("this wiki is private, and the skill is remote")
    return Docket(auditor, auditor.scan(slugs)), SkillEngine(auditor.settings.judge.skill)


def _remember(auditor: Auditor, items: list[_HandedOut]) -> None:
    """So that an answer leads straight to its page, and is refused if its source has changed since."""
    path = auditor.layout.cache_dir / _HANDED_OUT
    with contextlib.suppress(OSError):
        make_private_folder(path.parent)
        if len(lines := read_file(path).splitlines()) > _MOST_REMEMBERED:
            write_lines(path, lines[-_MOST_REMEMBERED // 2 :])
        append_lines(path, (orjson.dumps(item._asdict()) for item in items))


def _handed_out(auditor: Auditor, names: Iterable[str]) -> dict[str, _HandedOut]:
    """For each name, the latest item whose id starts so."""
    starts = {name.lower(): name for name in names if len(name) >= SHORTEST_ID}
    lengths, found = set(map(len, starts)), dict[str, _HandedOut]()
    for line in json_lines(read_file(auditor.layout.cache_dir / _HANDED_OUT)):
        with contextlib.suppress(TypeError):
            item = _HandedOut(**line.record or {})
            found |= {starts[start]: item for length in lengths if (start := item.id[:length]) in starts}
    return found
