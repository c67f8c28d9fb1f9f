"""The default engine: an entailment model in this process."""

import contextlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from memex_harness.audit.checked_claims import CheckedClaim
from memex_harness.cache import digest
from memex_harness.errors import HarnessError, cause_of
from memex_harness.judge.engines.base import Engine, Reply, SetupError
from memex_harness.judge.questions import Inquiry, Opinion, as_text
from memex_harness.judge.spending import Meter
from memex_harness.scoring.models.checkpoint import fetch_checkpoint, find_checkpoint, version_of
from memex_harness.settings.judge import LocalSettings

if TYPE_CHECKING:
    from memex_harness.scoring.models.entailment import EntailmentModel

# Raise it when the way of reading changes, so that claims are read again. The calibration is then due too.
_METHOD = "4"


class LocalEngine(Engine):
    name = "local"
    remote = False
    deterministic = True
    meter = Meter()
    batch_size = 16

    def __init__(self, settings: LocalSettings) -> None:
        # The name of each entailment model, by its setting.
        self._names: dict[str, str] = {key: name for key, name in vars(settings).items() if "model" in key}
        self._threads = settings.threads
        self._loaded: dict[str, EntailmentModel | SetupError] = {}
        self.identity = f"local:{digest(_METHOD, version_of(settings.model_en), version_of(settings.model_zh))[:8]}"

    def describe(self) -> str:
        states = []
        for setting, name in self._names.items():
            with self._naming_faults(setting):
                states.append(f"{name} ({'ready' if find_checkpoint(name) else 'fetched on first use'})")
        return ", ".join(dict.fromkeys(states))

    def answer(self, inquiries: Sequence[Inquiry]) -> list[Reply]:
        from memex_harness.judge.local.claims import read_claims
        from memex_harness.judge.local.general import answer_question

        replies: dict[int, Reply] = {}
        claims: dict[EntailmentModel, dict[int, CheckedClaim]] = defaultdict(dict)
        for at, inquiry in enumerate(inquiries):
            # One language's model may be missing while the other works.
            if isinstance(model := self._model(_setting_for(inquiry)), SetupError):
                replies[at] = model
            elif not all(map(model.can_read, _texts(inquiry))):
                replies[at] = Opinion(reason="its model cannot read this language")
            elif inquiry.claim:
                claims[model][at] = inquiry.claim
            else:
                replies[at] = answer_question(model, inquiry)
        for reader, batch in claims.items():
            replies |= zip(batch, read_claims(reader, list(batch.values())), strict=True)
        return [replies[at] for at in range(len(inquiries))]

    def _model(self, setting: str) -> "EntailmentModel | SetupError":
        from memex_harness.scoring.models.entailment import EntailmentModel

        name = self._names[setting]
        try:
            if name not in self._loaded:
                with self._naming_faults(setting):
                    self._loaded[name] = EntailmentModel(find_checkpoint(name) or fetch_checkpoint(name), self._threads)
        except SetupError as error:
            self._loaded[name] = error
        return self._loaded[name]

    @contextlib.contextmanager
    def _naming_faults(self, setting: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            # The libraries that read a damaged model raise all kinds, even a bare Exception.
            named = "" if isinstance(error, HarnessError) else f"{self._names[setting]}: "
            raise SetupError(named + cause_of(error), f"check judge.local.{setting}") from None


def _setting_for(inquiry: Inquiry) -> str:
    return "question_model" if inquiry.language == "en" and not inquiry.claim else f"model_{inquiry.language}"


def _texts(inquiry: Inquiry) -> list[str]:
    if inquiry.claim:
        return [inquiry.claim.text, inquiry.claim.passage]
    return [as_text(inquiry.state), as_text([inquiry.question.instructions, inquiry.question.options])]
