import re
from pathlib import Path
from typing import Literal

from pydantic import field_validator

from memex_harness.settings.section import Section
from memex_harness.text.language import Language


class WikiSettings(Section):
    """Overrides of what is otherwise discovered. Folders are relative to the wiki."""

    kind: Literal["memex", "brain"] | None = None
    pages_dir: Path | None = None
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
