"""The record of what `fix --write` did to a page."""

from dataclasses import dataclass

from memex_harness import cache
from memex_harness.audit.revision import LineChanges, line_changes, with_line_changes
from memex_harness.errors import HarnessError
from memex_harness.store.records import Record, typed

UNDO_FILE = "fix_undo.jsonl"


@dataclass(frozen=True)
class Undo:
    """Turns a repaired page back into what it was."""

    # When the repairs were written. All the pages of one run share it.
    run: str
    page: str
    # Of the page before its repairs, and after.
    old_digest: str
    new_digest: str
    lines: LineChanges

    @classmethod
    def of(cls, run: str, slug: str, old: str, new: str) -> "Undo":
        return cls(run, slug, cache.digest(old), cache.digest(new), line_changes(new, old))

    @classmethod
    def from_record(cls, record: Record) -> "Undo":
        lines = [(typed(start, int), typed(end, int), typed(text, str)) for start, end, text in record["lines"]]
        run, page, old, new = (typed(record[name], str) for name in ("run", "page", "old_digest", "new_digest"))
        return cls(run, page, old, new, lines)

    def applied_to(self, text: str) -> str:
        restored = with_line_changes(text, self.lines)
        if (cache.digest(restored), cache.digest(text)) != (self.old_digest, self.new_digest):
            raise HarnessError("it has been edited since it was repaired")
        return restored
