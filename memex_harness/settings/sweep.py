from pydantic import Field

from memex_harness.settings.section import Section


class SweepSettings(Section):
    max_open_tasks: int = Field(default=50, ge=0)
    max_attempts: int = Field(default=3, ge=1)
    queue_wait_seconds: float = Field(default=5, ge=0, le=3600)
    page_grace_seconds: float = Field(default=60, ge=0)
    corpus_grace_seconds: float = Field(default=3600, ge=0)
