"""All that a tick knows of a wiki, read once it holds the lock."""

from memex_harness import cache
from memex_harness.formats.timeline.seen_entries import SeenEntries
from memex_harness.store.deep_pending import DeepPending
from memex_harness.store.ledger import Ledger
from memex_harness.store.pending import Pending
from memex_harness.store.verdicts import Verdicts
from memex_harness.sweep.corpus_gaps import Gaps, find_gaps
from memex_harness.sweep.page_snapshots import PageSnapshots
from memex_harness.wiki import Wiki


class WikiState:
    def __init__(self, wiki: Wiki) -> None:
        layout = self.layout = wiki.layout
        self.wiki, self.auditor, self.settings = wiki, wiki.auditor, wiki.settings.sweep
        self.catalog = self.auditor.catalog
        self.ledger, self.pending, self.deep = Ledger(layout), Pending(layout), DeepPending(layout)
        self.seen, self.snapshots = SeenEntries(layout), PageSnapshots(layout)
        self.gaps = Gaps()
        if self.auditor.corpus_digest != self.snapshots.whole_corpus or not self.catalog.sources_complete:
            self.gaps = find_gaps(self.auditor)
            self.snapshots.whole_corpus = "" if self.gaps.found else self.auditor.corpus_digest

    @property
    def verdicts(self) -> Verdicts:
        return self.wiki.rulings.verdicts

    def context_of(self, slug: str) -> str:
        """Our own records are part of it, so a page whose records were lost or edited is scanned again."""
        stored = self.verdicts.digest_of(slug), self.seen.digest_of(slug), self.ledger.digest_of(slug)
        return cache.digest(self.auditor.rules_digest, *stored, *self.deep.ids_of(slug))

    def needs_scan(self, slug: str) -> bool:
        snapshot = self.snapshots.pages.get(slug)
        if (
            not snapshot
            or snapshot.digest != self.catalog.articles[slug].digest
            or snapshot.context != self.context_of(slug)
        ):
            return True
        return not self.gaps.found and snapshot.evidence != self.auditor.format.evidence_digest(slug)
