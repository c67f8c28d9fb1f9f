from pathlib import Path
from typing import Literal

from pydantic import Field, JsonValue

from memex_harness.settings.local_engine import LocalSettings
from memex_harness.settings.tables import Section
from memex_harness.text.language import Language

EngineName = Literal["local", "jev", "laya", "skill", "chat"]
QuestionType = Literal["noul", "choice", "score"]


class Route(Section):
    """One row of the routing table. A condition left out always holds."""

    types: list[QuestionType] | None = None
    language: Language | None = None
    options_above: int | None = Field(default=None, ge=0)
    engine: EngineName | Literal["remote"]


class ServerSettings(Section):
    """What is left out is the engine's own default."""

    url: str | None = None
    model: str | None = None
    key_env: str | None = Field(default=None, pattern=r"^[A-Za-z_][A-Za-z0-9_]*$")
    key_file: Path | None = None
    timeout_seconds: float = Field(default=60, gt=0)
    retries: int = Field(default=2, ge=0, le=10)
    bypass_proxy: bool = False
    cost_per_question: float | None = Field(default=None, ge=0)
    # Fields that are added to every request, in place of ours of the same name.
    extra: dict[str, JsonValue] = Field(default_factory=dict)


class ChatSettings(ServerSettings):
    # A model that thinks first may take minutes.
    timeout_seconds: float = Field(default=300, gt=0)
    temperature: float = Field(default=0, ge=0, le=2)


# No built-in tool and no MCP server, since all that the agent needs is in the prompt; and no transcript of the wiki.
_CLAUDE = [
    *("claude", "-p", "--tools", "", "--strict-mcp-config", "--no-session-persistence"),
    *("--output-format", "json", "--json-schema", "{schema}"),
]


class SkillSettings(Section):
    command: list[str] = Field(default=_CLAUDE, min_length=1)
    batch_size: int = Field(default=10, ge=1, le=100)
    timeout_seconds: float = Field(default=300, gt=0)
    cost_per_question: float = Field(default=0.01, ge=0)


class BudgetSettings(Section):
    claims_per_run: int = Field(default=5_000, ge=0)
    claims_per_day: int = Field(default=20_000, ge=0)
    cost_per_run: float = Field(default=1.0, ge=0)
    cost_per_day: float = Field(default=5.0, ge=0)


class JournalSettings(Section):
    max_bytes: int = Field(default=1_000_000, ge=1_000)
    merge_window: int = Field(default=100, ge=0)
    precedents: int = Field(default=3, ge=0, le=10)
    precedents_from_reviews: int = Field(default=50, ge=1)
    precedents_from_agreement: float = Field(default=0.95, ge=0, le=1)
    half_life_days: float = Field(default=90, gt=0)


_ROUTES = [
    {"options_above": 20, "engine": "remote"},
    {"types": ["choice", "score"], "language": "zh", "engine": "remote"},
    {"engine": "local"},
]


class JudgeSettings(Section):
    # Naming an engine here is the consent to use it.
    engines: list[EngineName] = Field(default=["local"], min_length=1)
    routes: list[Route] = Field(default_factory=lambda: [Route.model_validate(route) for route in _ROUTES])
    threshold: float = Field(default=0.8, gt=0.5, le=1)
    calibration_file: Path | None = None
    budget: BudgetSettings = Field(default_factory=BudgetSettings)
    journal: JournalSettings = Field(default_factory=JournalSettings)
    local: LocalSettings = Field(default_factory=LocalSettings)
    jev: ServerSettings = Field(default_factory=ServerSettings)
    laya: ServerSettings = Field(default_factory=ServerSettings)
    chat: ChatSettings = Field(default_factory=ChatSettings)
    skill: SkillSettings = Field(default_factory=SkillSettings)
