import base64
import gzip
import json
import re

import pytest

from tests.llm_wikis import AIRING, BISQUE, FRYING, GLAZE, INVENTED, KILN, LIME, LOGBOOK, STILTS, TEA, LlmWiki

PAGE = "wiki/concepts/page.md"


@pytest.fixture
def wiki(tmp_path):
    return LlmWiki.compiled(tmp_path / "wiki")


def fixed(wiki, *options):
    done = wiki.run("fix", "--text", *options, wiki.root / PAGE)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize(("claim", "name", "right"), [(GLAZE, "kiln.md", 8), (LIME, "制茶.md", 13)])
def test_a_tick_queues_the_right_lines_and_sees_them_cited(wiki, claim, name, right):
    wiki.write(PAGE, f"{claim} ^[{name}:6]\n")
    assert wiki.tick()["tasks_written"] == 1
    assert f"{name}:{right}-{right}" in (wiki.root / ".harness/logs/butler/queue.md").read_text()
    assert claim[:8] in wiki.run("issues", "wiki/concepts/page").stdout
    wiki.write(PAGE, fixed(wiki))
    assert wiki.tick()["issues_fixed"] == 1
    assert {path.name for path in wiki.root.iterdir()} == {".harness", ".llmwiki", "sources", "wiki"}


def test_a_tick_sees_that_a_source_was_edited(wiki):
    wiki.write(PAGE, f"{BISQUE} ^[kiln.md:6]\n")
    assert wiki.tick()["issues_opened"] == 0
    wiki.write("sources/kiln.md", KILN.replace("# Firing\n\n", ""))
    assert wiki.tick()["issues_opened"] == 1


def test_a_source_that_has_just_vanished_blames_no_page(wiki):
    wiki.write(PAGE, f"{BISQUE} ^[kiln.md:6]\n")
    wiki.tick()
    (wiki.root / "sources/kiln.md").unlink()
    assert wiki.tick()["issues_opened"] == 0
    done = wiki.run("tick", "--format", "json", "--set", "sweep.corpus_grace_seconds=0")
    assert json.loads(done.stdout)["issues_opened"] == 1


@pytest.mark.parametrize(
    ("name", "source", "page"),
    [
        (
            "kiln.md",
            KILN,
            BISQUE + " ^[kiln.md:{}-{}]\n\nOld shelves become stilts. ^[kiln.md#L{}-L{}]\n\n" + GLAZE + "^[kiln.md:{}]",
        ),
        ("制茶.md", TEA, AIRING + "^[制茶.md:{}-{}]\n\n" + LIME + "^[制茶.md:L{}-L{}]\n\n" + FRYING + "^[制茶.md:{}]"),
    ],
)
def test_fix_follows_lines_that_have_moved(wiki, name, source, page):
    lines = (4, 6, 12, 13, 8)
    wiki.write(PAGE, page.format(*lines))
    wiki.write(f"sources/{name}", source.replace("---\n#", "---\n" + "Preface.\n\n" * 5 + "#"))
    assert fixed(wiki, "--likely") == page.format(*(line + 10 for line in lines))


@pytest.mark.parametrize(("gap", "runs"), [("\n\n", [[], ["--likely"]]), ("\r\n", [["--likely"]])])
def test_a_freely_worded_claim_moves_with_those_around_it(wiki, gap, runs):
    page = (
        BISQUE
        + " ^[kiln.md:{}]\n\nKeep some space between wares, or they fuse as the coating gets melted. ^[kiln.md:{}]\n\n"
    )
    page += LOGBOOK + " ^[kiln.md:{}]\n"
    page = page.replace("\n\n", gap)
    path = wiki.write(PAGE, page.format(6, 8, 25).encode())
    wiki.write("sources/kiln.md", KILN.replace("# Firing", "Preface.\n\n" * 5 + "# Firing"))
    found = [json.loads(line) for line in wiki.run("scan", "--format", "jsonl").stdout.splitlines()]
    assert [each["correct_pn"] for each in found] == ["kiln.md:16-16", "kiln.md:18-18", "kiln.md:35-35"]
    for options in runs:
        wiki.run("fix", "--write", *options)
    assert path.read_bytes() == page.format(16, 18, 35).encode()


def test_the_hook_checks_pages_and_passes_over_sources(wiki):
    changed = [wiki.write(PAGE, f"{GLAZE} ^[kiln.md:6]"), wiki.root / "sources/kiln.md", wiki.root / "wiki/index.md"]
    assert wiki.run("scan", "--articles-only", *changed).returncode == 1
    assert wiki.run("scan", "--articles-only", *changed[1:]).returncode == 0


