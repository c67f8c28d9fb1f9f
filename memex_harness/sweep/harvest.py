"""Finds the pages to scan: those that the log names, and those that changed without its saying so."""

import re
import unicodedata
from collections.abc import Container, Iterator

from memex_harness.languages import characters
from memex_harness.store.action_log import ActionLog, Tail, Watermark
from memex_harness.sweep.state import WikiState

# Tried in turn, since a slug may hold any of the later separators itself.
_SEPARATORS = tuple(map(re.compile, (rf"[{characters('punctuation.LIST_MARKS')}]|\s[/+]\s", r"[+|]", r"/", r"\s+")))


def harvest(state: WikiState) -> Tail:
    """Adds to `state.pending`. What the log named is on disk before the watermark moves past it."""
    articles = state.catalog.articles
    for slug, file in articles.items():
        if state.needs_scan(slug):
            state.pending.add(slug, file.digest)
    if not state.auditor.format.logs_actions:
        return Tail(Watermark())
    log = ActionLog(state.layout)
    tail = log.tail()
    named = [slug for value in tail.pages for slug in slugs_in(value, articles)]
    for slug in named:
        state.pending.add(slug, articles[slug].digest)
    if named:
        state.pending.save()
    log.advance(tail)
    return tail


def slugs_in(value: str, known: Container[str], depth: int = 0) -> Iterator[str]:
    """The known slugs in an action's `page`. It is only ever looked up, so it cannot lead out of the wiki."""
    value = unicodedata.normalize("NFC", value).strip()
    for slug in (value, value.removesuffix(".md")):
        if slug in known:
            yield slug
            return
    if depth < len(_SEPARATORS):
        for part in _SEPARATORS[depth].split(value):
            yield from slugs_in(part, known, depth + 1)
