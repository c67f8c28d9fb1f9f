"""`hallucin_attempts.jsonl`: how often each page's task was marked done without the page getting better."""

from collections.abc import Collection, Mapping
from dataclasses import asdict, dataclass

from memex_harness.layout import Layout
from memex_harness.store.records import Record, read_records, typed, write_records


@dataclass(frozen=True, slots=True)
class Attempt:
    # The issues that the page had when its task was last queued or finished.
    issues: tuple[str, ...]
    failures: int = 0
    # The verb of the task that is out, if one is.
    verb: str = ""
    # How many finished lines had this page and verb then. One more means that ours was marked done, not lost.
    finished_before: int = 0

    def is_spent(self, issues: Collection[str], limit: int) -> bool:
        """Whether the page waits for a person. A new issue gives the butler new attempts."""
        return self.failures >= limit and not self.verb and set(issues) <= set(self.issues)


class Attempts:
    def __init__(self, layout: Layout) -> None:
        self.path = layout.harness_dir / "hallucin_attempts.jsonl"
        pages, self.problems = read_records(self.path, _parse)
        self.pages: dict[str, Attempt] = dict(pages)

    def save(self, pages: Mapping[str, Attempt]) -> None:
        write_records(self.path, ({"page": slug} | asdict(pages[slug]) for slug in sorted(pages)))


def _parse(record: Record) -> tuple[str, Attempt]:
    issues = tuple(typed(issue, str) for issue in typed(record["issues"], list))
    failures, finished = typed(record["failures"], int), typed(record["finished_before"], int)
    return typed(record["page"], str), Attempt(issues, failures, typed(record["verb"], str), finished)
