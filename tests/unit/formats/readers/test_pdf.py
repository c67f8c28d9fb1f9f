import pytest

from memex_harness.formats.readers import PDF, NoTextError, pdf
from tests.llm_wikis import pdf_of

# A standard security handler whose keys fit no password.
LOCK = f"/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <{'ab' * 32}> /U <{'cd' * 32}> >> /ID [<01> <01>] "


def test_it_is_read_by_page_with_its_typesetting_undone():
    first = """Kiln Gazette 1
Firing
The potters of the lower valley prefer a wood-fired kiln, and keep its tem-
perature steady for two days. Nobody there would part with a good wood-
fired kiln."""
    others = [f"Kiln Gazette {number}\nThe {day} batch was glazed." for number, day in enumerate("abcd", 2)]
    segments = list(PDF.read(pdf_of(first, *others)))
    assert segments[:4] == [
        (1, 1, "Kiln Gazette 1"),
        (1, 1, "Firing"),
        (
            1,
            1,
            "The potters of the lower valley prefer a wood-fired kiln, and keep its temperature steady for two days. "
            "Nobody there would part with a good wood-fired kiln.",
        ),
        (2, 2, "The a batch was glazed."),
    ]
    assert segments[-1] == (5, 5, "The d batch was glazed.")


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (pdf_of("Text.")[:200], "is damaged"),
        (pdf_of("Text.", trailer=LOCK), "is encrypted"),
        (pdf_of("", ""), "as a scan does"),
    ],
    ids=["damaged", "encrypted", "scanned"],
)
def test_one_without_text_says_why(data, cause):
    with pytest.raises(NoTextError, match=cause):
        list(PDF.read(data))


@pytest.mark.parametrize(
    ("limit", "cause"), [("READING_BYTES", "could not be read within"), ("CHAPTER_BYTES", "more text")]
)
def test_reading_is_capped(monkeypatch, limit, cause):
    monkeypatch.setattr(pdf, limit, 1000)
    with pytest.raises(NoTextError, match=cause):
        list(PDF.read(pdf_of(*["The kiln was fired.\n" * 40] * 200)))
