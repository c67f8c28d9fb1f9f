import subprocess
import sys

import pytest

from tests.wikis import HARNESS, Wiki

MERGED = "The ferry was built in 1874 and carried 240 passengers a day (AB-001-001, AB-001-002)."
MENDED = MERGED.replace(", AB", ") (AB")
MISPLACED = "> The villagers afterwards raised money for a stone bridge with five arches. (AB-002-002)"
ALTERED = "> The villagers afterwards raised money for a stone bridge with seven arches. (AB-001-005)"


@pytest.fixture
def wiki(tmp_path):
    return Wiki.create(tmp_path / "wiki")


def fix(wiki, *arguments, **options):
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

    done = fix(wiki)

    assert (done.returncode, files_of(wiki)) == (0, before)
    assert done.stderr.decode() == "8 repairs in 4 pages.\n"
    subprocess.run(tool, input=done.stdout, cwd=wiki.root, check=True)
    expected = {wiki.path(slug): form(mended).encode() for slug, form in (forms | {"链接": forms["渡口"]}).items()}
    assert files_of(wiki) == before | expected
    assert wiki.run("scan").returncode == 0
    assert fix(wiki).stdout == b""


def test_likely_repairs_need_the_flag(wiki):
    wiki.write("bridge", ALTERED)
    certain = fix(wiki)
    assert certain.stdout == b""
    assert b"1 issue left, 1 with a likely repair" in certain.stderr
    assert f"\n+{ALTERED.replace('seven', 'five')}\n" in fix(wiki, "--likely").stdout.decode()


def test_a_quote_in_two_paragraphs_is_not_moved(tmp_path):
    said = "The river will have its toll from every boat that crosses after dark."
    paragraphs = {"AB-001-001": "Bees were kept in the orchard.", "AB-002-001": said, "AB-003-001": said}
    wiki = Wiki.create(tmp_path, paragraphs=paragraphs)
    wiki.write("toll", f"> {said} (AB-001-001)")
    done = fix(wiki)
    assert (done.stdout, done.stderr) == (b"", b"No repairs; 1 issue left.\n")


def test_whole_text_of_a_page_or_a_draft_keeps_its_form(wiki):
    stored = f"\ufeff# Ferry\r\n\r\n{MERGED}".encode()
    wiki.path("ferry").write_bytes(stored)
    clean = wiki.write("clean", MENDED)
    expected = stored.replace(MERGED.encode(), MENDED.encode())
    assert fix(wiki, "ferry", "--text").stdout == expected
    assert fix(wiki, "-", "--text", input=stored).stdout == expected
    assert fix(wiki, "clean", "--text").stdout == clean.read_bytes()
    refused = fix(wiki, "--text")
    assert (refused.returncode, refused.stdout) == (2, b"")


def test_a_page_whose_scan_fails_is_printed_unchanged(wiki):
    page = wiki.write("ferry", MERGED)
    broken = f"scan.commands=[{{name='broken', command=['{sys.executable}', '-c', 'exit(3)']}}]"
    done = fix(wiki, "ferry", "--text", "--set", broken)
    assert (done.returncode, done.stdout) == (2, page.read_bytes())
    assert b"scanner broken failed" in done.stderr


def test_nothing_is_certain_while_a_chapter_cannot_be_read(wiki):
    wiki.write("bridge", MISPLACED)
    assert b"(AB-001-005)" in fix(wiki).stdout
    wiki.path("chAB-003").write_bytes("---\ntype: chapter\n---\n[AB-003-001] Café".encode("latin-1"))
    done = fix(wiki)
    assert (done.returncode, done.stdout) == (2, b"")
    assert b"chAB-003.md: not UTF-8" in done.stderr


def test_a_dismissed_issue_is_not_repaired(wiki):
    wiki.write("ferry", f"{MERGED}\n\n{MISPLACED}")
    wiki.run("tick")
    (misplaced,) = (finding for finding in wiki.scan() if finding["issue_type"] == "WRONG_PN")
    assert wiki.run("dismiss", misplaced["id"]).returncode == 0
    assert fix(wiki, "ferry", "--text").stdout.decode().endswith(f"{MENDED}\n\n{MISPLACED}\n")


def test_a_repeat_follows_a_change_of_the_page_the_source_or_the_options(wiki):
    wiki.write("bridge", f"{MISPLACED}\n\n{MERGED}")
    first = fix(wiki)
    assert (fix(wiki).stdout, fix(wiki).stderr) == (first.stdout, b"2 repairs in 1 page.\n")
    assert fix(wiki, "--only", "wrong-pn").stderr == b"1 repair in 1 page; 1 issue left.\n"
    wiki.write("bridge", f"First.\n\n{MISPLACED}")
    assert b"\n First.\n" in fix(wiki).stdout
    chapter = wiki.path("chAB-001")
    chapter.write_text(chapter.read_text().replace("AB-001-005", "AB-001-006"))
    assert b"(AB-001-006)" in fix(wiki).stdout
