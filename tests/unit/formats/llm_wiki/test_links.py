import pytest

from memex_harness.formats.llm_wiki.links import links_in
from tests.llm_wikis import BISQUE, GLAZE, INVENTED, LIME

KILN = "../../sources/kiln.md"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("[Tea][1], [My  Milk][] and [my milk]", {"[Tea][1]": "a.md", "[My  Milk][]": "b b.md", "[my milk]": "b b.md"}),
        ("Tea.[1][2]", {"[1]": "a.md", "[2]": "c.md"}),
        ("[1](d.md) [[1]]", {"[1](d.md)": "d.md", "[[1]]": "1"}),
        ("`cups[1]` ^[1] [^1] \\[1] [Tea][9] [ ]", {}),
    ],
)
def test_a_label_leads_to_its_first_definition(text, expected):
    text += '\n\n[1]: a.md "Tea"\n[MY MILK]: <b b.md>\n[2]: c.md\n[1]: later.md\n'
    links = links_in(text)
    assert {text[slice(*link.span)]: link.target for link in links} == expected
    assert all(text.startswith(link.target, link.target_start) for link in links)


@pytest.mark.parametrize(
    ("text", "kinds"),
    [
        (f"{GLAZE} [Handbook][1]\n\n[1]: {KILN}#L8", []),
        (f"{LIME}[笔记][甲]\n\n[甲]: ../../sources/制茶.md", []),
        (f"{LIME}[笔记]\n\n[笔记]: ../../sources/制茶.md#L6", ["WRONG_PN"]),
        (f"{INVENTED} [1]\n\n[1]: {KILN}#L6", ["NOT_IN_CORPUS"]),
        (f"{INVENTED}[^a]\n\n[^a]: [Handbook][1]\n\n[1]: {KILN}#L6", ["NOT_IN_CORPUS"]),
        (f"{GLAZE} [a][1]\n\n{BISQUE} [b][1]\n\n[1]: ../../sources/gone.md", ["WRONG_PN"]),
        (f"{INVENTED} [web][1]\n\n[1]: https://example.org/a.md\n[unused]: {KILN}#L6", ["UNCERTAIN"]),
    ],
)
def test_a_link_that_is_defined_apart_is_a_citation(wiki, text, kinds):
    assert wiki.kinds(text) == kinds


def test_a_definition_is_corrected_unless_another_link_needs_it(wiki):
    wiki.write("wiki/alone.md", f"{GLAZE} [a][1]\n\n[1]: {KILN[3:]}#L25\n")
    wiki.write("wiki/shared.md", f"{GLAZE} [a][1]\n\n{BISQUE} [b][1]\n\n[1]: {KILN[3:]}#L6\n")
    assert wiki.kinds() == ["WRONG_PN"] * 2
    diff = wiki.run("fix", "--likely").stdout
    assert f"+[1]: {KILN[3:]}#L8\n" in diff and "shared.md" not in diff
