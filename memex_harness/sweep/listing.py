"""The ledger's issues, in the order and by the names that people and the butler use."""

import unicodedata
from collections.abc import Iterator, Sequence
from pathlib import Path

from memex_harness.errors import HarnessError
from memex_harness.queues.ledger import Issue, Ledger
from memex_harness.sweep.notes import task_name
from memex_harness.sweep.tasks import repairs_by_page
from memex_harness.wiki.catalog import read_catalog
from memex_harness.wiki.layout import Layout


def listed_issues(ledger: Ledger, slugs: Sequence[str] | None) -> Iterator[Issue]:
    """Of these pages, or of all with the worst first; each page's in line order."""
    if slugs is None:
        slugs = [*repairs_by_page(ledger), *sorted(issue.page for issue in ledger.issues())]
    for slug in dict.fromkeys(slugs):
        yield from sorted(ledger.of(slug), key=lambda issue: issue.record["line_no"])


def slugs_named(names: Sequence[str], layout: Layout, ledger: Ledger) -> list[str]:
    """Each name is a task's page field, a slug or a page's file. Letter case counts only where it has to."""
    catalog = read_catalog(layout)
    slugs = sorted({*catalog.articles, *catalog.withheld, *catalog.others, *(issue.page for issue in ledger.issues())})
    known = {slug.casefold(): slug for slug in slugs} | {slug: slug for slug in slugs}
    known |= {task_name(slug): slug for slug in slugs} | {
        file.location: slug for slug, file in catalog.articles.items()
    }
    found = []
    for name in names:
        composed = unicodedata.normalize("NFC", name)
        spellings = composed, composed.casefold(), composed.removesuffix(".md"), str(Path(name).resolve())
        slug = next((known[spelling] for spelling in spellings if spelling in known), None)
        if slug is None:
            raise HarnessError(f"{name}: no such page")
        found.append(slug)
    return found
