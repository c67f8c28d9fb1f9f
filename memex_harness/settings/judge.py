import json
import re
from dataclasses import field
from pathlib import Path
from typing import Annotated, Any, Literal

from memex_harness.languages import Language
from memex_harness.settings.section import Checked, Section, setting

EngineName = Literal["local", "jev", "laya", "skill", "chat"]
QuestionType = Literal["noul", "choice", "score"]


def _sendable(fields: dict[str, Any]) -> dict[str, Any]:
    try:
        json.dumps(fields)
    except TypeError:
        raise ValueError("JSON has no dates or times; write them in quotes") from None
    return fields


def _header_lines(headers: dict[str, str]) -> dict[str, str]:
    if not all(re.fullmatch(r"[\w-]+: [!-~][ -~]*", f"{name}: {value}", re.ASCII) for name, value in headers.items()):
        raise ValueError("a header is one line of ASCII, with no space in its name")
    return headers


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


class Route(Section):
    """One row of the routing table. A condition left out always holds."""

    types: list[QuestionType] | None = None
    language: Language | None = None
    options_above: int | None = setting(None, ge=0)
    engine: EngineName | Literal["remote"]


class PriceSettings(Section):
    """In dollars. A cost that the service itself reports stands over these."""

    # For a million tokens.
    input_price: float | None = setting(None, ge=0)
    output_price: float | None = setting(None, ge=0)
    # Where neither of those is set.
    cost_per_question: float | None = setting(None, ge=0)


class ServerSettings(PriceSettings):
    """What is left out is the engine's own default."""

    url: str | None = None
    model: str | None = None
    key_env: str | None = setting(None, pattern=r"^[A-Za-z_][A-Za-z0-9_]*$")
    key_file: Path | None = None
    timeout_seconds: float = setting(60, gt=0)
    retries: int = setting(2, ge=0, le=10)
    bypass_proxy: bool = False
    headers: Annotated[dict[str, str], Checked(_header_lines)] = setting({})
    # Fields that are added to every request, in place of ours of the same name.
    extra: Annotated[dict[str, Any], Checked(_sendable)] = setting({})


class ChatSettings(ServerSettings):
    # A model that thinks first may take minutes.
    timeout_seconds: float = setting(300, gt=0)
    temperature: float = setting(0, ge=0, le=2)
    # How much of the model's context a request and its reply may fill.
    context_tokens: int | None = setting(None, ge=2_000)
    batch_size: int | None = setting(None, ge=1, le=500)


# No tool, MCP server, hook or plug-in, since all that the agent needs is in the prompt; and no transcript of the wiki.
_CLAUDE = [
    *("claude", "-p", "--tools", "", "--strict-mcp-config", "--no-session-persistence", "--safe-mode"),
    *("--output-format", "json", "--json-schema", "{schema}"),
]


class SkillSettings(PriceSettings):
    command: list[str] = setting(_CLAUDE, min_length=1)
    batch_size: int = setting(50, ge=1, le=500)
    context_tokens: int = setting(40_000, ge=2_000)
    timeout_seconds: float = setting(600, gt=0)


class BudgetSettings(Section):
    claims_per_run: int = setting(5_000, ge=0)
    claims_per_day: int = setting(20_000, ge=0)
    cost_per_run: float = setting(1.0, ge=0)
    cost_per_day: float = setting(5.0, ge=0)


class JournalSettings(Section):
    max_bytes: int = setting(1_000_000, ge=1_000)
    merge_window: int = setting(100, ge=0)
    precedents: int = setting(3, ge=0, le=10)
    precedents_from_reviews: int = setting(50, ge=1)
    precedents_from_agreement: float = setting(0.95, ge=0, le=1)
    half_life_days: float = setting(90, gt=0)


_ROUTES = [
    Route(options_above=20, engine="remote"),
    Route(types=["choice", "score"], language="zh", engine="remote"),
    Route(engine="local"),
]


class JudgeSettings(Section):
    # Naming an engine here is the consent to use it.
    engines: list[EngineName] = setting(["local"], min_length=1)
    routes: list[Route] = setting(_ROUTES)
    threshold: float = setting(0.8, gt=0.5, le=1)
    calibration_file: Path | None = None
    budget: BudgetSettings = field(default_factory=BudgetSettings)
    journal: JournalSettings = field(default_factory=JournalSettings)
    local: LocalSettings = field(default_factory=LocalSettings)
    jev: ServerSettings = field(default_factory=ServerSettings)
    laya: ServerSettings = field(default_factory=ServerSettings)
    chat: ChatSettings = field(default_factory=ChatSettings)
    skill: SkillSettings = field(default_factory=SkillSettings)

    @property
    def named_engines(self) -> list[EngineName]:
        """A route that names an engine is consent to it too."""
        routed = [route.engine for route in self.routes if route.engine not in ("local", "remote")]
        return list(dict.fromkeys([*self.engines, *routed]))
