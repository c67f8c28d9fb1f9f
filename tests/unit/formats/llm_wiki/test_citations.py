import pytest

from tests.llm_wikis import BISQUE, GLAZE, INVENTED, LOGBOOK, STILTS, pdf_of

KILN = "../../sources/kiln.md"
LINE_8 = [("kiln.md", ((8, 8),))]


@pytest.fixture
def page_of(wiki):
    return lambda text: wiki.auditor().format.page("wiki/concepts/page", text)


def cited(page):
    """Each claim that has words, with the files and lines that it cites."""
    return [
        (claim.text, [(each.readable.name, each.ranges) for mark in claim.citations for each in mark.targets])
        for claim in page.claims
        if claim.text
    ]


@pytest.mark.parametrize(
    "text",
    [
        "{} ^[[kiln.md:8]]",
        "{} ^[see [[kiln]], line 8]",
        "{} (source: kiln.md:8)",
        "{} [Source: [Kiln](../../sources/kiln.md), L8]",
        "{}（来源：kiln.md第8行）",
        "{}[^1]\n\n[^1]: [[kiln]] 第8-8行",
        "{}[^1]\n\n[^1]: `sources/kiln.md` (line 8), on glazes",
        "---\nsources:\n  - id: Book\n    resource: repo://sources/kiln.md#L8\n---\n{}[^book]\n\n[^book]: A title",
        "---\nsources: [kiln.md]\n---\n{} ^[8]",
        f"{{}} [Kiln]({KILN}?plain=1#L8)",
        f"{{}} [Kiln]({KILN}#L8 'The kiln')",
        f"{{}} [kiln.md:8]({KILN})",
        "{}\n\nSources: [sources/kiln.md:8]()",
        "{}\n\n**Sources:** [`sources/kiln.md:8-8`]()",
        "{}\n^[kiln.md:8]",
    ],
)
def test_each_way_of_citing_names_its_lines(page_of, text):
    page = page_of(text.format(GLAZE))
    assert cited(page) == [(GLAZE, LINE_8)]
    assert [each.text for block in page.prose for each in page.sentences_of(block)] == [GLAZE]


@pytest.mark.parametrize(
    "text",
    [
        "Write `^[gone.md:1]` or `[Tea](../../sources/gone.md)`.",
        "```\nWords. ^[gone.md]\n```",
        "<think>\nWords. ^[gone.md:1]\n</think>",
        r"Escaped \[^1] and \^[gone.md].",
        "Words. %%was ^[gone.md:2]%%\n\n%%\nMore. ^[gone.md]\n\n%%",
        "Words.^[which names no file] More.[^1] (Source: example.com)\n\n[^1]: It names none either.",
        "---\nsources: [kiln.md]\n---\nOne. ^[1] Two. ^[2]",
    ],
)
def test_what_is_no_citation(page_of, text):
    assert page_of(text).claims == []


def test_lines_alone_are_of_the_file_that_was_named_last(page_of):
    page = page_of(f"{BISQUE} ^[dyes.md:1] {STILTS} ^[kiln.md:13]\n\n{GLAZE} ^[L8]")
    assert cited(page)[-1] == (GLAZE, LINE_8)


def test_a_link_covers_its_sentence_and_at_the_end_its_paragraph(page_of):
    page = page_of(f"{BISQUE} [[dyes]] has madder give a red. {GLAZE} {STILTS} [[kiln]]")
    assert cited(page) == [("has madder give a red.", [("dyes.md", ())]), (f"{GLAZE} {STILTS}", [("kiln.md", ())])]


def test_a_link_does_not_cut_what_a_mark_covers(page_of):
    (claim, pointer) = sorted(page_of(f"As [[dyes]] has it: {GLAZE} ^[kiln.md:8]").claims, key=lambda c: not c.text)
    assert (claim.text, pointer.text) == (f"As dyes has it: {GLAZE}", "")


def test_a_range_covers_its_paragraph(wiki):
    assert wiki.kinds(f"{BISQUE.replace('950', '700')} {GLAZE} ^[kiln.md:6-8]") == ["WRONG_NUMBER"]


@pytest.mark.parametrize("quote", ['"{}"', "> {}"])
def test_a_quote_in_the_second_paragraph_of_a_footnote_is_checked(wiki, quote):
    text = f"{GLAZE}[^a]\n\n[^a]: sources/kiln.md\n\n    {quote}\n"
    assert wiki.kinds(text.format(LOGBOOK)) == []
    assert wiki.kinds(text.format(INVENTED)) == ["FABRICATED_QUOTE"]


def test_the_digits_in_the_name_of_a_linked_page_claim_nothing(page_of):
    (block,) = page_of("The [[gpt-4]] wrote 12 [[0008-sheds]] on [day 2031-01-02](2031-01-02-log.md).").prose
    assert block.text.split() == ["The", "gpt-4", "wrote", "12", "-sheds", "on", "day", "."]


def test_a_sources_line_narrows_the_search_for_its_section_and_holds_no_sentence_to_its_lines(wiki, page_of):
    text = f"{INVENTED}\n\n## Firing\n\n{BISQUE}\n\n- {GLAZE}\n- {STILTS}\n\nSources: [sources/kiln.md:6-8]()\n"
    (claim,) = page_of(text).claims
    assert (claim.names_places, claim.grounds.sources, claim.covers[0]) == (False, ("kiln.md",), text.index(BISQUE))
    assert wiki.kinds(text) == ["UNCERTAIN"]


@pytest.mark.parametrize(
    ("locator", "right"), [("p. 3", None), ("#page=3", None), ("p. 2", None), ("p. 900", None), ("p. 1", "#page=3")]
)
def test_a_pdf_s_page_may_be_counted_without_its_cover(wiki, locator, right):
    wiki.write("sources/book.pdf", pdf_of(BISQUE, STILTS, GLAZE, LOGBOOK))
    found = wiki.findings(f"{GLAZE}[^1]\n\n[^1]: book.pdf {locator}\n")
    assert [each.correct_pn for each in found] == [f"book.pdf{right}"] * bool(right)
