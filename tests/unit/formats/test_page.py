import pytest
from hypothesis import given
from hypothesis import strategies as st

from memex_harness.errors import HarnessError
from memex_harness.formats.memex.chapters import paragraphs_in
from memex_harness.formats.memex.syntax import PnSyntax
from memex_harness.formats.page import Page
from memex_harness.index.corpus import Corpus, Paragraph
from memex_harness.text.sentences import quotation_spans, sentences

PNS = ["004-012", "004-013", "004-015", "007-003", "P03-069", "100-200"]


def page_of(text, pns=PNS, language="zh"):
    return Page("page", text, language, PnSyntax(Corpus.of(Paragraph(pn, "") for pn in pns), None))


def english(text):
    return page_of(text, [f"AB-{pn}" for pn in PNS[:4]], "en")


def claims(page):
    return [(claim.text, claim.cited_pn) for claim in page.claims]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("渡口从此停航（004-012）。", [("渡口从此停航", "004-012")]),
        ("河上起了大雾。渡口从此停航。（004-012）后来修了桥。", [("渡口从此停航。", "004-012")]),
        ("渡口从此停航（004-012）（007-003）。", [("渡口从此停航", "004-012,007-003")]),
        ("渡口从此停航（004-012）至（004-015）。", [("渡口从此停航", "004-012,004-015")]),
        (
            "渡口从此停航（P03-069），村民修了石桥（004-013）。",
            [("渡口从此停航", "P03-069"), ("村民修了石桥", "004-013")],
        ),
        ("**渡口**从此[[停航事件|停航]]了（[[ch04|004-012]]）", [("渡口从此停航了", "004-012")]),
        (
            "- 渡口从此停航（004-012）\n  - 村民修了石桥（004-013）",
            [("渡口从此停航", "004-012"), ("村民修了石桥", "004-013")],
        ),
        ("| 年 | 事 | 据 |\n|-|-|-|\n| 1911 | [[渡口|渡口]]停航 | （004-012） |", [("1911 | 渡口停航", "004-012")]),
        ("| 年 | 事 |\n|-|-|\n| 1911 | 渡口停航 | （004-012） |", [("1911 | 渡口停航", "004-012")]),
        ("渡口从此停航。\n\n（004-012）", [("渡口从此停航。", "004-012")]),
        ("（004-012）渡口从此停航。后来修了桥。", [("渡口从此停航。", "004-012")]),
        ("<div>\n渡口从此停航（004-012）\n</div>", [("渡口从此停航", "004-012")]),
    ],
)
def test_a_citation_covers_its_clause_sentence_or_row(text, expected):
    page = page_of(text)
    assert claims(page) == expected
    assert not any(citation.fault for claim in page.claims for citation in claim.citations)


def test_english_sentences_do_not_end_at_a_title_or_inside_a_quotation():
    page = english('It rained. Mr. J. T. Hale said "Stop. Go back" to them. (AB-004-012) He left (AB-004-013).')
    assert claims(page) == [('Mr. J. T. Hale said "Stop. Go back" to them.', "AB-004-012"), ("He left", "AB-004-013")]
    assert page.claims[0].lead == "It rained."


@pytest.mark.parametrize(
    "text",
    [
        "惠特尼（1765-1825）",
        "乌斐拉（约公元311-383年）",
        "乌斐拉（311-383）",
        "密度提高（100-200倍）",
        "| 年代 |\n|-|\n| 6000-3500年 |",
        "写作 `（004-012）` 即可",
        "```\n停航（004-012）\n```",
        "    停航（004-012）",
        "<!-- 停航（004-012） -->",
        "停航<!-- （004-012） -->",
        "---\nanchor: （004-012）\n---\n正文",
        "::: query\npn: （004-012）\n:::",
        "![图（004-012）](images/004-012.png)",
        "新冠（COVID-19）流行于 2020-01-23，见 https://example.org/004-012",
    ],
)
def test_what_is_not_a_citation(text):
    assert page_of(text).claims == []


