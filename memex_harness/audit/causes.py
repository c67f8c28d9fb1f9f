"""Causes that many wrong citations share, so that their repairs can be reviewed together."""

from collections.abc import Callable
from dataclasses import dataclass

from memex_harness.findings import Finding
from memex_harness.regex import regex

_LAST_NUMBER = regex(r"([^:#]*?)(\d{1,9})")
_LINES = regex(r"(.*?)[:#]L?(\d{1,9})(?:-L?(\d{1,9}))?")


@dataclass(frozen=True, slots=True)
class Cause:
    name: str
    # Completes "the citation …".
    meaning: str
    # Of one cited place and the correct one.
    explains: Callable[[str, str], bool]


def _is_off_by_one(cited: str, correct: str) -> bool:
    old, new = _LAST_NUMBER.fullmatch(cited), _LAST_NUMBER.fullmatch(correct)
    return bool(old and new and old[1] == new[1] and abs(int(old[2]) - int(new[2])) == 1)


def _is_in_another_chapter(cited: str, correct: str) -> bool:
    old, new = _LAST_NUMBER.fullmatch(cited), _LAST_NUMBER.fullmatch(correct)
    return bool(old and new and old[1] != new[1] and old[2] == new[2])


def _has_moved(cited: str, correct: str) -> bool:
    old, new = _LINES.fullmatch(cited), _LINES.fullmatch(correct)
    if not (old and new and old[1] == new[1]):
        return False
    return int(old[3] or old[2]) - int(old[2]) == int(new[3] or new[2]) - int(new[2])


# The first that explains a finding is its cause.
CAUSES = (
    Cause("moved-lines", "names as many lines, higher or lower in the same file", _has_moved),
    Cause("off-by-one", "is off by one paragraph", _is_off_by_one),
    Cause("wrong-chapter", "has the right paragraph number in the wrong chapter", _is_in_another_chapter),
)


def cause_of_miscitation(finding: Finding) -> Cause | None:
    if not (correct := finding.correct_pn):
        return None
    places = finding.cited_pn.split(",")
    return next((cause for cause in CAUSES if any(cause.explains(cited, correct) for cited in places)), None)


def groups_of(finding: Finding) -> set[str]:
    """The names by which `fix --only` selects it: its kind, and its cause."""
    cause = cause_of_miscitation(finding)
    return {group_name(finding.issue_type), *([cause.name] if cause else [])}


def group_name(typed: str) -> str:
    return typed.strip().lower().replace("_", "-")
