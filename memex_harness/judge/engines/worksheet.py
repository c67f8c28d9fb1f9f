"""The skill's request: how a language model is asked."""

import bisect
import functools
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any

import orjson

from memex_harness.audit.checked_claims import CheckedClaim
from memex_harness.audit.rewriting import leaning_on
from memex_harness.formats.frontmatter import split_frontmatter
from memex_harness.formats.markup import plain_text
from memex_harness.formats.page import Page
from memex_harness.judge.engines.answers import CLAIM_ANSWERS, MisquotedError, checked_opinion
from memex_harness.judge.engines.base import Engine, QuestionError, Reply
from memex_harness.judge.passages import Passages, count_that_fit, exhibit_of
from memex_harness.judge.questions import UNSURE, Inquiry, Opinion
from memex_harness.judge.spending import TOKENS_AN_ANSWER, tokens_in
from memex_harness.layout import bundled_folder
from memex_harness.text.excerpts import close_of, opening_of

SKILL_NAME = "hallucin-sweep"
_BY_HAND = "\n## Running by hand"
# An item and its answer.
_TOKENS_AN_ITEM = 80 + TOKENS_AN_ANSWER
# In characters.
_CONTEXT, _ADJACENT = 100, 40


@functools.cache
def skill_text() -> str:
    return (bundled_folder("skills") / SKILL_NAME / "SKILL.md").read_text("utf-8")


@functools.cache
def instructions() -> str:
    """The skill without its frontmatter, or the steps that only an agent with a shell can take."""
    return skill_text()[split_frontmatter(skill_text())[1] :].partition(_BY_HAND)[0].strip()


class LanguageModel(Engine):
    """An engine that is given the skill and a worksheet."""

    context_tokens: int

    @property
    def room(self) -> int:
        """For passages, in tokens."""
        return max(0, self.context_tokens - tokens_in(instructions()) - self.batch_size * _TOKENS_AN_ITEM)

    def answer(self, inquiries: Sequence[Inquiry]) -> list[Reply]:
        return [reply for batch in self.requests(inquiries) for reply in self.ask(batch)]

    @abstractmethod
    def ask(self, inquiries: Sequence[Inquiry]) -> list[Reply]:
        """In one request."""

    def count_that_fit(self, inquiries: Sequence[Inquiry]) -> int:
        claims = [inquiry.claim for inquiry in inquiries[: self.batch_size] if inquiry.claim]
        return count_that_fit(claims, self.room) if claims else super().count_that_fit(inquiries)

    def tokens_for(self, inquiries: Sequence[Inquiry]) -> int:
        return tokens_in(instructions()) + tokens_in(self.worksheet(inquiries).request())

    def worksheet(self, inquiries: Sequence[Inquiry]) -> "Worksheet":
        return Worksheet({f"q{number}": inquiry for number, inquiry in enumerate(inquiries, 1)}, self.room)


