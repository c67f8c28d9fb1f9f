"""The default engine: an entailment model in this process."""

import contextlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from memex_harness.cache import digest
from memex_harness.errors import HarnessError, cause_of
from memex_harness.judge.engines.base import SetupError
from memex_harness.judge.questions import Abstention, Answer, CitedClaim, Inquiry, as_text
from memex_harness.scoring.models.checkpoint import fetch_checkpoint, find_checkpoint, version_of
from memex_harness.settings.local_engine import LocalSettings

if TYPE_CHECKING:
    from memex_harness.scoring.models.entailment import EntailmentModel

# Raise it when the way of reading changes, so that claims are read again. The calibration is then due too.
_METHOD = "4"


class LocalEngine:
    name = "local"
    remote = False
    deterministic = True
    cost_per_question = 0.0
    batch_size = 16

    def __init__(self, settings: LocalSettings) -> None:
        # The name of each model, by its setting.
        self._names: dict[str, str] = {key: name for key, name in vars(settings).items() if key != "threads"}
        self._threads = settings.threads
        self._loaded: dict[str, EntailmentModel] = {}
        self.identity = f"local:{digest(_METHOD, version_of(settings.model_en), version_of(settings.model_zh))[:8]}"

    def describe(self) -> str:
        states = []
        for setting, name in self._names.items():
            with self._naming_faults(setting):
                states.append(f"{name} ({'ready' if find_checkpoint(name) else 'fetched on first use'})")
        return ", ".join(dict.fromkeys(states))

    def answer(self, queries: Sequence[Inquiry]) -> list[Answer | Abstention]:
        from memex_harness.judge.local.claims import read_claims
        from memex_harness.judge.local.general import answer_question

        answers: dict[int, Answer | Abstention] = {}
        claims: dict[EntailmentModel, dict[int, CitedClaim]] = defaultdict(dict)
        for at, query in enumerate(queries):
            model = self._model(_setting_for(query))
            if not all(map(model.can_read, _texts(query))):
                answers[at] = Abstention("its model cannot read this language")
            elif query.claim:
                claims[model][at] = query.claim
            else:
                answers[at] = answer_question(model, query)
        for model, batch in claims.items():
            answers |= zip(batch, read_claims(model, list(batch.values())), strict=True)
        return [answers[at] for at in range(len(queries))]

    def _model(self, setting: str) -> "EntailmentModel":
        from memex_harness.scoring.models.entailment import EntailmentModel

        name = self._names[setting]
        if name not in self._loaded:
            with self._naming_faults(setting):
                self._loaded[name] = EntailmentModel(find_checkpoint(name) or fetch_checkpoint(name), self._threads)
        return self._loaded[name]

    @contextlib.contextmanager
    def _naming_faults(self, setting: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            # The libraries that read a damaged model raise all kinds, even a bare Exception.
            named = "" if isinstance(error, HarnessError) else f"{self._names[setting]}: "
            raise SetupError(named + cause_of(error), f"check judge.local.{setting}") from None


def _setting_for(query: Inquiry) -> str:
    return "question_model" if query.language == "en" and not query.claim else f"model_{query.language}"


def _texts(query: Inquiry) -> list[str]:
    if query.claim:
        return [query.claim.text, query.claim.passage]
    return [as_text(query.state), as_text([query.question.instructions, query.question.options])]
