"""How much was checked, as `scan`, `trace` and SARIF say it."""

import json
import os

import pytest
from rich.cells import cell_len

from tests.llm_wikis import AIRING, BISQUE, FRYING, INVENTED, INVENTED_ZH, LlmWiki
from tests.terminal import on_a_terminal

SEA = "---\nsources: [sources/sea.pdf]\n---\nSailors polish their bronze telescopes."


@pytest.fixture
def wiki(tmp_path):
    wiki = LlmWiki.compiled(tmp_path / "wiki")
    wiki.write("wiki/firing.md", f"{BISQUE} ^[kiln.md:6]\n\n{INVENTED}")
    return wiki


def sarif_run(wiki):
    return json.loads(wiki.run("scan", "--format", "sarif").stdout)["runs"][0]


def test_no_issues_comes_with_how_much_was_checked_and_why_not_more(wiki):
    assert sarif_run(wiki)["invocations"][0]["executionSuccessful"]
    wiki.write("sources/sea.pdf", b"%PDF-1.4 cut off")
    wiki.write("wiki/sea.md", SEA)
    counts, cause, verdict = wiki.run("scan").stdout.splitlines()[:3]
    assert counts == "3 sentences in 2 pages: 1 traced, 1 uncertain, 0 unbacked, 1 unchecked, 0 comment."
    assert cause.startswith("      1  unchecked: ") and "sea.pdf" in cause
    assert verdict == "No issues, with 2 of 3 facts checked."
    assert "No issues" not in wiki.run("scan", "wiki/sea").stdout
    (invocation,) = sarif_run(wiki)["invocations"]
    assert not invocation["executionSuccessful"] and "sea.pdf" in str(invocation["toolExecutionNotifications"])


@pytest.mark.parametrize("width", [32, 60, 100])
def test_a_traced_page_fits_the_terminal_in_any_script(wiki, width):
    wiki.write("wiki/茶.md", f"# 工序\n\n{AIRING}{INVENTED_ZH}\n\n- {FRYING.replace('220', '280')}\n\n{BISQUE}\x1b[2J")
    *lines, counts = wiki.run("trace", "wiki/茶", env=os.environ | {"COLUMNS": str(width)}).stdout.splitlines()
    assert counts.startswith("4 sentences in 1 page: ")
    assert max(map(cell_len, lines)) <= width
    assert len({cell_len(line.partition("│")[0]) for line in lines if "│" in line}) == 1
    said, evidence = ("".join("".join(line.partition("│")[side].split()) for line in lines) for side in (0, 2))
    assert f"#工序3traced{AIRING}3uncertain{INVENTED_ZH}5unbacked" in said and "\x1b" not in said
    assert "sources/制茶.md:6-6清明前采摘的嫩芽要在" in evidence and "220" in evidence


def test_a_traced_page_has_colour_only_where_it_is_wanted(wiki):
    assert "\x1b[1mbisque" in on_a_terminal(wiki.root, "trace")
    assert "\x1b" not in on_a_terminal(wiki.root, "trace", NO_COLOR="1")
