"""A page's parts, as `harness brain show` gives them to programs."""

from typing import Any

from memex_harness.brain.dates import first_day
from memex_harness.brain.entries import read_page


def parts_of(text: str) -> dict[str, Any]:
    page = read_page(text)
    real: list[dict[str, str]] = []
    misdated: list[dict[str, str]] = []
    # As in GBrain, the entries that citations make come last.
    for entry in sorted(page.entries, key=lambda entry: entry.form == "citation"):
        record = {name: getattr(entry, name) for name in ("date", "source", "summary", "detail")}
        record["zone"] = "timeline" if page.zones.in_timeline(entry.span.start) else "compiled_truth"
        (real if first_day(entry.date) else misdated).append(record)
    return {
        "compiled_truth": page.zones.compiled_truth,
        "timeline": page.zones.timeline,
        "entries": real,
        "misdated_entries": misdated,
    }
