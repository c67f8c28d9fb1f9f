"""The default engine: small models in this process, each given only the language that it reads."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from memex_harness.cache import digest
from memex_harness.errors import HarnessError, cause_of
from memex_harness.judge.engines.base import SetupError
from memex_harness.judge.questions import Abstention, Answer, Inquiry, as_text
from memex_harness.scoring.models.download import cached_model, checkpoint_in, is_folder, obtain_model
from memex_harness.settings.local_engine import LocalSettings

if TYPE_CHECKING:
    from memex_harness.scoring.models.runners import Model

# Raise it when a prompt or a signal changes, so that stored opinions are asked for again.
_METHOD = "1"
_CLAIMS_ONLY = Abstention("its model for this language can only compare a claim with a passage")


class LocalEngine:
    name = "local"
    remote = False
    deterministic = True
    cost_per_question = 0.0
    batch_size = 64

    def __init__(self, settings: LocalSettings) -> None:
        # The name of each model, by its setting.
        self._names = settings.model_dump(exclude={"threads"})
        self._threads = settings.threads
        self._loaded: dict[str, Model] = {}
        self.identity = f"local:{digest(_METHOD, settings.model_en, settings.model_zh)[:8]}"

    def describe(self) -> str:
        states = []
        for setting, name in self._names.items():
            try:
                if is_folder(name):
                    checkpoint_in(Path(name).expanduser())
                states.append(
                    f"{name} ({'ready' if is_folder(name) or cached_model(name) else 'fetched on first use'})"
                )
            except (HarnessError, OSError) as error:
                raise SetupError(cause_of(error), f"mend judge.local.{setting}") from None
        return ", ".join(dict.fromkeys(states))

    def answer(self, queries: Sequence[Inquiry]) -> list[Answer | Abstention]:
        answers: dict[int, Answer | Abstention] = {}
        groups: dict[Model, dict[int, Inquiry]] = defaultdict(dict)
        for at, query in enumerate(queries):
            if not (model := self._model_for(query)):
                answers[at] = _CLAIMS_ONLY
            elif not all(map(model.can_read, _texts(query))):
                answers[at] = Abstention("its model cannot read this language")
            else:
                groups[model][at] = query
        for model, group in groups.items():
            answers |= zip(group, _answer_with(model, list(group.values())), strict=True)
        return [answers[at] for at in range(len(queries))]

    def _model_for(self, query: Inquiry) -> "Model | None":
        own = f"model_{query.language}"
        if query.claim:
            return self._model(own)
        # The default models for claims follow no instructions, and need not be fetched to find that out.
        named = [own] if self._names[own] != LocalSettings.model_fields[own].default else []
        models = map(self._model, [*named, "question_model"] if query.language == "en" else named)
        return next((model for model in models if model.follows_instructions), None)

    def _model(self, setting: str) -> "Model":
        from memex_harness.scoring.models.runners import load_model

        name = self._names[setting]
        if name not in self._loaded:
            try:
                self._loaded[name] = load_model(obtain_model(name), self._threads)
            except Exception as error:
                # The libraries that read a damaged model raise all kinds, even a bare Exception.
                cause = cause_of(error) if isinstance(error, HarnessError) else f"{name}: {cause_of(error)}"
                raise SetupError(cause, f"check judge.local.{setting}") from None
        return self._loaded[name]


def _answer_with(model: "Model", queries: list[Inquiry]) -> list[Answer | Abstention]:
    from memex_harness.judge.local import entailed, instructed, likeness
    from memex_harness.scoring.models import runners

    if isinstance(model, runners.InstructionModel):
        return instructed.answer_with(model, queries)
    claims = [query.claim for query in queries if query.claim]
    if isinstance(model, runners.EntailmentModel):
        return entailed.answer_with(model, claims)
    assert isinstance(model, runners.EmbeddingModel)
    return likeness.answer_with(model, claims)


def _texts(query: Inquiry) -> list[str]:
    if query.claim:
        return [query.claim.text, query.claim.passage]
    return [as_text(query.state), as_text([query.question.instructions, query.question.options])]
