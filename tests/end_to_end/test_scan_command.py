import json
import os
import shlex
import subprocess
import unicodedata
from pathlib import Path

import pytest
import yaml
from rich.cells import cell_len

from memex_harness import open_wiki
from memex_harness.audit.checked_claims import CheckedClaim
from memex_harness.store.verdicts import Verdict, Verdicts
from tests.brains import Brain, page
from tests.llm_wikis import LlmWiki
from tests.terminal import on_a_terminal
from tests.wikis import HARNESS, Wiki, harness

SOUND = "> The villagers afterwards raised money for a stone bridge with five arches. (AB-001-005)"
MISPLACED = SOUND.replace("AB-001-005", "AB-002-002")
INVENTED = "> Purple elephants audited the quarterly marmalade accounts on Neptune. (AB-001-001)"
DOUBTFUL = "Distant lenders grudgingly financed several cheap crossings near that stone bridge (AB-001-005)."
# Under this rule, every claim that is not word for word is uncertain.
DOUBT_ALL = {"RULE": "coverage", "COVERAGE_CERTAIN_BELOW": "0", "COVERAGE_FINE_FROM": "1"}


@pytest.fixture
def wiki(tmp_path):
    return Wiki.create(tmp_path / "wiki")


@pytest.fixture
def doubting(monkeypatch):
    for name, value in DOUBT_ALL.items():
        monkeypatch.setenv(f"MEMEX_HARNESS_SCAN__{name}", value)


def pages_in(findings):
    return sorted({finding["page"] for finding in findings})


def test_text_shows_the_place_the_line_the_evidence_and_the_fix(wiki):
    wiki.write("bridge", MISPLACED)
    before = sorted(wiki.root.rglob("*"))
    done = harness("scan", cwd=wiki.root, env=os.environ | {"COLUMNS": "100"})
    assert (done.returncode, done.stderr, sorted(wiki.root.rglob("*"))) == (1, "", before)
    for part in (
        "warning[WRONG_PN]",
        "--> docs/wiki/pages/xx/bridge.md:4:3",
        f"4 | {MISPLACED}\n",
        "source AB-001-005: The villagers afterwards",
        "fix: (AB-002-002) → (AB-001-005)",
        "1 issue (1 warning) in 1 of 1 page.",
        "1 certain repair",
    ):
        assert part in done.stdout
    concise = harness("scan", "--format", "concise", cwd=wiki.root).stdout
    assert concise.startswith("docs/wiki/pages/xx/bridge.md:4:3: warning[WRONG_PN]: ")


def test_the_underline_stands_under_wide_characters(tmp_path):
    wiki = Wiki.create(tmp_path, "zh")
    wiki.write("渡口", f"{'很久以前，' * 30}\t渡船每天运送240名乘客过河（001-001，001-002）。")
    lines = wiki.run("scan", env=os.environ | {"COLUMNS": "60"}).stdout.split("\n")
    row, underline = lines[2:4]
    assert underline.index("^") == cell_len(row[: row.index("（")])
    assert underline.count("^") == cell_len("（001-001，001-002）")
    assert cell_len(row) <= 60


def test_info_is_counted_but_shown_only_on_request(wiki, doubting):
    wiki.write("bridge", DOUBTFUL)
    quiet = wiki.run("scan")
    assert quiet.returncode == 0
    assert "UNCERTAIN" not in quiet.stdout
    assert "Not shown: 1 uncertain claim" in quiet.stdout
    strict = wiki.run("scan", "--fail-on", "info")
    assert (strict.returncode, "info[UNCERTAIN]" in strict.stdout) == (1, True)
    assert [finding["issue_type"] for finding in wiki.scan()] == ["UNCERTAIN"]
    assert wiki.scan("--show", "warning") == []


def test_the_threshold_decides_the_exit_status(wiki):
    wiki.write("bridge", MISPLACED)
    wiki.write("elephants", INVENTED)
    assert wiki.run("scan", "bridge", "--fail-on", "critical").returncode == 0
    assert wiki.run("scan", "--fail-on", "critical").returncode == 1
    assert wiki.run("scan", "--fail-on", "never").returncode == 0