class Worksheet:
    def __init__(self, inquiries: Mapping[str, Inquiry], room: int) -> None:
        self._inquiries, self._room = inquiries, room

    def request(self, **more: object) -> str:
        """JSON, so that no text in it can pass for an instruction or for another item. Each entry has a line."""
        claims = {name: each.claim for name, each in self._inquiries.items() if each.claim}
        passages = Passages(claims.values(), self._room)
        turns = {claim.slug: turn for turn, claim in reversed(list(enumerate(claims.values())))}
        items, above = [], None
        for name, claim in sorted(claims.items(), key=lambda pair: (turns[pair[1].slug], _span_of(pair[1]))):
            items.append({"id": name} | self._item(self._inquiries[name], claim, above, passages))
            above = claim
        items += [
            {"id": name, "state": each.state, "question": each.question.instructions, "options": each.question.options}
            for name, each in self._inquiries.items()
            if not each.claim
        ]
        titles = {claim.slug: claim.title for claim in claims.values() if claim.title != claim.slug}
        texts = ",".join(f"\n{_json(place)}:{_json(text)}" for place, text in passages.texts.items())
        listed = ",".join(f"\n{_json(item)}" for item in items)
        rest = "".join(f',\n"{name}":{_json(value)}' for name, value in ({"titles": titles} | more).items())
        return f'{{\n"passages":{{{texts}}},\n"items":[{listed}]{rest}}}'

    def schema(self) -> dict[str, Any]:
        inquiries = self._inquiries.values()
        allowed = (name for each in inquiries for name in (CLAIM_ANSWERS if each.claim else each.question.options))
        text = {"type": "string"}
        of_claims = {"unbacked": text, "place": text, "rewrite": {"type": ["string", "null"]}}
        answer = _object(
            id={"type": "string", "enum": list(self._inquiries)},
            evidence=text,
            reason=text,
            answer={"type": "string", "enum": list(dict.fromkeys([*allowed, UNSURE]))},
            **of_claims if any(each.claim for each in inquiries) else {},
            confidence={"type": "number"},
        )
        return _object(answers={"type": "array", "items": answer})

    def read(self, answers: Mapping[str, dict[str, Any]], model: str) -> list[Reply]:
        """A bad answer is a failure on its own question, and loses no other."""
        if self._inquiries.keys().isdisjoint(answers):
            raise QuestionError("the reply does not answer the ids that were asked")
        replies: list[Reply] = []
        for name, inquiry in self._inquiries.items():
            try:
                if name not in answers:
                    raise QuestionError("the reply leaves out an id that was asked")
                is_excerpt = bool(inquiry.claim and exhibit_of(inquiry.claim, self._room).is_excerpt)
                replies.append(checked_opinion(answers[name], inquiry, model, is_excerpt=is_excerpt))
            except MisquotedError as error:
                replies.append(Opinion(reason=str(error)))
            except QuestionError as error:
                replies.append(error)
        return replies

    def _item(
        self, asked: Inquiry, claim: CheckedClaim, above: CheckedClaim | None, passages: Passages
    ) -> dict[str, Any]:
        """What the item above has said already is left out."""
        above = above if above and above.slug == claim.slug else None
        exhibit, heading = exhibit_of(claim, self._room), _heading_over(claim)
        follows_on = above and 0 <= _span_of(claim)[0] - _span_of(above)[1] <= _ADJACENT
        preceding = "" if follows_on else close_of(claim.lead_in or claim.leans_on, _CONTEXT)
        leaning = leaning_on(claim)
        following = plain_text(claim.page.text[slice(*leaning)]) if claim.page and leaning else ""
        fields = {
            "section": heading if heading not in (claim.title, above and _heading_over(above)) else "",
            "preceding": preceding,
            "following": opening_of(following.strip(), _CONTEXT),
            "is_quote": claim.kind != "claim",
            "within": claim.sourced.claim.text if claim.sourced and claim.kind == "inline_quote" else "",
            "in": ("excerpts" if exhibit.is_excerpt else "whole") if claim.grounds else "",
            "sources": _sources_of(claim) if _sources_of(claim) != _sources_of(above) else (),
            "nearby": passages.nearby(claim),
            "flagged": next((finding.issue_type for finding in claim.findings if finding.rank), ""),
            "dispute": asked.state.get("dispute") if isinstance(asked.state, dict) else "",
            "precedents": asked.precedents,
        }
        item = {"page": claim.slug, "claim": claim.text, "places": passages.places_of(claim)}
        return item | {name: value for name, value in fields.items() if value}


def _sources_of(claim: CheckedClaim | None) -> tuple[str, ...] | str:
    return claim.grounds.sources or "all" if claim and claim.grounds else ()


def _span_of(claim: CheckedClaim) -> tuple[int, int]:
    return claim.sourced.claim.span if claim.sourced else (0, 0)


def _heading_over(claim: CheckedClaim) -> str:
    """For a table's row, with the names of its columns; for an item, with the words that bring in its list."""
    starts, headings = _headings(claim.page) if claim.page else ([], [])
    return headings[at - 1] if (at := bisect.bisect(starts, _span_of(claim)[0])) else ""


@functools.lru_cache(maxsize=1)
def _headings(page: Page) -> tuple[list[int], list[str]]:
    starts, headings, heading, lead = [], [], "", ""
    for block in filter(lambda block: block.text, page.blocks):
        words = " ".join(block.text.split())
        heading = words if block.kind == "heading" else heading
        lead = lead if block.kind in ("row", "item") else ""
        starts.append(block.offset(0))
        headings.append(f"{heading}: {lead}" if lead else heading)
        if block.kind == "header" or (block.kind == "paragraph" and words.endswith((":", "\uff1a"))):
            lead = words if block.kind == "header" else close_of(words, _CONTEXT)
    return starts, headings


def _json(value: object) -> str:
    return orjson.dumps(value).decode()


def _object(**properties: object) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}
