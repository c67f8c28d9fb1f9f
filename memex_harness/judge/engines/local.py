"""The default engine: small models in this process, one for each language."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from memex_harness.cache import digest
from memex_harness.errors import HarnessError, cause_of
from memex_harness.judge.engines.base import SetupError
from memex_harness.judge.local.store import cached_model, checkpoint_in, is_folder, obtain_model
from memex_harness.judge.questions import Abstention, Answer, Query, as_text
from memex_harness.settings.judge import LocalSettings
from memex_harness.text.language import Language

if TYPE_CHECKING:
    from memex_harness.judge.local.models import EmbeddingModel, InstructionModel

# Raise it when a prompt or a signal changes, so that stored opinions are asked for again.
_METHOD = "1"
_EMBEDDING_ONLY = Abstention("its model for this language can only compare a claim with a passage")


class LocalEngine:
    name = "local"
    remote = False
    deterministic = True
    cost_per_question = 0.0
    batch_size = 64

    def __init__(self, settings: LocalSettings) -> None:
        self._names: dict[Language, str] = {"en": settings.model_en, "zh": settings.model_zh}
        self._threads = settings.threads
        self._embedding_default = LocalSettings.model_fields["model_zh"].default
        self._loaded: dict[str, InstructionModel | EmbeddingModel] = {}
        self.identity = f"local:{digest(_METHOD, *self._names.values())[:8]}"

    def describe(self) -> str:
        states = []
        for language, name in self._names.items():
            try:
                if is_folder(name):
                    checkpoint_in(Path(name).expanduser())
                state = "ready" if is_folder(name) or cached_model(name) else "fetched on first use"
            except (HarnessError, OSError) as error:
                raise SetupError(cause_of(error), f"mend judge.local.model_{language}") from None
            states.append(f"{language} {name} ({state})")
        return ", ".join(states)

    def answer(self, queries: Sequence[Query]) -> list[Answer | Abstention]:
        answers: dict[int, Answer | Abstention] = {}
        for language in self._names:
            if asked := {at: query for at, query in enumerate(queries) if query.language == language}:
                answers |= self._answer_in(language, asked)
        return [answers[at] for at in range(len(queries))]

    def _answer_in(self, language: Language, queries: dict[int, Query]) -> dict[int, Answer | Abstention]:
        # No model is fetched only to abstain.
        if self._names[language] == self._embedding_default and not any(query.claim for query in queries.values()):
            return dict.fromkeys(queries, _EMBEDDING_ONLY)
        from memex_harness.judge.local import instructed, likeness
        from memex_harness.judge.local.models import EmbeddingModel

        model = self._model(language)
        answers: dict[int, Answer | Abstention] = {
            at: Abstention("its model cannot read this language")
            for at, query in queries.items()
            if not all(map(model.can_read, _texts(query)))
        }
        readable = {at: query for at, query in queries.items() if at not in answers}
        if isinstance(model, EmbeddingModel):
            answers |= dict.fromkeys(readable, _EMBEDDING_ONLY)
            claims = {at: query.claim for at, query in readable.items() if query.claim}
            return answers | dict(zip(claims, likeness.answer_with(model, list(claims.values())), strict=True))
        return answers | dict(zip(readable, instructed.answer_with(model, list(readable.values())), strict=True))

    def _model(self, language: Language) -> "InstructionModel | EmbeddingModel":
        from memex_harness.judge.local.models import load_model

        name = self._names[language]
        if name not in self._loaded:
            try:
                self._loaded[name] = load_model(obtain_model(name), self._threads)
            except Exception as error:
                # The libraries that read a damaged model raise all kinds, even a bare Exception.
                cause = cause_of(error) if isinstance(error, HarnessError) else f"{name}: {cause_of(error)}"
                raise SetupError(cause, f"check judge.local.model_{language}") from None
        return self._loaded[name]


def _texts(query: Query) -> list[str]:
    if query.claim:
        return [query.claim.text, query.claim.passage]
    return [as_text(query.state), as_text([query.question.instructions, query.question.options])]
