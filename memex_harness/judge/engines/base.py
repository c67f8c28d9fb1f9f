"""What every engine is."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence

from memex_harness.errors import HarnessError
from memex_harness.judge.questions import Inquiry, Opinion
from memex_harness.judge.spending import Meter

MAX_REPLY_BYTES = 8 * 2**20


class EngineError(HarnessError):
    """The engine is down, or its reply made no sense. The message holds no key."""


class QuestionError(EngineError):
    """The engine is up, and may answer the next question: it refused this one, or garbled its reply."""


class SetupError(EngineError):
    """A failure that only the operator can mend."""

    def __init__(self, fault: str, mend: str) -> None:
        super().__init__(f"{fault}; {mend}")
        self.fault, self.mend = fault, mend


Reply = Opinion | EngineError


class Engine(ABC):
    name: str
    # Changes with whatever would make it answer differently.
    identity: str
    # Whether a question leaves this host.
    remote: bool
    deterministic: bool
    meter: Meter
    # How many claims it is best given at once.
    batch_size: int

    @abstractmethod
    def describe(self) -> str:
        """How it is set up, in a line; or a SetupError. It sends nothing and loads nothing."""

    @abstractmethod
    def answer(self, inquiries: Sequence[Inquiry]) -> Sequence[Reply]:
        """One reply for each, in order. It raises an EngineError if it has none at all."""

    def count_that_fit(self, inquiries: Sequence[Inquiry]) -> int:
        """How many of the first it takes in one request."""
        return min(len(inquiries), self.batch_size)

    def requests(self, inquiries: Sequence[Inquiry]) -> Iterator[Sequence[Inquiry]]:
        done = 0
        while done < len(inquiries):
            count = self.count_that_fit(inquiries[done : done + self.batch_size])
            yield inquiries[done : done + count]
            done += count

    def tokens_for(self, inquiries: Sequence[Inquiry]) -> int:
        """About how many it would send."""
        return 0
