"""All that we know of each language, as data. Each has a room, and every room has the same modules and names.

A name such as `negation.WORDS` is a module of a room and a constant in it. Pages mix their languages, so a pattern or
a word list is mostly wanted for all of them at once.
"""

import functools
import importlib
from typing import Any, Literal, get_args

Language = Literal["zh", "en"]
LANGUAGES: tuple[Language, ...] = get_args(Language)


@functools.cache
def known(language: Language, name: str) -> Any:
    module, _, constant = name.rpartition(".")
    return getattr(importlib.import_module(f"{__name__}.{language}.{module}"), constant)


def pattern(name: str) -> str:
    """A regular expression that matches what this one matches in any language. A room may leave its own empty."""
    return f"(?:{'|'.join(filter(None, (known(language, name) for language in LANGUAGES))) or '(?!)'})"


@functools.cache
def words(name: str) -> frozenset[str]:
    """Those of every language, from strings that list them with spaces between."""
    return frozenset(word for language in LANGUAGES for word in known(language, name).split())


def table(name: str) -> dict[str, Any]:
    """The entries of every language, from dictionaries."""
    return {key: value for language in LANGUAGES for key, value in known(language, name).items()}


def patterns(name: str) -> dict[str, str]:
    """From a dictionary of regular expressions in each room, one whose entries match in any language."""
    tables = [known(language, name) for language in LANGUAGES]
    return {key: "|".join(each[key] for each in tables if key in each) for key in table(name)}


def characters(name: str) -> str:
    """Those of every language, as one string."""
    return "".join(known(language, name) for language in LANGUAGES)


def say(language: Language, message: str, /, **values: object) -> str:
    """A message of the catalogue, such as `claims.WRONG_NUMBER`, with its fields filled in."""
    return Message(message, **values).say(language)


class Message:
    """A message whose language is not yet chosen. A field may be another message, or a list."""

    def __init__(self, name: str, /, **fields: object) -> None:
        self.name, self.fields = name, fields

    def say(self, language: Language, **shared: object) -> str:
        """The `shared` fields serve the messages within this one too."""
        template: str = known(language, f"messages.{self.name}")
        fields = {name: _written(value, language, shared) for name, value in self.fields.items()}
        return template.format_map(shared | fields)


def _written(value: object, language: Language, shared: dict[str, object]) -> object:
    if isinstance(value, list):
        separator: str = known(language, "punctuation.LIST_SEPARATOR")
        return separator.join(str(_written(each, language, shared)) for each in value)
    return value.say(language, **shared) if isinstance(value, Message) else value
