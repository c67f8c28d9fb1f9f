import pytest

from memex_harness.formats.readers import NoTextError, reader_of, web_page

PAGE = """<html><head><title>Kilns</title><style>p { margin: 90px }</style>
<script>var hours = "<p>90</p>";</script></head>
<body><p>Each firing takes <em>36</em>&nbsp;hours and
burns coal &amp; wood.</p><!-- <p>Not shown.</p> -->
<table><tr><td>Cone</td><td>six</td></tr></table>
<pre>soak = 45
vent = 1</pre>Open at dawn"""


def test_it_gives_what_a_browser_shows_with_the_lines_of_the_file():
    assert list(reader_of("a.html").read(PAGE.encode())) == [
        (1, 1, "Kilns"),
        (3, 4, "Each firing takes 36 hours and burns coal & wood."),
        (5, 5, "Cone | six"),
        (6, 6, "soak = 45"),
        (7, 7, "vent = 1"),
        (7, 7, "Open at dawn"),
    ]


def test_a_file_that_is_cut_off_in_a_tag_keeps_its_text():
    assert web_page.read_html(b"<p>Fired.</p>" + b"<a " * 20_000) == [(1, 1, "Fired.")]


def test_reading_is_capped(monkeypatch):
    monkeypatch.setattr(web_page, "READING_SECONDS", -1)
    with pytest.raises(NoTextError, match="to read"):
        web_page.read_html(PAGE.encode())
