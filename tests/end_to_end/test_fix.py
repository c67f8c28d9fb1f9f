import subprocess
import sys

import pytest

from memex_harness import open_wiki
from memex_harness.sweep.page_writer import PageWriter
from memex_harness.wiki.repairs import WantedRepairs, repaired_files
from tests.wikis import HARNESS, Wiki

MERGED = "The ferry was built in 1874 and carried 240 passengers a day (AB-001-001, AB-001-002)."
MENDED = MERGED.replace(", AB", ") (AB")
MISPLACED = "> The villagers afterwards raised money for a stone bridge with five arches. (AB-002-002)"
ALTERED = "> The villagers afterwards raised money for a stone bridge with seven arches. (AB-001-005)"


@pytest.fixture
def wiki(tmp_path):
    return Wiki.create(tmp_path / "wiki")


def fix(wiki, *arguments):
    return wiki.run("fix", *arguments)


def fix_in_bytes(wiki, *arguments, **options):
    command = [*HARNESS, "fix", *arguments, "--wiki", wiki.root]
    return subprocess.run(command, capture_output=True, check=False, **options)


def files_of(wiki):
    return {path: path.read_bytes() for path in wiki.root.rglob("*") if path.is_file()}


@pytest.mark.parametrize("tool", [["git", "apply"], ["patch", "-p1"]])
def test_the_diff_closes_its_issues_and_changes_nothing_else(tmp_path, tool):
    wiki = Wiki.create(tmp_path / "wiki", "zh")
    # The wiki is one folder of a repository.
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    body = "渡船每天运送240名乘客过河（001-001，001-002）。  \n\n> 后来村民集资修建了一座五孔石桥。（002-002）"
    mended = body.replace("，001", "）（001").replace("002-002", "001-005")
    forms = {
        "渡口": lambda text: text + "\n",
        "青石 渡": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        '"老周"·“船夫”\'s': lambda text: text.replace("\n", "\r\n") + "\r\n",
        "back\\slash\tand tab": lambda text: text.replace("\n", "\r"),
    }
    for slug, form in forms.items():
        wiki.path(slug).write_bytes(form(body).encode())
    wiki.path("链接").symlink_to("渡口.md")
    before = files_of(wiki)

    done = fix_in_bytes(wiki)

    assert (done.returncode, files_of(wiki)) == (0, before)
    assert done.stderr.decode() == "8 repairs in 4 pages.\n"
    subprocess.run(tool, input=done.stdout, cwd=wiki.root, check=True)
    expected = {wiki.path(slug): form(mended).encode() for slug, form in (forms | {"链接": forms["渡口"]}).items()}
    assert files_of(wiki) == before | expected
    assert wiki.run("scan").returncode == 0
    assert fix(wiki).stdout == ""


def test_likely_repairs_need_the_flag(wiki):
    wiki.write("bridge", ALTERED)
    certain = fix(wiki)
    assert certain.stdout == ""
    assert "1 issue left, 1 with a likely repair" in certain.stderr
    assert f"\n+{ALTERED.replace('seven', 'five')}\n" in fix(wiki, "--likely").stdout


def test_a_quote_in_two_paragraphs_is_not_moved(tmp_path):
    said = "The river will have its toll from every boat that crosses after dark."
    paragraphs = {"AB-001-001": "Bees were kept in the orchard.", "AB-002-001": said, "AB-003-001": said}
    wiki = Wiki.create(tmp_path, paragraphs=paragraphs)
    wiki.write("toll", f"> {said} (AB-001-001)")
    done = fix(wiki)
    assert (done.stdout, done.stderr) == ("", "No repairs; 1 issue left.\n")


def test_whole_text_of_a_page_or_a_draft_keeps_its_form(wiki):
    stored = f"\ufeff# Ferry\r\n\r\n{MERGED}".encode()
    wiki.path("ferry").write_bytes(stored)
    clean = wiki.write("clean", MENDED)
    expected = stored.replace(MERGED.encode(), MENDED.encode())
    assert fix_in_bytes(wiki, "ferry", "--text").stdout == expected
    assert fix_in_bytes(wiki, "-", "--text", input=stored).stdout == expected
    assert fix(wiki, "clean", "--text").stdout == clean.read_text()
    refused = fix(wiki, "--text")
    assert (refused.returncode, refused.stdout) == (2, "")


def test_a_page_whose_scan_fails_is_printed_unchanged(wiki):
    page = wiki.write("ferry", MERGED)
    broken = f"scan.commands=[{{name='broken', command=['{sys.executable}', '-c', 'exit(3)']}}]"
    done = fix(wiki, "ferry", "--text", "--set", broken)
    assert (done.returncode, done.stdout) == (2, page.read_text())
    assert "scanner broken failed" in done.stderr


def test_nothing_is_certain_while_a_chapter_cannot_be_read(wiki):
    wiki.write("bridge", MISPLACED)
    assert "(AB-001-005)" in fix(wiki).stdout
    wiki.path("chAB-003").write_bytes("---\ntype: chapter\n---\n[AB-003-001] Café".encode("latin-1"))
    done = fix(wiki)
    assert (done.returncode, done.stdout) == (2, "")
    assert "chAB-003.md: not UTF-8" in done.stderr


