"""What became of each sentence of a page."""

from typing import Literal, NamedTuple, get_args

Status = Literal["traced", "uncertain", "unbacked", "unchecked", "comment"]
STATUSES: tuple[Status, ...] = get_args(Status)
SentenceKind = Literal["quote", "cited", "uncited"]


class Trace(NamedTuple):
    """A sentence, list item or table row."""

    # In the page's text, as `text.encoding.decode` gives it.
    span: tuple[int, int]
    # Without markup or citations.
    text: str
    status: Status
    # The best first, whatever the status: `FILE:FIRST-LAST`, `FILE#page=N` or a PN.
    evidence: tuple[str, ...] = ()
    kind: SentenceKind = "uncited"
    # Why it is unchecked.
    cause: str = ""
