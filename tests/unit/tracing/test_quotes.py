"""Quotes that name no place."""

import pytest

from tests.llm_wikis import INVENTED, INVENTED_ZH, LOGBOOK, LlmWiki

GLAZE = "Glazed pots must never touch each other, because melted glaze welds them together."
AIRING = "清明前采摘的嫩芽要在竹匾上摊晾四个小时，让青草气慢慢散去。"


@pytest.fixture
def quoted(tmp_path):
    wiki = LlmWiki.compiled(tmp_path)
    wiki.write("sources/ru.md", "Ученики поют морские песни, пока полируют бронзовые телескопы.\n")

    def findings(body, sources=None):
        sources = sources or ("kiln.md" if body.isascii() else "制茶.md")
        found = wiki.findings(f"---\nsources: [{sources}]\n---\n{body}\n")
        return [(each.issue_type, each.content.strip('"“”')) for each in found if each.scanner == "citation"]

    return findings


@pytest.mark.parametrize(
    "body",
    [
        'The handbook says, "{}"',
        'The authors call it "{}"',
        "The potter once told her pupils:\n\n> {}",
        '> "{}"',
        "> {}\n> -- Ada Venn",
        "## Key Quotes\n\n> {}",
        '## Notable quotes\n\n- "{}"',
    ],
)
def test_words_that_are_given_as_a_quote_must_be_a_sources(quoted, body):
    assert quoted(body.format(GLAZE)) == []
    assert quoted(body.format(INVENTED)) == [("FABRICATED_QUOTE", INVENTED)]
    assert [kind for kind, _ in quoted(body.format(GLAZE.replace("melted", "frozen")))] == ["NEAR_MATCH"]


@pytest.mark.parametrize(
    "body", ["师傅对徒弟说：“{}”", "他告诉儿子：\n\n> {}", "## 原文金句\n\n> {}", "> {}\n> ——老茶客"]
)
def test_the_same_in_chinese(quoted, body):
    assert quoted(body.format(AIRING)) == []
    assert quoted(body.format(INVENTED_ZH)) == [("FABRICATED_QUOTE", INVENTED_ZH)]


@pytest.mark.parametrize(
    "body",
    [
        f"> {INVENTED}",
        f"## Key Quotes\n\n> [!NOTE]\n> {INVENTED}",
        f'The motto "{INVENTED}" hangs over the door.',
        f'The setting lets a potter say "{INVENTED}"',
        f'Never say "{INVENTED}"',
        f'For example, a pupil says, "{INVENTED}"',
        f'## Prompts, for example\n\n> "{INVENTED}"',
        'Visitors ask, "Why do apprentices polish bronze telescopes every morning?"',
        "本页回答了“船队为什么每逢中秋都在港口燃放烟花”这一问题。",
        f'That supports the claim "{INVENTED}"',
        f'`wiki/pots.md:4` says: "{INVENTED}"',
        "## Quotes\n\n> No direct quotes were available behind the paywall.",
        "## Quotes\n\n> None worth keeping in this short handbook.",
        '## Quotes\n\n> "Kiln wash" is what apprentices smear on bronze telescopes',
        'She wrote "Polishing Bronze Telescopes With Sea Shanties" ([it](../../sources/kiln.md)).',
        f'Never say "{INVENTED}" to a pupil. ^[kiln.md]',
        f'Unlike [the handbook](../../sources/kiln.md), her diary says "{INVENTED}" and no more of it.',
        '> "Apprentices sing [shanties](../../sources/kiln.md) while they polish bronze telescopes."',
        '> A shed for "slow firing" — and for polishing bronze telescopes',
        '> "Slow firing" is how apprentices polish their bronze telescopes. ^[kiln.md]',
        f"# Answers\n\n> {INVENTED} ^[kiln.md]",
        "先问：\n\n> “船队为什么每逢中秋都在港口燃放烟花？”",
        "> 茶园还缺一套“浇水系统”——有了它，春天的嫩芽才长得齐。",
        "作者认为“船队每逢中秋都在港口燃放烟花”值得研究。",
    ],
)
def test_a_note_term_question_or_example_is_no_quote(quoted, body):
    assert quoted(body) == []


