from pathlib import Path

from pydantic import Field, field_validator

from memex_harness.logs import LogFormat, LogLevel
from memex_harness.settings.section import Section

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