@pytest.mark.parametrize(
    ("written", "corrected"),
    [
        ("（004-012，007-003）", "（004-012）（007-003）"),
        ("（004-012、004-013）", "（004-012）（004-013）"),
        ("（004-012/013）", "（004-012）（004-013）"),
        ("（004-012—004-015）", "（004-012）至（004-015）"),
        ("（004-012至004-015）", "（004-012）至（004-015）"),
        ("（004-012~013）", "（004-012）至（004-013）"),
        ("(004-012)", "（004-012）"),
        ("[004-012]", "（004-012）"),
        ("【004-012】", "（004-012）"),
        ("（004-012)", "（004-012）"),
        ("（004-012 上下文）", "（004-012）"),
        ("（见船夫语，004-012）", "（见船夫语）（004-012）"),
        ("（004-012，→[[渡口]]）", "（004-012）（→[[渡口]]）"),
        ("（[004-012]）", "（004-012）"),
        ("（004-012-s5）", "（004-012）"),
        ("（约公元前7500年，004-012）", "（约公元前7500年）（004-012）"),
        ("（００４－０１２）", "（004-012）"),
        ("（004-12）", "（004-012）"),
        ("（p03-069）", "（P03-069）"),
        ("(004-012意旨)", "（004-012意旨）"),
        ("([[ch04|004-012]])", "（[[ch04|004-012]]）"),
        ("（004-PN）", None),
        ("（004-???）", None),
    ],
)
def test_a_malformed_citation_is_read_and_corrected(written, corrected):
    text = f"渡口从此停航{written}。"
    (citation,) = page_of(text).claims[0].citations
    assert citation.fault
    assert (text[slice(*citation.span)], citation.corrected) == (written, corrected)
    assert bool(citation.pns) == bool(corrected)


def test_english_corrections_and_a_bare_pn_in_a_cell():
    page = english(
        "It sank (AB-004-012, AB-004-013).\n\nIt rose（AB-004-012 to AB-004-015）\n\n|a|b|\n|-|-|\n|Sank|AB-007-003|"
    )
    corrections = [claim.citations[0].corrected for claim in page.claims]
    assert corrections == ["(AB-004-012) (AB-004-013)", "(AB-004-012) to (AB-004-015)", "(AB-007-003)"]


@pytest.mark.parametrize("pn", ["3-29-006", "TTLU-013-004", "SC2-051-009", "052-23", "12-3456"])
def test_each_wiki_has_its_own_shape(pn):
    page = page_of(f"渡口从此停航（{pn}），时在（2026-04-27），历时（1765-1825）。", [pn])
    assert [claim.cited_pn for claim in page.claims] == [pn]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("> 渡口从此停航。（004-012）", [("渡口从此停航。", "")]),
        ("> 渡口从此停航。\n> （004-012）", [("渡口从此停航。", "")]),
        ("> 渡口从此停航。\n>\n> （004-012）", [("渡口从此停航。", "")]),
        ("> 渡口从此停航。\n\n（004-012）", [("渡口从此停航。", "")]),
        ("书中写道（004-012）：\n\n> 渡口从此停航。", [("渡口从此停航。", "")]),
        ("> 渡口停航。（004-012）\n>\n> 村民修桥。（004-013）", [("渡口停航。", ""), ("村民修桥。", "")]),
        ("> 渡口从此停航。\n> ——船夫对乘客说（004-012）", [("渡口从此停航。", "船夫对乘客说")]),
        (
            "> 渡口从此停航。（004-012）\n> ——船夫\n>\n> 村民修桥。（004-013）",
            [("渡口从此停航。", "船夫"), ("村民修桥。", "")],
        ),
        ("::: quote\n渡口从此停航。（004-012）\n:::", [("渡口从此停航。", "")]),
        ("> 渡口不再开船。（004-012意旨）", []),
        ("> **注**：此处据第四章（004-012）。", []),
        ("> 本页内容尚待核对。", []),
    ],
)
def test_blockquotes(text, expected):
    quotes = [quote for claim in page_of(text).claims for quote in claim.quotes]
    assert [(quote.text, quote.after) for quote in quotes] == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('He calls it "a boat", not "a ship".', ["a boat", "a ship"]),
        ('A 6" nail and "a plank".', ["a plank"]),
        ('他说"好"，又说"不好"。', ["好", "不好"]),
        ("他说：“她喊「快走」就跑了。”", ["她喊「快走」就跑了。"]),
        ('所谓"渡口"，书中说："渡口停航。"', ["渡口", "渡口停航。"]),
        ("An “unclosed mark and 『one』.", ["one"]),
    ],
)
def test_quotation_marks_pair_up(text, expected):
    assert [text[start + 1 : end - 1] for start, end in quotation_spans(text)] == expected


