"""Scans what is left of an issue's words by itself, so that nothing put around it can speak for it."""

import copy
import re
from collections.abc import Sequence, Set
from dataclasses import dataclass, replace

from memex_harness.audit.auditor import Auditor
from memex_harness.findings import Finding, IssueType
from memex_harness.formats.claims import Claim
from memex_harness.formats.page import Page
from memex_harness.store.verdicts import Verdicts
from memex_harness.text.negation import negations
from memex_harness.text.normalise import size_in_words
from memex_harness.text.sentences import sentences
from memex_harness.text.terms import terms
from memex_harness.text.word_diff import Wording, changes_between

# A number with its unit, or a name. More new words than this in one place are new matter.
_LONGEST_CORRECTION = 3
# A footnote or a link's target, which a citation may stand for.
_DEFINITION = re.compile(r"^ {0,3}\[[^\[\]\n]+\]:.*", re.MULTILINE)
_MARKDOWN = re.compile(r"[\\`*_\[\]<>|#&~]|(?<=\d)[.)](?= )|^[-+:]")


class NotTried(Exception):
    """The scan failed, or checked nothing."""


@dataclass(frozen=True)
class Retrial:
    auditor: Auditor
    verdicts: Verdicts
    page: Page

    def of_cited(self, words: str, claim: Claim, only: Sequence[str] = (), as_quote: bool = False) -> Finding | None:
        """The worst finding that the words get with the claim's citations, or with `only` these paragraphs."""
        # A citation covers one sentence, and here it must answer for all.
        *earlier, last = sentences(words) or [""]
        joined = words if as_quote else ", ".join([*(sentence.rstrip(".!?。！？") for sentence in earlier), last])
        line = f"{'> ' * as_quote}{_as_text(joined)} {self._citations(claim, only)}"
        return self._worst(line, "\n\n".join(_DEFINITION.findall(self.page.text, self.page.body_start)))

    def of_uncited(self, words: str) -> Finding | None:
        """For words that are held to evidence in their own page."""
        # Or adding enough other unbacked facts would make the page one whose facts are not reported one by one.
        strict, settings = copy.copy(self.auditor), self.auditor.settings
        strict.settings = replace(settings, brain=replace(settings.brain, strict=True))
        return replace(self, auditor=strict)._worst(_as_text(words), self.page.text[self.page.body_start :])

    def _citations(self, claim: Claim, only: Sequence[str]) -> str:
        edits = [edit for pn in only if (edit := self.page.cite_instead(claim, pn, False, keep_cited=True))]
        if edits:
            return "".join(edit.new for edit in edits)
        written, done = "", None
        for citation in claim.citations:
            start, end = citation.span
            joint = self.page.text[done:start] if citation.range_ends and done else " "
            written, done = f"{written}{joint}{citation.corrected or self.page.text[start:end]}", end
        return written.strip()

    def _worst(self, line: str, rest: str) -> Finding | None:
        head = self.page.text[: self.page.body_start].rstrip("\n") + "\n\n"
        text, line_no = f"{head}{line}\n\n{rest}", head.count("\n") + 1
        result = self.auditor.scan_text(self.page.slug, text)
        if result.problems or not result.citations:
            raise NotTried
        found = (finding for finding in self.auditor.ruled(result, self.verdicts) if finding.line_no == line_no)
        faults = [each for each in found if (each.rank or each.doubt) and each.issue_type != IssueType.FORMAT_ERROR]
        return max(faults, key=lambda finding: finding.rank, default=None)


def what_is_left(old: str, new: str, given: Set[str]) -> str:
    """The old words as the edit has corrected them: less what it cut, and with none of what it heaped on.

    A few new words are a correction if they negate, or if the evidence, whose terms are `given`, has them.
    """
    before, after = Wording(old), Wording(new)
    if not len(before) or not len(after):
        return ""
    left, done = "", 0
    for change in changes_between(before, after):
        added = after.words(*change.theirs)
        is_correction = size_in_words(added) <= _LONGEST_CORRECTION and (negations(added) or terms(added) <= given)
        first, end = change.ours
        if first == end and not (added and is_correction):
            continue
        at = before.spans[first - 1][1] if first else 0
        start, stop = before.span(first, end) if first < end else (at, at)
        start = max(start, done)
        gap = " " * old.isascii()
        left, done = f"{left}{old[done:start]}{gap}{added if is_correction else ' '}{gap}", max(start, stop)
    return " ".join(f"{left}{old[done:]}".split())


def _as_text(words: str) -> str:
    return _MARKDOWN.sub(r"\\\g<0>", " ".join(words.split()))
