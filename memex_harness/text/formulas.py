"""Formulas, of which no two writings can be compared word by word."""

from memex_harness.regex import regex

# Dollar signs around a sign of mathematics, with no space just inside them, are no prices.
_FORMULA = regex(r"\\[a-z]+ ?\{|[_^] ?\{|\$(?! )[^$\n=^_\\]{0,200}[=^_\\][^$\n]{0,200}(?<! )\$(?!\d)")


def has_formula(text: str) -> bool:
    return _FORMULA.search(text) is not None
