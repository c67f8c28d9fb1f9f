"""What every table of the settings is made of.

The tables are plain dataclasses, and pydantic is imported only when there are values to validate: loading it is a
fifth of the time that a draft's scan takes.
"""

import copy
import dataclasses
import functools
from collections.abc import Callable
from typing import Any, ClassVar, Self, dataclass_transform


def setting(default: Any = dataclasses.MISSING, **limits: object) -> Any:
    """A field with limits that pydantic's `Field` knows, such as `ge` or `min_length`."""
    if isinstance(default, list | dict):
        return dataclasses.field(default_factory=lambda: copy.copy(default), metadata=limits)
    return dataclasses.field(default=default, metadata=limits)


class Checked:
    """In `Annotated`: a function that returns the value to use, or raises `ValueError`."""

    def __init__(self, function: Callable[[Any], object], *, before_its_type: bool = False) -> None:
        self._function, self._before_its_type = function, before_its_type

    def __get_pydantic_core_schema__(self, source: Any, handler: Any) -> Any:
        from pydantic import AfterValidator, BeforeValidator

        validator = (BeforeValidator if self._before_its_type else AfterValidator)(self._function)
        return validator.__get_pydantic_core_schema__(source, handler)


@dataclass_transform(kw_only_default=True, frozen_default=True)
class Section:
    """One table of the settings file. Each subclass is a frozen dataclass."""

    __pydantic_config__: ClassVar[dict[str, object]] = {"extra": "forbid", "protected_namespaces": ()}

    def __init_subclass__(cls) -> None:
        dataclasses.dataclass(frozen=True, kw_only=True)(cls)

    @classmethod
    def model_validate(cls, values: object) -> Self:
        """Raises pydantic's `ValidationError`. The constructor, in contrast, takes its values as they are."""
        validated: Self = _adapter_of(cls).validate_python(values)  # type: ignore[arg-type]
        return validated


@functools.cache
def _adapter_of(section: Any) -> Any:
    from pydantic import TypeAdapter

    return TypeAdapter(section)
