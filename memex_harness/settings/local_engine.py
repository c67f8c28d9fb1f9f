"""The `[judge.local]` table."""

from typing import Annotated

from memex_harness.settings.section import Checked, Section, setting

_ENGLISH = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
_MULTILINGUAL = "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7"
# Settings that were copied from the example of an earlier release name its defaults, which no longer run.
_SUCCESSORS = {
    "cross-encoder/nli-MiniLM2-L6-H768": _ENGLISH,
    "google/flan-t5-base": _ENGLISH,
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": _MULTILINGUAL,
}
_Model = Annotated[str, Checked(lambda name: _SUCCESSORS.get(name, name))]


class LocalSettings(Section):
    model_en: _Model = setting(_ENGLISH, min_length=1)
    model_zh: _Model = setting(_MULTILINGUAL, min_length=1)
    # For English questions other than claims.
    question_model: _Model = setting(_ENGLISH, min_length=1)
    # Finds the place of a sentence that is in another language than its source. Empty for none.
    encoder: str = setting("sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2")
    threads: int = setting(0, ge=0)
