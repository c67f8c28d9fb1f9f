from collections.abc import Sequence
from typing import Protocol

from memex_harness.errors import HarnessError
from memex_harness.judge.questions import Abstention, Answer, Inquiry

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


class Engine(Protocol):
    name: str
    # Changes with whatever would make it answer differently.
    identity: str
    # Whether a question leaves this host.
    remote: bool
    deterministic: bool
    cost_per_question: float
    # How many claims it is best given at once.
    batch_size: int

    def describe(self) -> str:
        """How it is set up, in a line; or a SetupError. It sends nothing and loads nothing."""

    def answer(self, queries: Sequence[Inquiry]) -> list[Answer | Abstention]:
        """One reply for each query, in order; or an EngineError."""
