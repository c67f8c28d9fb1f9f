from memex_harness.formats.llm_wiki.source_text import paragraphs_of
from tests.llm_wikis import KILN


def test_lists_tables_and_code_are_evidence_and_the_header_is_not():
    found = {paragraph.pn: paragraph.text for paragraph in paragraphs_of("kiln.md", KILN)}
    assert next(iter(found)) == "kiln.md:4-4"
    assert found["kiln.md:12-12"] == "Brush every shelf with kiln wash before loading porcelain."
    assert found["kiln.md:17-17"] == "six | stoneware mugs and dinner plates"
    assert found["kiln.md:21-21"] == "soak_minutes = 45"


def test_a_wrapped_sentence_keeps_its_lines_together():
    text = "The ferry was built in the yard below the mill by a man who had\nnever seen the sea.\nIt sank.\f\n"
    text += "渡船是磨坊下游的船厂造的，造船的木匠一辈子\n没有见过海。"
    assert [(each.pn, each.text[-12:]) for each in paragraphs_of("a.txt", text)] == [
        ("a.txt:1-2", "een the sea."),
        ("a.txt:3-3", "It sank."),
        ("a.txt:4-5", "的木匠一辈子没有见过海。"),
    ]
