import pytest

from memex_harness.formats.readers import CODE, PROSE, reader_of
from tests.llm_wikis import KILN


def test_lists_tables_and_code_are_evidence_and_the_header_is_not():
    found = {first: words for first, _, words in PROSE.read(KILN.encode())}
    assert next(iter(found)) == 4
    assert found[12] == "Brush every shelf with kiln wash before loading porcelain."
    assert found[17] == "six | stoneware mugs and dinner plates"
    assert found[21] == "soak_minutes = 45"


def test_a_wrapped_sentence_keeps_its_lines_together():
    text = "The ferry was built in the yard below the mill by a man who had\nnever seen the sea.\nIt sank.\f\n"
    text += "渡船是磨坊下游的船厂造的，造船的木匠一辈子\n没有见过海。"
    assert [(first, last, words[-12:]) for first, last, words in PROSE.read(text.encode())] == [
        (1, 2, "een the sea."),
        (3, 3, "It sank."),
        (4, 5, "的木匠一辈子没有见过海。"),
    ]


@pytest.mark.parametrize("piece", ["The ferry left at dawn. ", "渡船天亮时出发。", "and then we went ", "x"])
def test_a_very_long_line_is_cut_up_and_loses_nothing(piece):
    line = piece * (20_000 // len(piece))
    segments = list(PROSE.read(f"\n{line}".encode()))
    assert {segment[:2] for segment in segments} == {(2, 2)}
    assert max(len(words.encode()) for *_, words in segments) <= 2000
    assert "".join(words for *_, words in segments).replace(" ", "") == line.replace(" ", "")


def test_a_file_is_read_by_its_ending():
    assert {reader_of(name) for name in ("a.MD", "raw/kiln", "Notes v1.2", "Dr. Hale")} == {PROSE}
    assert (reader_of("a.py"), reader_of("a.docx")) == (CODE, None)


def test_a_table_in_html_keeps_its_rows_and_cells():
    table = b"Results:\n<table><tr><th>Kiln</th><th>Yield</th></tr><tr><td>Gas</td><td>98.1%</td></tr></table>"
    assert list(PROSE.read(table))[1:] == [(2, 2, "Kiln | Yield"), (2, 2, "Gas | 98.1%")]


def test_json_is_read_without_its_escapes():
    data = b'{\n "text": "\\u77f3\\u7070\\nlime \\ud83d"\n}'
    assert list(CODE.read(data)) == [(2, 2, '"text": "石灰 lime ?"')]


def test_a_sentence_runs_on_over_the_cues_of_subtitles():
    data = b"1\n00:00:01,000 --> 00:00:02,000\nEach firing\n\n2\n00:00:02,000 --> 00:00:04,000\ntakes 36 hours.\n"
    assert list(PROSE.read(data)) == [(3, 7, "Each firing takes 36 hours.")]
