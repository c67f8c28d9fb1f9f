import pytest

from memex_harness.formats.frontmatter import read_fields, split_frontmatter
from memex_harness.formats.markup import fenced_lines, fences, plain_text


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("a\n```py\nx = 1\n```\nb", [("x = 1", True)]),
        ("```\r\nx\r\n```\r\n", [("x\r", True)]),
        ("````\n```\nx\n```\n````", [("```\nx\n```", True)]),
        ("~~~\nx\n```\n~~~ ^[a.md]", [("x\n```", True)]),
        ("```a``` is inline\n", []),
        ("```\nx\n\ny", [("x\n\ny", False)]),
        ("- ```\n  x\nprose\n```\ny\n```", [("  x", False), ("y", True)]),
        ("- item\n  ```\nx\n  ```\nprose", [("x", True)]),
        ("> ```\n> x\n\nprose", [("> x", False)]),
    ],
)
def test_fences(text, found):
    assert [(text[each.code_start : each.code_end], each.is_closed) for each in fences(text)] == found


def test_fenced_lines_count_from_the_start_given():
    text = "head\na\n```\nx\n```\nb\n```\ny"
    assert [lines for lines, _ in fenced_lines(text, 5)] == [range(1, 4), range(5, 7)]


@pytest.mark.parametrize(
    ("markdown", "plain"),
    [
        ("**Bold**, *slanted* and _stressed_ words", "Bold, slanted and stressed words"),
        ("[[kiln|the **kiln**]], [[clay]] and [glaze](a_(b).md)![cone](c.png)", "the kiln, clay and glaze"),
        ("`__init__` sets snake_case_name and _private", "__init__ sets snake_case_name and _private"),
        ("<tr><td>A</td><td>1<br>2</td></tr><tr><td>B</td></tr>", "A | 1 2 | \nB | \n"),
        ("2 * 3 and 4*5 in <file>", "2 * 3 and 4*5 in <file>"),
        ("<b>A</b><!-- no\nmore --> &amp; B[^1] \\*", "A & B *"),
    ],
)
def test_plain_text(markdown, plain):
    assert plain_text(markdown) == plain


@pytest.mark.parametrize(
    ("text", "body"),
    [
        ("---\ntitle: A\n---\nBody", "Body"),
        ("\ufeff---\r\ntitle: A: b\r\n---\r\nBody", "Body"),
        ("---\ntitle: A\n\nBody that is prose.\n\n---\nMore", "Body that is prose.\n\n---\nMore"),
        ("---\nOnly prose here\n---\nBody", "---\nOnly prose here\n---\nBody"),
    ],
)
def test_where_the_body_starts(text, body):
    assert text[split_frontmatter(text)[1] :] == body


def test_a_broken_header_keeps_its_lists():
    header = "title: A: b\nsources:\n  - id: log\n    file: a.md\nraw:\n- [[b]] and: [c\n- 'd.md'\n"
    fields = {"title": "A: b", "sources": [{"id": "log", "file": "a.md"}], "raw": ["[[b]] and: [c", "d.md"]}
    assert read_fields(header) == fields
