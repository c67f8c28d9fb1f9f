"""Paragraph numbers: the shape that a wiki's have, learnt from its corpus."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

ANY_PN = r"[A-Za-z0-9]{1,6}(?:-[A-Za-z0-9]{1,6})?-[0-9]{1,4}"
_PLACEHOLDER = r"(?i:pn|x{2,4}|n{2,4}|tbd|todo)|\?{1,4}"


def shape_of(pn: str) -> str:
    """`TTLU-013-004` is `A-000-000`: a part with a letter is `A` whatever its length."""
    return "-".join("0" * len(part) if part.isdigit() else "A" for part in pn.split("-"))


def is_placeholder(written: str) -> bool:
    return re.fullmatch(_PLACEHOLDER, written.rpartition("-")[2]) is not None


def is_unmistakable(written: str) -> bool:
    """No span of years or quantities is written with a letter or a leading zero."""
    return any(part.startswith("0") or not part.isdigit() for part in written.split("-"))


@dataclass(frozen=True)
class PnScheme:
    shapes: tuple[str, ...]
    # Every PN's parts but the last.
    prefixes: frozenset[str]
    exists: Callable[[str], bool]
    # The operator's own pattern, which then alone says what is a PN.
    pattern: str | None = None

    @cached_property
    def candidates(self) -> re.Pattern[str]:
        """Matches what may be a PN; `resolve` decides."""
        lengths = sorted({shape.count("-") for shape in self.shapes}, reverse=True)
        prefixes = "|".join(rf"(?:[A-Za-z0-9?]{{1,6}}-){{{length}}}" for length in lengths)
        body = self.pattern or rf"(?:{prefixes})(?:[0-9]{{1,4}}|{_PLACEHOLDER})"
        return re.compile(rf"(?<![A-Za-z0-9])(?:{body})(?![A-Za-z0-9])")

    @cached_property
    def _first_parts(self) -> frozenset[str]:
        return frozenset(prefix.partition("-")[0] for prefix in self.prefixes)

    def resolve(self, written: str) -> str | None:
        """The PN that is meant, though it may not exist; None for `1765-1825` and the like."""
        if self.pattern or self.exists(written):
            return written
        prefix, _, last = written.rpartition("-")
        if is_placeholder(written):
            first, *rest = prefix.split("-")
            fits = any(shape.startswith(shape_of(prefix) + "-") for shape in self.shapes)
            is_blank = all(map(is_placeholder, rest or [first])) and (
                is_placeholder(first) or first in self._first_parts
            )
            return written if prefix in self.prefixes or is_blank or (fits and is_unmistakable(prefix)) else None
        if "?" in written:
            return None
        if not is_unmistakable(written) and not ("-" in prefix and prefix in self.prefixes):
            is_span = prefix.isdigit() and int(prefix) < int(last) and prefix not in self.prefixes
            return written if shape_of(written) in self.shapes and not is_span else None
        respelt = (self._respelt(written.upper(), shape) for shape in self.shapes)
        if meant := next((pn for pn in respelt if pn and self.exists(pn)), None):
            return meant
        if prefix in self.prefixes or (shape_of(written) in self.shapes and self._is_plausible(written)):
            return written
        return None

    @staticmethod
    def _respelt(written: str, shape: str) -> str | None:
        """With the shape's leading zeros, if at least one part already has them."""
        parts, widths = written.split("-"), shape.split("-")
        if len(parts) != len(widths):
            return None
        pairs = list(zip(parts, widths, strict=True))
        if not any(shape_of(part) == width for part, width in pairs):
            return None
        return "-".join(str(int(part)).zfill(len(width)) if part.isdigit() else part for part, width in pairs)

    def _is_plausible(self, written: str) -> bool:
        """Tells an unknown `P09-001` from a product's name, such as `DC-101`."""
        first, *rest = written.split("-")
        return len(rest) > 1 or first.isdigit() or rest[0].startswith("0")
