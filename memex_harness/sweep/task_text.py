"""The words of a task. Whatever came from a page, a plug-in or a judge stands between quotation marks, defused."""

import re
from urllib.parse import quote

from memex_harness.command_lines import CommandLines
from memex_harness.findings import Finding, IssueType
from memex_harness.languages import Language, Message, say
from memex_harness.regex import regex
from memex_harness.scanners.rules import RULES, kind_label, repair_words, rule_for
from memex_harness.text.normalise import shorten

# What would end a line or a field, open markup, or vanish when the field is trimmed.
_UNFIT_IN_NAME = regex(r"[|<>`\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]|^\s|\s$|%(?=[0-9A-Fa-f]{2})")
_INVISIBLE = regex("[\x00-\x1f\x7f-\x9f\u200b-\u200f\u2028-\u202e\u2060-\u2069\ufeff\U000e0000-\U000e007f]")
_DEFUSED = str.maketrans('|<>[]`“”"', "¦‹›⟦⟧'‘’'")
_QUOTED = re.compile("(?<=“)(?:(?!“|”).)*(?=”|$)".encode())
_NOT_A_CODE = regex(r"[^\w,-]", re.ASCII)
# Only a memex engine knows its own verbs.
_PLAIN_VERBS = {"COR9": "fix-quote", "QUO24": "fix-citation", "FIX9": "fix-claim", "FIX10": "fix-format"}


def task_name(slug: str) -> str:
    """The slug as a page field. Only what cannot stand there is percent-encoded, so most slugs are unchanged."""
    return _UNFIT_IN_NAME.sub(lambda unfit: quote(unfit[0]), slug)


def verb_for(finding: Finding, is_plain: bool) -> str:
    verb = rule_for(finding.issue_type).verb
    return _PLAIN_VERBS.get(verb.partition("-")[0], verb) if is_plain else verb


def note_for(finding: Finding, count: int, language: Language, is_plain: bool = False) -> str:
    """For the worst of a page's `count` issues. The note stays true when others are mended or found."""
    is_labelled = is_plain and finding.issue_type in RULES
    kind = kind_label(finding.issue_type, language) if is_labelled else _code(finding.issue_type)
    command = CommandLines(pages=[task_name(finding.page)]).for_pages("issues")
    counted = Message("tasks.COUNT", count=count) if count > 1 else ""
    wording = say(language, "tasks.SHOULD_READ", words=_quoted(finding.replacement, 70)) if finding.replacement else ""
    return say(
        language,
        "tasks.NOTE",
        line=finding.line_no,
        fault=Message("tasks.AT", kind=kind, cited=_citation(finding.cited_pn)) if finding.cited_pn else kind,
        repair=_repair_for(finding, language),
        page=_quoted(finding.content, 70),
        detail=quoted_fault(finding),
        rest=wording + say(language, "tasks.MEND_ALL", command=f"`{command}`", count=counted),
    )


def quoted_fault(finding: Finding) -> str:
    """A note without these words is out of date."""
    return _quoted(finding.detail, 170)


def without_quoted_text(line: bytes) -> bytes:
    """A task line of the same length, with asterisks for what its note quoted."""
    head, tag, note = line.rpartition(b"[harness")
    return head + tag + _QUOTED.sub(lambda words: b"*" * len(words[0]), note)


def _repair_for(finding: Finding, language: Language) -> Message | str:
    repair: Message | str = repair_words(finding.issue_type, language)
    if finding.correct_pn and finding.issue_type == IssueType.WRONG_PN:
        repair = Message("tasks.CITE", place=_citation(finding.correct_pn))
    elif finding.issue_type == IssueType.FABRICATED_QUOTE:
        repair = Message("tasks.AND_THEN", first=repair, second=Message("tasks.LEANING_PROSE"))
    if rests_on_a_score(finding):
        command = CommandLines().for_wiki("dispute", _code(finding.id), "--reason", "WHY")
        return Message("tasks.READ_FIRST", command=f"`{command}`", repair=repair)
    return repair


def rests_on_a_score(finding: Finding) -> bool:
    """Whether nothing proves it, and nobody but a small model has read it."""
    is_scored = rule_for(finding.issue_type).basis == "score" and finding.support is not None and not finding.quote_type
    return is_scored and finding.judged_by in ("", "local")


def _quoted(text: str, length: int) -> str:
    return f"“{shorten(_INVISIBLE.sub(' ', text), length).translate(_DEFUSED)}”"


def _citation(text: str) -> str:
    """One that names a file may hold any words."""
    return _quoted(text, 200) if _NOT_A_CODE.search(text) else _code(text)


def _code(text: str) -> str:
    """A name or PN that stands outside the quotation marks, and so can hold no words."""
    return shorten(_NOT_A_CODE.sub("", text), 40)