def test_pages_are_named_by_slug_path_or_folder(wiki):
    first = wiki.write("Café", MISPLACED)
    (folder := first.parent.with_name("xxl")).mkdir()
    wiki.write("other", MISPLACED).rename(folder / "other.md")
    assert pages_in(wiki.scan(unicodedata.normalize("NFD", "CAFÉ"), first, "Café.md")) == ["Café"]
    assert len(wiki.scan("Café", first)) == 1
    assert pages_in(wiki.scan(first.parent)) == ["Café"]
    assert pages_in(wiki.scan(wiki.root)) == ["Café", "other"]
    assert "other.md:4" in harness("scan", "other.md", cwd=folder).stdout


def test_a_brain_s_pages_are_named_the_same_ways(tmp_path):
    brain = Brain(tmp_path)
    path = brain.write("People/Maren Holt", page("Maren Holt employs 40 bakers."))
    assert pages_in(brain.scan(path)) == pages_in(brain.scan("People/Maren Holt")) == ["people/maren-holt"]


@pytest.mark.parametrize(
    ("name", "message"),
    [("brigde", "did you mean bridge?"), ("z" * 300, "no such page or file"), ("chAB-001", "no article there")],
)
def test_a_name_that_is_no_article_is_one_error(wiki, name, message):
    wiki.write("bridge", SOUND)
    done = wiki.run("scan", name)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert message in done.stderr


def test_a_draft_is_scanned_as_the_page_that_it_will_be(wiki, tmp_path):
    text = wiki.write("bridge", MISPLACED).read_text()
    saved = wiki.scan("bridge")
    wiki.write("bridge", SOUND)
    piped = wiki.run("scan", "-", "--slug", "bridge", "--format", "jsonl", input="\ufeff" + text.replace("\n", "\r\n"))
    assert (piped.returncode, [json.loads(piped.stdout)]) == (1, saved)
    (tmp_path / "bridge.md").write_text(text)
    assert wiki.scan(tmp_path / "bridge.md") == saved
    for text, cause in (("", "is empty"), ("a " * 2**20 + "a", "larger than the limit")):
        refused = wiki.run("scan", "-", input=text)
        assert (refused.returncode, f"standard input: {cause}" in refused.stderr) == (2, True)


def test_a_page_that_cannot_be_read_never_passes_as_clean(wiki):
    wiki.write("bridge", SOUND)
    wiki.path("broken").write_bytes(b"caf\xe9")
    for names in ([], ["broken"], [wiki.path("broken")], [wiki.path("broken").parent]):
        done = wiki.run("scan", *names)
        assert (done.returncode, "No issues" in done.stdout) == (2, False)
        assert "broken.md: not UTF-8" in done.stderr
    other = wiki.run("scan", "bridge")
    assert (other.returncode, other.stderr) == (0, "")


def test_dismissals_and_verdicts_are_applied(wiki, doubting):
    wiki.write("bridge", f"{MISPLACED}\n\n{DOUBTFUL}\n\n{DOUBTFUL.replace('lenders', 'bankers')}")
    wiki.run("tick")
    opened = open_wiki(wiki.root)
    misplaced, lenders, bankers = next(opened.scan("bridge")).findings
    wiki.run("dismiss", misplaced.id)
    outcomes = {"cleared": lenders, "confirmed": bankers}
    Verdicts(opened.auditor.layout).record(
        Verdict(key=CheckedClaim.of_finding(finding).key, page="bridge", outcome=outcome, by="person")
        for outcome, finding in outcomes.items()
    )
    assert [(found["id"], found["issue_type"]) for found in wiki.scan()] == [(bankers.id, "NOT_IN_CORPUS")]


def test_sarif_places_each_finding_and_its_fix(wiki, tmp_path):
    (tmp_path / ".git").mkdir()
    line = "😀 The ferry was built in 1874 and carried 240 passengers a day (AB-001-001, AB-001-002)."
    wiki.write("渡 口", line)
    wiki.path("broken").write_bytes(b"\xff")
    log = json.loads(wiki.run("scan", "--format", "sarif").stdout)
    (run,) = log["runs"]
    (result,) = run["results"]
    place = result["locations"][0]["physicalLocation"]
    assert (log["version"], result["level"]) == ("2.1.0", "warning")
    rule = run["tool"]["driver"]["rules"][result["ruleIndex"]]
    assert rule["id"] == result["ruleId"] == "FORMAT_ERROR"
    assert rule["fullDescription"]["text"].startswith(rule["shortDescription"]["text"])
    assert "correct form" in rule["help"]["text"]
    assert place["artifactLocation"]["uri"] == "wiki/docs/wiki/pages/xx/%E6%B8%A1%20%E5%8F%A3.md"
    columns = {"startColumn": line.index("(") + 1, "endColumn": len(line)}
    assert place["region"] == {"startLine": 4, "endLine": 4, **columns}
    assert result["fixes"][0]["artifactChanges"][0]["replacements"] == [
        {"deletedRegion": place["region"], "insertedContent": {"text": "(AB-001-001) (AB-001-002)"}}
    ]
    assert run["invocations"][0]["executionSuccessful"] is False


