"""The `[judge.local]` table."""

from typing import Annotated

from memex_harness.settings.section import Checked, Section, setting

DEFAULT_MODEL = "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7"
# Settings that were copied from the example of an earlier release name these, which no longer run.
_FORMER_DEFAULTS = {
    "cross-encoder/nli-MiniLM2-L6-H768",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "google/flan-t5-base",
}
_Model = Annotated[str, Checked(lambda name: DEFAULT_MODEL if name in _FORMER_DEFAULTS else name)]


class LocalSettings(Section):
    model_en: _Model = setting(DEFAULT_MODEL, min_length=1)
    model_zh: _Model = setting(DEFAULT_MODEL, min_length=1)
    # For English questions other than claims.
    question_model: _Model = setting(DEFAULT_MODEL, min_length=1)
    threads: int = setting(0, ge=0)
