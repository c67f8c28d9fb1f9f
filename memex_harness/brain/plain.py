"""An entry's words, without Markdown."""

import re

from memex_harness.brain.entries import ENTRY_OPENING

_LINK = re.compile(r"\[\[(?:[^\[\]|\n]{1,300}\|)?([^\[\]\n]{1,300})\]\]|\[([^\[\]]{0,500})\]\([^()\s]{0,2000}\)")
_MARKUP = re.compile(r"<!--.{0,500}?-->|\*+|`+|(?<!\w)_{1,2}|_{1,2}(?!\w)|\\(?=[^\w\s])")


def plain_text(markdown: str) -> str:
    """One line, in which a link is its shown text."""
    return " ".join(_MARKUP.sub("", _LINK.sub(lambda link: link[1] or link[2], markdown)).split())


def entry_words(text: str) -> str:
    """All that an entry says but its date."""
    opening = ENTRY_OPENING.match(text)
    return plain_text(text[opening.end() :] if opening else text).lstrip("-+#> ")
