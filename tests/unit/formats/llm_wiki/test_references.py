import pytest

from memex_harness.formats.llm_wiki.references import listed_sources, references_in

SOURCES = {"tea.md", "milk.md", "raw/Green Tea, Loose.md", "Tea Handbook"}


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("tea.md", {"tea.md": ()}),
        ("tea.md:7", {"tea.md": ((7, 7),)}),
        ("tea.md:7-9", {"tea.md": ((7, 9),)}),
        ("tea.md#L7-L9", {"tea.md": ((7, 9),)}),
        ("tea.md:L7-L9", {"tea.md": ((7, 9),)}),
        ("tea.md: 7–9", {"tea.md": ((7, 9),)}),
        ("tea.md:7,9", {"tea.md": ((7, 7), (9, 9))}),
        ("tea.md:7-9, 12-14", {"tea.md": ((7, 9), (12, 14))}),
        ("tea.md#L7-L9, L12-L14", {"tea.md": ((7, 9), (12, 14))}),
        ("tea.md, lines 7-9", {"tea.md": ((7, 9),)}),
        ("tea.md，第7至9行", {"tea.md": ((7, 9),)}),
        ("tea.md#brewing", {"tea.md": ()}),
        ("tea.md#2-brewing", {"tea.md": ()}),
        ("tea.md, milk.md:3", {"tea.md": (), "milk.md": ((3, 3),)}),
        ("tea.md:7 milk.md:3", {"tea.md": ((7, 7),), "milk.md": ((3, 3),)}),
        ("tea.md and milk.md", {"tea.md": (), "milk.md": ()}),
        ("tea.md和milk.md", {"tea.md": (), "milk.md": ()}),
        ("Source: tea.md:7", {"tea.md": ((7, 7),)}),
        ("来源：tea.md", {"tea.md": ()}),
        ("tea.md; gone.md", {"tea.md": (), "gone.md": ()}),
        ("raw/Green Tea, Loose.md:4", {"raw/Green Tea, Loose.md": ((4, 4),)}),
        ("tea.pdf, p. 4, 7", {"tea.pdf": ()}),
        ("Tea Handbook, p.4", {"Tea Handbook": ()}),
        ("tea.md 00:12:30", {"tea.md": ()}),
        ("tea.md (inferred from context)", {"tea.md": ()}),
        ("https://example.org/tea.md:8080", {"https://example.org/tea.md:8080": ()}),
        ("as everyone knows who uses Node.js", {}),
        ("inferred", {}),
        ("tea.md第13-14行、第20行", {"tea.md": ((13, 14), (20, 20))}),
        ("tea.md:7, 2031-notes.md", {"tea.md": ((7, 7),), "2031-notes.md": ()}),
    ],
)
def test_spellings(written, expected):
    assert {each.name: each.ranges for each in references_in(written, SOURCES.__contains__)} == expected


@pytest.mark.parametrize("locator", [" p.4", ", pp. 4-4", "#page=4", " (page 4)", "第4页", "，第 4 页"])
def test_pages(locator):
    (reference,) = references_in(f"tea.pdf{locator}", SOURCES.__contains__)
    assert (reference.name, reference.pages, reference.ranges) == ("tea.pdf", ((4, 4),), ())


def test_the_entries_of_a_header():
    entries = ["a.md", {"file": "raw/b.pdf", "hash": "1"}, [["c"]], "[[d|D]]", "[E](<raw/e e.md>)", {"size": "1"}]
    assert listed_sources({"sources": entries}) == ["a.md", "raw/b.pdf", "c", "d", "raw/e e.md"]
    assert listed_sources({"x-llmwiki": {"sources": ["a.md"]}}) == ["a.md"]
