"""What comparing a sentence with its best places can show."""

from typing import NamedTuple

from memex_harness.findings import IssueType
from memex_harness.languages import Message


class Difference(NamedTuple):
    """A detail that a sentence has changed, where it otherwise follows its source."""

    issue_type: IssueType
    message: Message
    # The sentence's words, and the offset of the source's in the text that was compared.
    words: str
    at: int


class Proof(NamedTuple):
    difference: Difference
    # The source's words around it, and the position of their paragraph; -1 if there are none.
    evidence: str
    position: int
    # The paragraphs that the sentence should cite, if it cites others.
    run: range = range(0)


class Likeness(NamedTuple):
    is_traced: bool = False
    # The sentence's words that stand in the way. A sentence that is far from any place has none listed.
    missing: tuple[str, ...] = ()
    fault: Proof | None = None


TRACED, NO_LIKENESS = Likeness(is_traced=True), Likeness()
