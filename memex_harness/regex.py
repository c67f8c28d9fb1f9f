"""Regular expressions that are compiled when first used. A quick command needs few of them, and all take 0.1 s."""

import re
from typing import Any, cast


class _Deferred:
    def __init__(self, pattern: str, flags: int) -> None:
        self.pattern, self._flags = pattern, flags

    def __getattr__(self, name: str) -> Any:
        # Kept as an attribute, so that later calls cost no more than those of a compiled pattern.
        value = vars(self)[name] = getattr(re.compile(self.pattern, self._flags), name)
        return value


def regex(pattern: str, flags: int = 0) -> re.Pattern[str]:
    """It has a pattern's methods, but the functions of `re` do not take it."""
    return cast(re.Pattern[str], _Deferred(pattern, flags))