def test_nothing_is_proven_of_a_translation_or_while_a_source_is_unread(quoted):
    assert quoted(f"手册写道：“{INVENTED_ZH}”", "kiln.md, 制茶.md") == []
    assert quoted(f'The handbook says, "{INVENTED}"', "ru.md") == []
    assert quoted(f'The handbook says, "{INVENTED}"', "kiln.md, https://example.org/glazes") == []


def test_only_the_marked_words_of_a_blockquote_are_the_sources(quoted):
    assert quoted(f'## Quotes\n\n> The potter, asked by a visitor: "{GLAZE}"') == []
    assert quoted(f'## Quotes\n\n> The potter, asked by a visitor: "{INVENTED}"') == [("FABRICATED_QUOTE", INVENTED)]


def test_a_page_that_is_longer_than_its_source_may_quote_what_we_lack_but_not_misquote_what_we_have(quoted):
    more = "The page goes on about other things at some length. " * 100
    assert quoted(f'{more}\n\nThe handbook says, "{INVENTED}"') == []
    assert quoted(f'{more}\n\nThe handbook says, "{GLAZE.replace("melted", "frozen")}"')[0][0] == "NEAR_MATCH"


def test_a_page_that_names_no_source_may_quote_what_we_lack(quoted):
    page = f'{"The page goes on about other things. " * 30}\n\nThe handbook says, "{INVENTED}"'
    assert quoted(page, " ") == []


def test_a_short_quote_is_found_among_many_lines_that_have_its_words(tmp_path):
    lines = [f"Kiln {number} is hot." for number in range(60)]
    files = {
        "raw/talk.md": "\n\n".join([*lines, "In the end you are the kiln, said nobody else.", *["Smoke rose."] * 3])
    }
    wiki = LlmWiki.of(tmp_path, {**files, "wiki/p.md": 'He says: "you are the kiln." ^[talk.md]'})
    assert wiki.run("scan").returncode == 0


def test_nothing_is_proven_through_a_summary_that_also_rests_on_the_web(tmp_path):
    files = {"raw/kiln.md": GLAZE, "wiki/sources/handbook.md": "Source: raw/kiln.md"}
    files["wiki/p.md"] = f'It says, "{INVENTED}" ([[talk]])'
    for source, status in (("raw/kiln.md", 1), ("https://example.org/talk", 0)):
        wiki = LlmWiki.of(tmp_path, {**files, "wiki/sources/talk.md": f"Source: {source}\n\nUnlike [[handbook]]."})
        assert wiki.run("scan", "wiki/p").returncode == status


def test_a_quote_may_stand_in_a_source_that_its_page_does_not_name(tmp_path):
    page = f'---\nsources: [kiln.md]\n---\nThe handbook says, "{INVENTED}"\n'
    wiki = LlmWiki.of(tmp_path, {"raw/kiln.md": GLAZE, "raw/yard.md": LOGBOOK, "wiki/p.md": page})
    assert wiki.run("scan").returncode == 1
    wiki.write("raw/yard.md", INVENTED)
    assert wiki.run("scan").returncode == 0


def test_the_sentences_of_a_quote_may_come_from_several_places(quoted):
    assert quoted(f'> "{LOGBOOK} {GLAZE}"') == []
    assert quoted(f'> "{LOGBOOK} {INVENTED} {GLAZE}"') == [("FABRICATED_QUOTE", INVENTED)]


def test_a_quote_under_a_footnote_that_was_never_defined_is_given_its_place(quoted):
    assert ("WRONG_PN", GLAZE) in quoted(f'The handbook says, "{GLAZE}"[^1]')


def test_a_question_under_a_citation_of_a_whole_file_is_a_topic(quoted):
    assert quoted('Visitors ask: "Why do glazed pots crack in a frost?" ^[kiln.md]') == []
    assert quoted('Visitors say: "Glazed pots crack in a hard frost." ^[kiln.md]') != []