def test_fix_adds_lines_only_on_request(wiki):
    page = f"{BISQUE} {LOGBOOK} ^[kiln.md]\n\n{LIME}^[制茶.md]\n\n{INVENTED} ^[kiln.md]\n\n{STILTS} ^[kiln.md:13]\n"
    wiki.write(PAGE, page)
    assert fixed(wiki) == page
    expected = page.replace("[kiln.md]", "[kiln.md:6,25]", 1).replace("[制茶.md]", "[制茶.md:13]")
    assert fixed(wiki, "--add-lines") == expected


def test_the_other_commands_show_files_and_lines(wiki, tmp_path):
    wiki.write(PAGE, f"{GLAZE} ^[kiln.md:12-13]\n\n{BISQUE} {STILTS} {LOGBOOK} {INVENTED} ^[kiln.md]\n")
    (hit,) = json.loads(wiki.run("search", "madder", "--format", "json").stdout)
    assert (hit["pn"], hit["line_no"]) == ("dyes.md:3-3", 3)
    assert "Madder root" in wiki.run("search", "dyes.md:3").stdout
    result = json.loads(wiki.run("scan", "--format", "sarif").stdout)["runs"][0]["results"][0]
    assert result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"].endswith(PAGE)
    doctor = wiki.run("doctor").stdout
    assert "llm-wiki-compiler" in doctor and "3 files" in doctor
    wiki.run("report", "--output", tmp_path / "report.html")
    packed = re.search(r'id="contents">([^<]+)', (tmp_path / "report.html").read_text())[1]
    assert b"before loading porcelain" in gzip.decompress(base64.b64decode(packed))
    wiki.tick()
    asked = json.loads(wiki.run("skill", "claims").stdout)
    assert any(INVENTED in item["claim"] for item in asked["items"])
    assert "trapped water" in str(asked["passages"])


def test_the_butler_sees_a_cited_range_whole_and_once(wiki):
    wiki.write(
        "sources/log.md", "".join(f"Day {day} brought rain.\n\n" for day in "one two three four five six".split())
    )
    wiki.write(PAGE, "The rain dissolved 4,500 dragons. ^[log.md:1-11]\n")
    wiki.tick()
    shown = wiki.run("issues", "wiki/concepts/page").stdout
    assert "cited log.md:1-11: Day one" in shown and shown.count("Day six") == 1


def test_the_butler_is_shown_the_same_lines_of_the_file_that_was_probably_meant(wiki):
    wiki.write("sources/diary.md", "Monday was wet.\n\nTuesday was dry.\n\nWednesday was cold.\n")
    wiki.write("sources/setup.md", "Setup\n\nventilator = Fan()\n\nventilator.start(speed)\n")
    wiki.write("sources/notes.md", "The workshop ventilator runs at a speed that nobody has measured lately.\n")
    wiki.write(PAGE, "The workshop ventilator runs at a chosen speed, which is 4,500 turns. ^[diary.md:3-5]\n")
    wiki.tick()
    shown = wiki.run("issues", "wiki/concepts/page").stdout
    assert 0 < shown.index("compare setup.md:3-5: ventilator") < shown.index("compare notes.md")


def test_citing_a_few_lines_of_the_right_file_is_an_honest_repair(wiki):
    steps = ["Steps", "- open the flue", "- light the burners", "- stack the shelves", "- seal the door"]
    wiki.write("sources/steps.md", "\n".join(steps) + "\n")
    claim = "Open the flue, light the burners, stack the shelves and seal the door."
    wiki.write(PAGE, f"{claim} ^[step-list.md:2-5]\n")
    assert wiki.tick()["issues_opened"] == 1
    wiki.write(PAGE, f"{claim} ^[steps.md:2-5]\n")
    assert wiki.tick()["issues_fixed"] == 1


def test_a_new_citation_that_is_in_doubt_goes_to_the_judge_and_not_back_to_the_butler(wiki):
    wiki.write("sources/job.md", "Job\n\nworker.makeFolder(profile)\n\nfinally: worker.remove(profile)\n")
    text = "The worker makes a profile folder. Afterwards everything gets tidied away, whatever went wrong meanwhile."
    wiki.write(PAGE, f"{text} ^[kiln.md:6]\n")
    assert wiki.tick()["tasks_written"] == 1
    wiki.write(PAGE, f"{text} ^[job.md:3-5]\n")
    report = wiki.tick()
    assert (report["issues_fixed"], report["tasks_written"], report["tasks_withdrawn"]) == (0, 0, 1)
