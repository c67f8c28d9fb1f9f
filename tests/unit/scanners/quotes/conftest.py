import pytest

from memex_harness.text.language import has_han
from tests.scanning import Scanning


@pytest.fixture
def against(tmp_path):
    """Scans a page whose `@` cites the first of these paragraphs. Gives the findings, and the page once repaired."""

    def scan(page, *paragraphs):
        language, prefix, citation = ("en", "AB-003", " ({})") if not has_han(page) else ("zh", "003", "（{}）")
        source = {f"{prefix}-{number:03}": text for number, text in enumerate(paragraphs, 1)}
        cited = citation.format(f"{prefix}-001")
        text = page.replace("@", cited)
        findings = [each for each in Scanning(tmp_path, language, source)(text) if each.scanner == "citation"]
        for edit in (each.edit for each in findings if each.edit):
            text = text[: edit.start] + edit.new + text[edit.end :]
        return findings, text.replace(cited, "@")

    return scan