def test_a_dismissed_issue_is_not_repaired(wiki):
    wiki.write("ferry", f"{MERGED}\n\n{MISPLACED}")
    wiki.run("tick")
    (misplaced,) = (finding for finding in wiki.scan() if finding["issue_type"] == "WRONG_PN")
    assert wiki.run("dismiss", misplaced["id"]).returncode == 0
    assert fix(wiki, "ferry", "--text").stdout.endswith(f"{MENDED}\n\n{MISPLACED}\n")


def test_a_repeat_follows_a_change_of_the_page_the_source_or_the_options(wiki):
    wiki.write("bridge", f"{MISPLACED}\n\n{MERGED}")
    first = fix(wiki)
    assert (fix(wiki).stdout, fix(wiki).stderr) == (first.stdout, "2 repairs in 1 page.\n")
    assert fix(wiki, "--only", "wrong-pn").stderr == "1 repair in 1 page; 1 issue left.\n"
    wiki.write("bridge", f"First.\n\n{MISPLACED}")
    assert "\n First.\n" in fix(wiki).stdout
    chapter = wiki.path("chAB-001")
    chapter.write_text(chapter.read_text().replace("AB-001-005", "AB-001-006"))
    assert "(AB-001-006)" in fix(wiki).stdout


def test_write_keeps_every_other_byte_and_the_mode_and_is_undone_run_by_run(wiki):
    stored = f"\ufeff# Ferry  \r\n\r\n{MERGED}\n\r\n{ALTERED}".encode()
    page = wiki.path("ferry")
    page.write_bytes(stored)
    page.chmod(0o640)
    wiki.path("link").symlink_to("ferry.md")

    assert fix(wiki, "--write").stdout.startswith("Repaired docs/wiki/pages/xx/ferry.md\nTo take it back")
    once = stored.replace(MERGED.encode(), MENDED.encode())
    assert (page.read_bytes(), page.stat().st_mode & 0o777, wiki.path("link").is_symlink()) == (once, 0o640, True)
    assert not (wiki.root / "logs/harness/fix_undo.jsonl").stat().st_mode & 0o007
    assert fix(wiki, "--write", "--likely").returncode == 0
    assert page.read_bytes() == once.replace(b"seven", b"five")
    nothing = fix(wiki, "--write")
    assert (nothing.returncode, nothing.stdout, nothing.stderr) == (0, "", "No repairs.\n")

    for expected in (once, stored):
        assert (fix(wiki, "--undo").stderr, page.read_bytes()) == ("Restored 1 page.\n", expected)
    assert "left to undo" in fix(wiki, "--undo").stderr


def test_undo_leaves_a_page_that_was_edited_since(wiki):
    edited, other = wiki.write("edited", MERGED), wiki.write("other", MERGED)
    fix(wiki, "--write")
    edited.write_text(text := f"{edited.read_text()}\nMore.\n")
    done = fix(wiki, "--undo")
    assert (done.returncode, edited.read_text()) == (2, text)
    assert "edited: not restored: it has been edited since" in done.stderr
    assert MERGED in other.read_text()


def test_a_page_that_changes_after_its_scan_is_not_written(wiki):
    changed, other = wiki.write("changed", MERGED), wiki.write("other", MERGED)
    opened = open_wiki(wiki.root)
    survey = opened.survey()
    files = repaired_files(survey, opened.repairs(survey, WantedRepairs()), wiki.root)
    changed.write_text("Written anew.")
    PageWriter(opened.auditor).write(files)
    assert [file.repairs.failure for file in files] == ["not written: it has changed since it was checked", ""]
    assert (changed.read_text(), MENDED in other.read_text()) == ("Written anew.", True)


def test_a_file_outside_the_wiki_is_not_written(wiki, tmp_path):
    (draft := tmp_path / "draft.md").write_text(MERGED)
    done = fix(wiki, "--write", draft)
    assert (done.returncode, draft.read_text()) == (2, MERGED)


def test_an_id_repairs_that_finding_alone_though_its_twin_then_takes_the_id(wiki):
    page = wiki.write(
        "bridge", f"{ALTERED}\n\n{MERGED}\n\n{ALTERED}\n\n> Nobody wrote these words anywhere. (AB-001-001)"
    )
    before = page.read_text()
    first, *_, invented = wiki.scan()
    assert fix(wiki, "--write", "--id", first["id"][:8]).returncode == 0
    assert page.read_text() == before.replace("seven", "five", 1)
    for typed, cause in (
        ("0" * 16, "no finding has this id"),
        (invented["id"], "no repair is known"),
        ("", "too little"),
    ):
        refused = fix(wiki, "--write", "--id", typed)
        assert (refused.returncode, cause in refused.stderr) == (2, True)


def test_a_wiki_that_records_its_edits_is_written_through_its_own_program(wiki, tmp_path):
    page = wiki.write("ferry", MERGED)
    (history := wiki.root / "docs/wiki/history").mkdir()
    refused = fix(wiki, "--write")
    assert (refused.returncode, "--through" in refused.stderr, MERGED in page.read_text()) == (2, True, True)
    failed = fix(wiki, "--write", "--through", "false")
    assert (failed.returncode, "did not save it (exit 1)" in failed.stderr) == (2, True)

    (program := tmp_path / "edit page.sh").write_text(f'cat > "{page.parent}/$1.md"; echo "$@" >> "{history}/log"')
    through = ["--through", f"sh '{program}'"]
    assert (fix(wiki, "--write", *through).returncode, MENDED in page.read_text()) == (0, True)
    assert (fix(wiki, "--undo", *through).returncode, MERGED in page.read_text()) == (0, True)
    assert (history / "log").read_text() == "ferry -\nferry -\n"
