"""Chapters and other files as editors, merges and sync programs leave them."""

import json
import shutil

import pytest

from tests.brains import Brain, page
from tests.ticking import BEES, INVENTED, MISPLACED, TRUE, TickedWiki
from tests.wikis import CHINESE, ENGLISH


@pytest.fixture
def wiki(tmp_path):
    return TickedWiki.create(tmp_path / "wiki")


def with_header(path, header):
    text = path.read_text(encoding="utf-8")
    body = text.partition("\n---\n")[2] or text
    path.write_text(f"---\n{header}\n---\n{body}" if header else body, encoding="utf-8")


def doctor(wiki, result):
    checks = json.loads(wiki.run("doctor", "--format", "json").stdout)["checks"]
    return "\n".join(check["found"] for check in checks if (check["subject"], check["result"]) == ("pages", result))


def kinds(done):
    return sorted((found["page"], found["issue_type"]) for found in map(json.loads, done.stdout.splitlines()))


@pytest.mark.parametrize(
    "header",
    [
        '"type": "chapter"',
        "  id: two\n  type: chapter",
        "type: [book, Chapter]",
        "type:\n- chapter",
        "type: >-\n  chapter",
        "type: !!str chapter # of the second book",
        '{"id": 2, "type": "chapter"}',
        "kind: &kind chapter\ntype: *kind",
        "usual: &usual {type: chapter}\n<<: *usual",
        "about:\n  type: concept\ntype: chapter",
        "title: Bees: a history\n'type': ['chapter']",
    ],
)
def test_a_chapter_s_type_may_be_written_in_any_way(wiki, header):
    with_header(wiki.path("chAB-002"), header)
    wiki.write("honey", BEES)
    report = wiki.tick()
    assert (report.pages_scanned, report.issues_opened, report.problems) == (1, 0, [])


@pytest.mark.parametrize("header", ["source:\n  type: chapter", 'note: "see\ntype: chapter\nbelow"\ntype: concept'])
def test_a_type_inside_another_field_is_not_the_page_s(wiki, header):
    with_header(wiki.write("ferry", INVENTED), header)
    assert [found["issue_type"] for found in wiki.scan()] == ["FABRICATED_QUOTE"]


@pytest.mark.parametrize("header", ["type: chaptre", ""])
@pytest.mark.parametrize(
    ("language", "chapter", "quote"),
    [("en", "chAB-002", BEES), ("zh", "ch002", f"> {CHINESE['002-002']}（002-002）")],
)
def test_a_page_with_its_own_pns_is_never_repaired_and_no_page_is_blamed_for_citing_it(
    tmp_path, header, language, chapter, quote
):
    wiki = TickedWiki.create(tmp_path, language)
    with_header(wiki.path(chapter), header)
    wiki.write("honey", quote)
    assert wiki.run("fix", "--likely").stdout == ""
    text = wiki.path(chapter).read_text(encoding="utf-8")
    assert wiki.run("fix", "--text", "-", input=text).stdout == text
    (problem,) = wiki.tick().problems
    assert f"{chapter}.md, which lacks `type: chapter`" in problem.cause
    assert wiki.issues() == wiki.tasks() == []
    assert f"{chapter}.md: its paragraphs open with their own PNs" in doctor(wiki, "note")
    with_header(wiki.path(chapter), "type: chapter")
    assert wiki.tick().problems == wiki.issues() == []


def test_the_anchors_of_a_contents_page_do_not_become_citations(wiki):
    parts = "".join(f"\n\n## Part {number}\n\n- [[chAB-00{number}]]" for number in (1, 2, 3))
    wiki.write("contents", f"[AB-001-001]The parts of the book.\n\n[AB-001-002]- [[preface]]{parts}")
    assert (wiki.run("fix").stdout, wiki.scan()) == ("", [])


def test_an_article_with_pns_of_its_own_is_not_passed_over_in_silence(wiki):
    wiki.write(
        "ferry", "[AB-009-001] The ferry never stopped (AB-001-004, AB-001-005).\n\n[AB-009-002] No (AB-001-001)."
    )
    done = wiki.run("scan")
    assert (done.returncode, "ferry.md: its paragraphs open with their own PNs" in done.stderr) == (2, True)


@pytest.mark.parametrize(
    "body",
    [
        f"> {ENGLISH['AB-001-004']}\n> [AB-001-004]",
        f"{ENGLISH['AB-001-004']}\n[AB-001-004]",
        f"The ferry had an end.\n\nIt came in winter.\n\n[AB-001-004] {ENGLISH['AB-001-004']}",
    ],
)
def test_a_citation_in_square_brackets_is_still_a_malformed_citation(wiki, body):
    wiki.write("ferry", body)
    assert "FORMAT_ERROR" in [found["issue_type"] for found in wiki.scan()]


