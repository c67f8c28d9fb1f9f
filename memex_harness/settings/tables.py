"""The tables of the settings file, but for the judge's."""

import re
from pathlib import Path
from typing import Annotated, Literal

from memex_harness.languages import Language
from memex_harness.logs import LogFormat, LogLevel
from memex_harness.settings.section import Checked, Section, setting

WikiKind = Literal["memex", "brain", "llm_wiki"]


def _in_lower_case(value: object) -> object:
    return value.lower() if isinstance(value, str) else value


def _compilable(pattern: str | None) -> str | None:
    try:
        re.compile(f"(?:{pattern})")
    except re.error as error:
        raise ValueError(f"not a regular expression: {error}") from None
    return pattern


def _full_path(path: Path) -> Path:
    if not path.expanduser().is_absolute():
        raise ValueError("give the full path")
    return path.expanduser()


class CommandScanner(Section):
    name: str = setting(min_length=1)
    command: list[str] = setting(min_length=1)
    timeout_seconds: float = setting(60, gt=0)


class ScanSettings(Section):
    rule: Annotated[Literal["support", "coverage"], Checked(_in_lower_case, before_its_type=True)] = "support"
    coverage_certain_below: float = setting(0.10, ge=0, le=1)
    coverage_fine_from: float = setting(0.30, ge=0, le=1)
    support_certain_below: float = setting(0.35, ge=0, le=1)
    support_fine_from: float = setting(0.85, ge=0, le=1)
    weights_file: Path | None = None
    suggest_from: float = setting(0.50, ge=0, le=1)
    disabled: list[str] = setting([])
    commands: list[CommandScanner] = setting([])

    def __post_init__(self) -> None:
        if self.coverage_certain_below > self.coverage_fine_from or self.support_certain_below > self.support_fine_from:
            raise ValueError("a *_certain_below band is above its *_fine_from")


class WikiSettings(Section):
    """Overrides of what is otherwise discovered. Folders are relative to the wiki."""

    kind: WikiKind | None = None
    pages_dir: Path | None = None
    sources_dir: Path | None = None
    butler_dir: Path | None = None
    harness_dir: Path | None = None
    language: Language | None = None
    pn_pattern: Annotated[str | None, Checked(_compilable)] = None
    private: bool = False


class ListedWiki(WikiSettings):
    """One of the wikis that the daemon serves, with overrides for it alone."""

    path: Annotated[Path, Checked(lambda path: _full_path(path).resolve())]


class SweepSettings(Section):
    max_open_tasks: int = setting(50, ge=0)
    max_attempts: int = setting(3, ge=1)
    queue_wait_seconds: float = setting(5, ge=0, le=3600)
    page_grace_seconds: float = setting(60, ge=0)
    corpus_grace_seconds: float = setting(3600, ge=0)


_YEAR = 365 * 86400


class DaemonSettings(Section):
    batch_pages: int = setting(5, ge=1)
    batch_wait_seconds: float = setting(10, ge=0, le=_YEAR)
    poll_seconds: float = setting(30, ge=0.1, le=_YEAR)
    watch: bool = True
    deep_seconds: float = setting(0, ge=0, le=_YEAR)
    hung_seconds: float = setting(600, gt=0, le=86400)
    stop_seconds: float = setting(60, ge=0, le=3600)
    late_seconds: float = setting(600, ge=0)
    metrics_port: int | None = setting(None, ge=1, le=65535)
    metrics_file: Annotated[Path, Checked(_full_path)] | None = None
    log_level: LogLevel = "info"
    log_format: LogFormat = "auto"

    @property
    def has_metrics(self) -> bool:
        return bool(self.metrics_port or self.metrics_file)


class BrainSettings(Section):
    support_certain_below: float = setting(0.30, ge=0, le=1)
    support_fine_from: float = setting(0.60, ge=0, le=1)
    strict: bool = False
    truth_weight: float = setting(2.0, gt=0, allow_inf_nan=False)
    lock_wait_seconds: float = setting(30, ge=0)

    def __post_init__(self) -> None:
        if self.support_certain_below > self.support_fine_from:
            raise ValueError("support_certain_below is above support_fine_from")
