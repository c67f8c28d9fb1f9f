"""Compares a sentence with its best places: whether they hold it, and whether they prove it wrong."""

from typing import NamedTuple

from memex_harness.findings import IssueType
from memex_harness.index.corpus import Corpus
from memex_harness.index.places import Placed
from memex_harness.languages import Message
from memex_harness.text.quantities import TIMES
from memex_harness.text.quantity_comparison import mismatches

_FOLLOWS, _HELD = 0.6, 0.7


class Proof(NamedTuple):
    issue_type: IssueType
    message: Message
    # The source's words.
    evidence: str
    missing: tuple[str, ...] = ()


class Likeness(NamedTuple):
    is_traced: bool = False
    fault: Proof | None = None
    # The sentence's words that its places lack, as far as they were compared.
    missing: tuple[str, ...] = ()


NO_LIKENESS = Likeness()


class Comparer:
    def __init__(self, corpus: Corpus, subject: tuple[str, ...]) -> None:
        self._corpus, self._subject = corpus, subject

    def likeness(self, text: str, placed: Placed) -> Likeness:
        if placed.both < _FOLLOWS:
            return NO_LIKENESS
        passage = "\n".join(self._corpus[at].text for _, run in placed.places[:2] for at in run)
        for wrong in mismatches(text, passage):
            if not (wrong.given and wrong.is_sure):
                return NO_LIKENESS
            ours, theirs = wrong.wordings
            kind = IssueType.WRONG_DATE if wrong.stated.kind in TIMES else IssueType.WRONG_NUMBER
            return Likeness(fault=Proof(kind, Message("claims.OTHER_NUMBER", ours=ours, theirs=theirs), passage))
        return Likeness(placed.both >= _HELD)
