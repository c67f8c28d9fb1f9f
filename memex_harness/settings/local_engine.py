"""The `[judge.local]` table."""

from pydantic import Field

from memex_harness.settings.tables import Section


class LocalSettings(Section):
    model_en: str = Field(default="cross-encoder/nli-MiniLM2-L6-H768", min_length=1)
    model_zh: str = Field(default="sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", min_length=1)
    # For English questions other than claims, unless `model_en` follows instructions.
    question_model: str = Field(default="google/flan-t5-base", min_length=1)
    threads: int = Field(default=0, ge=0)
