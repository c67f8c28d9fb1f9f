from typing import Self

from pydantic import Field, model_validator

from memex_harness.settings.section import Section


class BrainSettings(Section):
    support_certain_below: float = Field(default=0.40, ge=0, le=1)
    support_fine_from: float = Field(default=0.60, ge=0, le=1)
    truth_weight: float = Field(default=2.0, gt=0, allow_inf_nan=False)
    lock_wait_seconds: float = Field(default=30, ge=0)

    @model_validator(mode="after")
    def _bands_are_in_order(self) -> Self:
        if self.support_certain_below > self.support_fine_from:
            raise ValueError("support_certain_below is above support_fine_from")
        return self
