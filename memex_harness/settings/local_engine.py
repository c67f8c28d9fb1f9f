"""The `[judge.local]` table."""

from pydantic import ConfigDict, Field, field_validator

from memex_harness.settings.tables import Section

DEFAULT_MODEL = "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7"
# Settings that were copied from the example of an earlier release name these, which no longer run.
_FORMER_DEFAULTS = {
    "cross-encoder/nli-MiniLM2-L6-H768",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "google/flan-t5-base",
}


class LocalSettings(Section):
    # Older releases of pydantic warn of fields that start with "model_".
    model_config = ConfigDict(protected_namespaces=())

    model_en: str = Field(default=DEFAULT_MODEL, min_length=1)
    model_zh: str = Field(default=DEFAULT_MODEL, min_length=1)
    # For English questions other than claims.
    question_model: str = Field(default=DEFAULT_MODEL, min_length=1)
    threads: int = Field(default=0, ge=0)

    @field_validator("model_en", "model_zh", "question_model")
    @classmethod
    def _follows_the_default(cls, name: str) -> str:
        return DEFAULT_MODEL if name in _FORMER_DEFAULTS else name
