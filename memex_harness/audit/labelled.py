"""Finds the claims that labels name by page, lines and PN."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from memex_harness.audit.auditor import Auditor
from memex_harness.formats.claims import SourcedClaim
from memex_harness.logs import log
from memex_harness.scoring.labels import Label
from memex_harness.store.files import read_text


def labelled_claims(auditor: Auditor, labels: Sequence[Label]) -> Iterator[tuple[SourcedClaim, Label]]:
    for slug, of_page in groupby(labels, key=lambda label: label["page"]):
        file = auditor.catalog.articles.get(slug)
        page = auditor.format.page(slug, read_text(file.path) if file else "")
        claims = auditor.format.sourced_claims(page)
        for label in of_page:
            first, last = label.number("first_line"), label.number("last_line")
            there = (sourced for sourced in claims if first <= page.line_no(sourced.claim.offset) <= last)
            if found := next((sourced for sourced in there if label["pn"] in sourced.claim.pns), None):
                yield found, label
            else:
                log.warning("label_without_citation", place=label.place, page=slug, pn=label["pn"])
