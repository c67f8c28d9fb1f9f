"""How much was checked, as `scan`, `trace` and SARIF say it."""

import json
import os

import pytest
from rich.cells import cell_len

from tests.llm_wikis import BISQUE, INVENTED, INVENTED_ZH, TEA, LlmWiki
from tests.terminal import on_a_terminal

AIRING, FRYING = TEA.split("\n")[5], TEA.split("\n")[7].replace("220", "280")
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


def test_a_command_that_could_check_nothing_fails_with_the_cause(wiki):
    wiki.write("sources/sea.pdf", b"%PDF-1.4 cut off")
    wiki.write("wiki/sea.md", SEA)
    for command in (["scan"], ["trace"], ["report", "-o", "-"]):
        done = wiki.run(*command, "wiki/sea")
        assert (done.returncode, "nothing could be checked: sources/sea.pdf" in done.stderr) == (2, True)


def test_the_judge_s_step_has_a_price_and_offers_one_s_own_agent_unless_the_wiki_is_private(wiki):
    screen = wiki.run("scan", "--set", "judge.chat.input_price=1000", "--set", "judge.chat.output_price=0").stdout
    assert " 1. Let the judge read 1 uncertain claim. A hosted model takes about 610 tokens, or $0.55." in screen
    assert "harness deep --engine chat" in screen
    assert "--engine" not in wiki.run("scan", "--set", "judge.engines=['skill']").stdout
    assert "harness skill install" in screen
    private = wiki.run("scan", "--set", "wiki.private=true").stdout
    assert "harness deep" in private and "hosted" not in private and "skill" not in private


@pytest.mark.parametrize("width", [32, 60, 100])
def test_a_traced_page_fits_the_terminal_in_any_script(wiki, width):
    wiki.write("wiki/茶.md", f"# 工序\n\n{AIRING}{INVENTED_ZH}\n\n- {FRYING}\n\n{BISQUE}\x1b[2J")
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
