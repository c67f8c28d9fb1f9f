from pydantic import Field

from memex_harness.settings.section import Section


class BrainSettings(Section):
    truth_weight: float = Field(default=2.0, gt=0, allow_inf_nan=False)
    lock_wait_seconds: float = Field(default=30, ge=0)
