"""Scans one page in process, against a wiki on disk."""

from memex_harness.audit.auditor import Auditor
from memex_harness.formats.discovery import find_layout
from memex_harness.settings.sources import load_settings
from tests.wikis import CHINESE, ENGLISH, Wiki


def auditor_of(wiki, *assignments):
    settings = load_settings(None, assignments)
    return Auditor(find_layout(wiki.root, settings), settings)


class Scanning:
    def __init__(self, root, language, more=None, *assignments):
        self.wiki = Wiki.create(root, language, (CHINESE if language == "zh" else ENGLISH) | (more or {}))
        self.auditor = auditor_of(self.wiki, *assignments)

    def __call__(self, text):
        result = self.auditor.scan_text("page", text)
        assert not result.problems
        return result.findings

    def kinds(self, text):
        """The issues above `info`."""
        return [finding.issue_type for finding in self(text) if finding.rank]

    def claims(self, text):
        return self.auditor.format.page("page", text).claims

    def repaired(self, text):
        (edit,) = (finding.edit for finding in self(text) if finding.edit)
        return text[: edit.start] + edit.new + text[edit.end :]