def test_a_sarif_fingerprint_tells_twins_apart_and_outlives_a_moved_line(wiki):
    def fingerprints(body):
        wiki.write("bridge", body)
        (run,) = json.loads(wiki.run("scan", "--format", "sarif").stdout)["runs"]
        return {result["partialFingerprints"]["primaryLocationLineHash"] for result in run["results"]}

    before = fingerprints(f"{INVENTED}\n\n{INVENTED}")
    assert len(before) == 2
    assert fingerprints(f"# Bridge\n\n{INVENTED}\n\nAnd again:\n\n{INVENTED}") == before


def test_the_hook_checks_articles_and_passes_over_other_files(wiki):
    (hook,) = yaml.safe_load((Path(__file__).parents[2] / ".pre-commit-hooks.yaml").read_text())
    _, *arguments = shlex.split(hook["entry"])
    (wiki.root / "README.md").write_text(INVENTED)
    others = ["README.md", wiki.path("chAB-001"), wiki.write("old", INVENTED, kind="redirect")]
    page = wiki.write("bridge", MISPLACED)
    assert harness(*arguments, *others, cwd=wiki.root).returncode == 0
    done = harness(*arguments, *others, page, cwd=wiki.root)
    assert (done.returncode, "1 issue (1 warning) in 1 of 1 page" in done.stdout) == (1, True)


def test_a_closed_pipe_is_quiet(wiki):
    wiki.write("bridge", MISPLACED)
    reading, writing = os.pipe()
    os.close(reading)
    for arguments in (["scan"], ["scan", "--format", "jsonl"], ["fix"], ["report", "-o", "-"]):
        done = subprocess.run(
            [*HARNESS, *arguments], cwd=wiki.root, stdout=writing, stderr=subprocess.PIPE, check=False
        )
        assert (done.returncode, done.stderr) == (141, b"")
    os.close(writing)


def test_a_terminal_gets_colour_and_progress_but_no_page_s_escapes(wiki):
    wiki.write("bridge", INVENTED.replace("Purple", "Purple \x1b]0;title\x07"))
    assert "\x1b" not in on_a_terminal(wiki.root, "scan", NO_COLOR="1")
    wiki.write("sound", SOUND)
    shown = on_a_terminal(wiki.root, "scan", NO_COLOR="", TERM="xterm")
    assert "\x1b[31m" in shown
    assert "Scanning" in shown
    assert "\x1b]0;" not in shown


def test_bash_completes_commands_options_and_slugs(wiki, tmp_path):
    wiki.write("bridge", SOUND)
    (program := tmp_path / "harness").write_text(f'#!/bin/sh\nexec {shlex.join(HARNESS)} "$@"\n')
    program.chmod(0o755)
    script = """
        eval "$("$0" completion bash)"
        for line in "harness sc" "harness scan --fail" "harness fix br"; do
            COMP_WORDS=($line) COMPREPLY=()
            COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
            _harness_completion "$0"
            echo "${COMPREPLY[@]}"
        done
    """
    done = subprocess.run(["bash", "-c", script, program], cwd=wiki.root, capture_output=True, text=True, check=True)
    assert done.stdout.split("\n") == ["scan", "--fail-on", "bridge", ""]


def test_a_wiki_in_which_no_sentence_can_be_checked_does_not_pass(tmp_path):
    wiki = LlmWiki.compiled(tmp_path)
    page = wiki.write("wiki/firing.md", "---\nsources: [scan.pdf]\n---\nThe flue of the old kiln is 40 metres tall.")
    wiki.write("sources/scan.pdf", b"%PDF-1.4 cut short")
    done = wiki.run("scan")
    assert (done.returncode, "nothing could be checked" in done.stderr, "scan.pdf" in done.stderr) == (2, True, True)
    assert wiki.run("scan", "--articles-only", page).returncode == 0
