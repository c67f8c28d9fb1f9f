"""Shows a judge its repairs in their place, as `fix --judged` will leave the page, while it can still revise them."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from memex_harness.audit.checked_claims import CheckedClaim
from memex_harness.regex import regex
from memex_harness.text.encoding import decode
from memex_harness.text.excerpts import close_of, opening_of
from memex_harness.wiki import Wiki
from memex_harness.wiki.repairs import RepairedFile, WantedRepairs, repaired_files
from memex_harness.wiki.selection import Selection

_HEADING = regex(r"#{1,6} ")
_IN_LIST = regex(r"\s*(?:[-*+] |\d+[.)] |[>|])|\s+\S")
# The lines with words that are shown on each side of a change, and the characters of each.
_AROUND, _LENGTH = 2, 120
_SHORT_ID = 6
_CUT = "(cut)"


class _Line(NamedTuple):
    # `+` if it is changed, `-` where lines are cut, and else a space.
    mark: str
    text: str
    # The numbers of the lines that it takes the place of.
    origins: range


def proof_of(wiki: Wiki, mended: Sequence[CheckedClaim]) -> str:
    """Their verdicts must be stored. Empty if there are none."""
    if not (claims := [claim for claim in mended if claim.page and claim.sourced]):
        return ""
    wiki.refresh(wiki.layout)
    survey = wiki.survey(Selection.of_slugs(wiki.auditor, (claim.slug for claim in claims)))
    files = repaired_files(survey, wiki.repairs(survey, WantedRepairs(judged=True)), wiki.layout.root)
    own = ((file, [each for each in claims if each.slug == file.page.result.slug]) for file in files)
    return "\n".join(line for file, of_page in own for line in _proof_of_page(file, of_page))


def _proof_of_page(file: RepairedFile, mended: list[CheckedClaim]) -> Iterator[str]:
    lines, left = _compared(file.old, file.new), {name: fault for _, name, fault in file.repairs.unmended}
    shown: dict[CheckedClaim, set[int]] = {}
    for claim in sorted(mended, key=lambda claim: claim.line_no):
        assert claim.page and claim.sourced
        first, last = map(claim.page.line_no, claim.sourced.claim.span)
        if claim.id in left:
            cause = f"it would give {left[claim.id]}" if left[claim.id] else "it does not fit the page"
            yield f"! {claim.id[:_SHORT_ID]} will not be put in, since {cause}"
        elif changed := [at for at, line in enumerate(lines) if _is_made_of(line, range(first, last + 1))]:
            shown[claim] = _with_context(lines, changed[0], changed[-1])
    for claims in _sharing_lines(shown):
        yield f"== {file.name}: {' '.join(claim.id[:_SHORT_ID] for claim in claims)}"
        yield from _printed(lines, sorted(set().union(*map(shown.__getitem__, claims))))


def _compared(old: str, new: str) -> list[_Line]:
    """The new text's lines that are not blank."""
    before, after = (decode(text.encode()).split("\n") for text in (old, new))
    lines: list[_Line] = []
    for is_equal, run in itertools.groupby(Levenshtein.opcodes(before, after), key=lambda step: step.tag == "equal"):
        steps = list(run)
        origins = range(steps[0].src_start + 1, steps[-1].src_end + 1)
        texts = list(filter(str.strip, after[steps[0].dest_start : steps[-1].dest_end]))
        lines += [_Line(" " if is_equal else "+", text, origins) for text in texts]
        lines += [] if is_equal or texts else [_Line("-", _CUT, origins)]
    return lines


def _is_made_of(line: _Line, numbers: range) -> bool:
    return line.mark != " " and line.origins.start < numbers.stop and numbers.start < line.origins.stop


def _with_context(lines: Sequence[_Line], first: int, last: int) -> set[int]:
    """With their neighbours in the section, its heading, and the lead-in or the head of their list or table."""
    top = next((at for at in range(first, 0, -1) if _HEADING.match(lines[at].text)), 0)
    end = next((at for at in range(last + 1, len(lines)) if _HEADING.match(lines[at].text)), len(lines))
    opening = first
    while opening > top and (lines[opening].mark == "-" or _IN_LIST.match(lines[opening].text)):
        opening -= 1
    head = {opening, opening + 1} if opening < first else set()
    heading = {top} if _HEADING.match(lines[top].text) else set()
    return {*heading, *head, *range(max(top, first - _AROUND), min(end, last + 1 + _AROUND))}


def _sharing_lines(shown: dict[CheckedClaim, set[int]]) -> list[list[CheckedClaim]]:
    groups: list[list[CheckedClaim]] = []
    for claim, lines in shown.items():
        if not groups or lines.isdisjoint(shown[groups[-1][-1]]):
            groups.append([])
        groups[-1].append(claim)
    return groups


def _printed(lines: Sequence[_Line], chosen: list[int]) -> Iterator[str]:
    for previous, at in itertools.pairwise([chosen[0] - 1, *chosen]):
        mark, text, _ = lines[at]
        leads_in = at + 1 < len(lines) and lines[at + 1].mark != " " and not _IN_LIST.match(text)
        yield from ["  …"] * (at > previous + 1)
        yield f"{mark} {text if mark != ' ' else (close_of if leads_in else opening_of)(text, _LENGTH)}"
