"""All that a tick knows of a wiki, read once it holds the lock."""

from memex_harness import cache
from memex_harness.audit.auditor import Auditor
from memex_harness.queues.deep_pending import DeepPending
from memex_harness.queues.ledger import Ledger
from memex_harness.queues.pending import Pending
from memex_harness.queues.seen_entries import SeenEntries
from memex_harness.queues.verdicts import Verdicts
from memex_harness.settings import Settings
from memex_harness.sweep.corpus_gaps import Gaps, find_gaps
from memex_harness.sweep.marks import Marks
from memex_harness.wiki.layout import Layout


class WikiState:
    def __init__(self, layout: Layout, settings: Settings) -> None:
        self.layout, self.settings = layout, settings.sweep
        self.auditor = Auditor(layout, settings)
        self.catalog = self.auditor.catalog
        self.ledger, self.pending, self.deep = Ledger(layout), Pending(layout), DeepPending(layout)
        self.verdicts, self.seen, self.marks = Verdicts(layout), SeenEntries(layout), Marks(layout)
        self.gaps = Gaps()
        if self.auditor.corpus_digest != self.marks.whole_corpus or not self.catalog.sources_complete:
            self.gaps = find_gaps(self.auditor)
            self.marks.whole_corpus = "" if self.gaps.found else self.auditor.corpus_digest

    def context_of(self, slug: str) -> str:
        """Our own records are part of it, so a page whose records were lost or edited is scanned again."""
        stored = self.verdicts.digest_of(slug), self.seen.digest_of(slug), self.ledger.digest_of(slug)
        return cache.digest(self.auditor.rules_digest, *stored, *self.deep.ids_of(slug))

    def needs_scan(self, slug: str) -> bool:
        mark = self.marks.pages.get(slug)
        if not mark or mark.digest != self.catalog.articles[slug].digest or mark.context != self.context_of(slug):
            return True
        # Any page may be affected by a change in the corpus: its quote may now be found, or a word be rarer.
        return mark.corpus != self.auditor.corpus_digest and not self.gaps.found
