"""The tables of the settings file, but for the judge's."""

import re
from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from memex_harness.logs import LogFormat, LogLevel
from memex_harness.text.language import Language

WikiKind = Literal["memex", "brain", "llm_wiki"]


class Section(BaseModel):
    """One table of the settings file."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


class CommandScanner(Section):
    name: str = Field(min_length=1)
    command: list[str] = Field(min_length=1)
    timeout_seconds: float = Field(default=60, gt=0)


class ScanSettings(Section):
    rule: Literal["support", "coverage"] = "support"
    coverage_certain_below: float = Field(default=0.10, ge=0, le=1)
    coverage_fine_from: float = Field(default=0.30, ge=0, le=1)
    support_certain_below: float = Field(default=0.35, ge=0, le=1)
    support_fine_from: float = Field(default=0.85, ge=0, le=1)
    weights_file: Path | None = None
    suggest_from: float = Field(default=0.50, ge=0, le=1)
    disabled: list[str] = Field(default_factory=list)
    commands: list[CommandScanner] = Field(default_factory=list)

    @field_validator("rule", mode="before")
    @classmethod
    def _in_lower_case(cls, rule: object) -> object:
        return rule.lower() if isinstance(rule, str) else rule

    @model_validator(mode="after")
    def _bands_are_in_order(self) -> Self:
        if self.coverage_certain_below > self.coverage_fine_from or self.support_certain_below > self.support_fine_from:
            raise ValueError("a *_certain_below band is above its *_fine_from")
        return self


class WikiSettings(Section):
    """Overrides of what is otherwise discovered. Folders are relative to the wiki."""

    kind: WikiKind | None = None
    pages_dir: Path | None = None
    sources_dir: Path | None = None
    butler_dir: Path | None = None
    harness_dir: Path | None = None
    language: Language | None = None
    pn_pattern: str | None = None
    private: bool = False

    @field_validator("pn_pattern")
    @classmethod
    def _compiles(cls, pattern: str | None) -> str | None:
        try:
            re.compile(f"(?:{pattern})")
        except re.error as error:
            raise ValueError(f"not a regular expression: {error}") from None
        return pattern


class ListedWiki(WikiSettings):
    """One of the wikis that the daemon serves, with overrides for it alone."""

    path: Path

    @field_validator("path")
    @classmethod
    def _resolved(cls, path: Path) -> Path:
        if not path.expanduser().is_absolute():
            raise ValueError("give the wiki's full path")
        return path.expanduser().resolve()


class SweepSettings(Section):
    max_open_tasks: int = Field(default=50, ge=0)
    max_attempts: int = Field(default=3, ge=1)
    queue_wait_seconds: float = Field(default=5, ge=0, le=3600)
    page_grace_seconds: float = Field(default=60, ge=0)
    corpus_grace_seconds: float = Field(default=3600, ge=0)


_YEAR = 365 * 86400


class DaemonSettings(Section):
    batch_pages: int = Field(default=5, ge=1)
    batch_wait_seconds: float = Field(default=10, ge=0, le=_YEAR)
    poll_seconds: float = Field(default=30, ge=0.1, le=_YEAR)
    watch: bool = True
    deep_seconds: float = Field(default=0, ge=0, le=_YEAR)
    hung_seconds: float = Field(default=600, gt=0, le=86400)
    stop_seconds: float = Field(default=60, ge=0, le=3600)
    late_seconds: float = Field(default=600, ge=0)
    metrics_port: int | None = Field(default=None, ge=1, le=65535)
    metrics_file: Path | None = None
    log_level: LogLevel = "info"
    log_format: LogFormat = "auto"

    @property
    def has_metrics(self) -> bool:
        return bool(self.metrics_port or self.metrics_file)

    @field_validator("metrics_file")
    @classmethod
    def _is_absolute(cls, path: Path | None) -> Path | None:
        if path and not path.expanduser().is_absolute():
            raise ValueError("give the file's full path")
        return path.expanduser() if path else None


class BrainSettings(Section):
    support_certain_below: float = Field(default=0.30, ge=0, le=1)
    support_fine_from: float = Field(default=0.60, ge=0, le=1)
    strict: bool = False
    truth_weight: float = Field(default=2.0, gt=0, allow_inf_nan=False)
    lock_wait_seconds: float = Field(default=30, ge=0)

    @model_validator(mode="after")
    def _bands_are_in_order(self) -> Self:
        if self.support_certain_below > self.support_fine_from:
            raise ValueError("support_certain_below is above support_fine_from")
        return self
