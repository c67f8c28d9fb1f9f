from typing import Literal, Self

from pydantic import Field, field_validator, model_validator

from memex_harness.settings.section import Section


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