def test_sentences():
    assert sentences("起雾了。船停了吗？停了！") == ["起雾了。", "船停了吗？", "停了！"]
    assert sentences("It weighs 6.5 tons, e.g. Iron. Dr. Hale left.") == [
        "It weighs 6.5 tons, e.g. Iron.",
        "Dr. Hale left.",
    ]


def test_line_numbers_count_from_the_first_line_of_the_file():
    page = page_of("---\ntype: concept\nlabel: a: b'\n---\n\n```\n代码\n```\n\n渡口从此\n停航\n（004-012）。")
    assert page.line_no(page.claims[0].citations[0].span[0]) == 12


def test_invalid_frontmatter_still_gives_the_title_and_aliases():
    page = page_of("---\nlabel: Stone's Hill: the site\naliases: ['Stone's Hill', Stony Hill]\n---\n正文")
    assert page.names == ("Stone's Hill: the site", "Stone's Hill", "Stony Hill")


def test_a_chapter_is_cut_at_pns_and_headings():
    text = "---\ntype: chapter\n---\n序言\n[001-001] 甲[[乙|丙]]\n\n续段\n## 标题\n无号\n"
    text += "[001-002]**丁**\n::: table pn=001-003\n|戊|\n:::"
    assert list(paragraphs_in(text)) == [("001-001", "甲丙\n\n续段"), ("001-002", "丁"), ("001-003", "|戊|")]


@pytest.mark.parametrize(("text", "cause"), [(">" * 200 + " 停航", "nested"), ("停" * 100_001, "line 1 is longer")])
def test_limits(text, cause):
    with pytest.raises(HarnessError, match=cause):
        _ = page_of(text).claims


PIECES = [
    *'\n\n 。，：."“”「」（）()[]|>-*`#\\\t\x00\x1a\u3000',
    *[
        "\n\n",
        "> ",
        "**",
        "[[",
        "]]",
        "<!--",
        "-->",
        ":::",
        "::: quote\n",
        "|-|-|\n",
        "&amp;",
        "——",
        "……",
        "至",
        "意旨",
    ],
    *["渡口停航", "the ferry", "（004-012）", "004-013", "004-PN", "---\n", "<b>", "1. ", "[^1]: "],
]


@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join))
def test_any_page_parses_and_its_citations_point_at_their_own_text(text):
    page = page_of(text)
    for claim in page.claims:
        assert 0 <= claim.span[0] <= claim.span[1] <= len(text)
        for citation in claim.citations:
            written = text[slice(*citation.span)]
            assert written.lstrip("[").startswith(citation.written.lstrip("[")[0]) or "[[" in written


def test_a_pn_in_double_brackets_is_no_link():
    text = "渡口从此停航[[004-012]]。"
    (citation,) = page_of(text).claims[0].citations
    assert (text[slice(*citation.span)], citation.corrected) == ("[[004-012]]", "（004-012）")


def test_a_lines_own_number_is_no_citation():
    assert claims(page_of("[004-901]<!-- 目录 -->\n\n[004-902]- [[ch04|渡口]]\n\n[004-903] 石桥的来历")) == []
    assert claims(page_of("[004-012] 渡口从此停航")) == [("渡口从此停航", "004-012")]
    assert claims(page_of("渡口从此停航\n[004-901]")) == [("渡口从此停航", "004-901")]


@pytest.mark.parametrize(
    "text",
    [
        "渡口从此停航（004-012中有船夫的原话）。",
        "渡口从此停航（据004-012推测）。",
        "渡口从此停航（004-012，【提要】）。",
        "渡口从此停航（[004-012]，另有一说）。",
        "渡口从此停航，004-012 中有船夫的原话。",
    ],
)
def test_a_pn_that_is_a_part_of_its_sentence_is_left_to_a_person(text):
    (citation,) = page_of(text).claims[0].citations
    assert citation.fault and citation.corrected is None