def test_a_pn_that_a_second_chapter_repeats_settles_nothing(wiki):
    invented = INVENTED.removeprefix("> ").removesuffix(" (AB-001-002)")
    wiki.write("ferry", INVENTED)
    wiki.write("elsewhere", INVENTED.replace("AB-001-002", "AB-001-003"))
    wiki.write("stray", MISPLACED)
    wiki.tick()
    before = wiki.issues()
    rival = wiki.write("later", f"[AB-001-002] {invented}.", kind="chapter")
    wiki.write("stray", TRUE)
    report = wiki.tick()
    assert (report.issues_fixed, report.backlog.held) == (1, 2)
    assert {("elsewhere", "FABRICATED_QUOTE"), ("ferry", "FABRICATED_QUOTE")} <= set(wiki.issues())
    assert not any(record.get("correct_pn") == "AB-001-002" for record in wiki.records())
    for said in (wiki.run("scan").stderr, doctor(wiki, "fail"), str(wiki.tick().problems[0])):
        assert f"chAB-001.md: has AB-001-002 with other text than {rival}" in said
    rival.unlink()
    report = wiki.tick()
    assert (report.problems, wiki.issues()) == ([], [issue for issue in before if issue[0] != "stray"])


def test_a_pn_that_one_chapter_uses_twice_or_a_copy_repeats_is_no_clash(wiki):
    chapter = wiki.path("chAB-001")
    chapter.write_text(chapter.read_text() + "\n[AB-001-004] The ice came again in the year after.\n")
    shutil.copy(chapter, wiki.path("again"))
    wiki.write("ferry", f"{TRUE}\n\n> The ice came again in the year after. (AB-001-004)\n\n{INVENTED}")
    done = wiki.run("scan", "--format", "jsonl")
    assert (kinds(done), done.returncode) == ([("ferry", "FABRICATED_QUOTE")], 1)
    assert "chAB-001.md: uses AB-001-004 twice" in done.stderr


def test_a_pn_that_comes_to_be_used_twice_settles_no_issue(wiki):
    wiki.write("ferry", "> The ice came again in the year after the great flood. (AB-001-004)")
    wiki.tick()
    before, chapter = wiki.issues(), wiki.path("chAB-001")
    chapter.write_text(chapter.read_text() + "\n[AB-001-004] The ice came again in the year after the great flood.\n")
    assert (wiki.tick().backlog.held, wiki.issues()) == (1, before)


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-be", "gb18030"])
def test_what_cites_a_chapter_in_another_encoding_is_left_unchecked(tmp_path, encoding):
    wiki = TickedWiki.create(tmp_path / "wiki", "zh")
    wiki.write("蜂蜜", f"> {CHINESE['002-002']}（002-002）")
    wiki.write("石桥", f"> {CHINESE['001-005']}（001-001）")
    chapter = wiki.path("ch002")
    text = chapter.read_text(encoding="utf-8").replace("type:", "label: 第二章　养蜂\ntype:")
    # What was found while the chapter was gone must not come out of the cache.
    chapter.unlink()
    assert "蜂蜜" in [found["page"] for found in wiki.scan()]
    chapter.write_bytes(text.encode(encoding))
    done = wiki.run("scan", "--format", "jsonl")
    assert kinds(done) == [("石桥", "WRONG_PN")]
    assert "ch002.md: not UTF-8" in done.stderr and "蜂蜜.md: not checked" in done.stderr
    assert wiki.run("scan", "蜂蜜").returncode == 2
    wiki.run("report", "--output", tmp_path / "report.html")
    assert "FABRICATED_QUOTE" not in (tmp_path / "report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("command", ["scan", "tick", "fix --likely", "doctor", "report --output -", "search ferry"])
def test_a_link_that_loops_stops_no_command(wiki, command):
    wiki.write("ferry", MISPLACED)
    wiki.path("loop").symlink_to("loop.md")
    (wiki.layout.pages_dir / "folder").symlink_to("folder")
    done = wiki.run(*command.split())
    assert "Traceback" not in done.stderr
    assert command.startswith("search") or "loop.md: Too many levels of symbolic links" in done.stdout + done.stderr
    assert done.stdout


def test_a_link_that_loops_can_be_named(wiki):
    (loop := wiki.path("loop")).symlink_to("loop.md")
    for done in (wiki.run("scan", loop), type(wiki)(loop).run("scan")):
        assert (done.returncode, done.stderr.count("\n"), "loop.md" in done.stderr) == (2, 1, True)


LEFTOVERS = [
    "ferry_BACKUP_123",
    "ferry_REMOTE_4711",
    "ferry.sync-conflict-20310105-101500-ABCDEFG",
    "ferry (conflicted copy)",
    "ferry (laptop's conflicted copy 2031-01-05)",
    "ferry (笔记本 的冲突副本 2031-01-05)",
    "ferry - 副本",
    "ferry.bak",
    "~$ferry",
]
PAGES = ["backup", "conflict", "carbon copy", "local_history", "Conflict (1911)", "冲突"]


def test_backups_conflicted_copies_and_lock_files_are_no_pages(wiki):
    for name in (*LEFTOVERS, *PAGES):
        wiki.write(name, INVENTED)
    wiki.write("chAB-001_LOCAL_99", "[AB-001-002] Another text.", kind="chapter")
    assert wiki.tick().problems == []
    assert sorted(wiki.task_pages()) == sorted(PAGES)
    assert all(name in doctor(wiki, "note") for name in LEFTOVERS)


def test_nor_are_they_in_a_brain(tmp_path):
    brain = Brain(tmp_path)
    for name in ("ferry", *LEFTOVERS):
        brain.write(name, page("Maren Holt employs 40 bakers."))
    assert {found["page"] for found in brain.scan()} == {"ferry"}
