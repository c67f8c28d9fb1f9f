"""What the butler finds in `queue.md`, and what follows from each thing that it does there."""

import json
import re
import shlex
from urllib.parse import unquote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memex_harness.findings import Finding
from memex_harness.ops.status import view_queues
from memex_harness.store.task_file import HEADING
from memex_harness.sweep.task_text import note_for, task_name
from tests.ticking import INVENTED, INVENTED_TOO, MALFORMED, MISPLACED, TRUE, TickedWiki, append, lines, make_old


@pytest.fixture
def wiki(tmp_path):
    wiki = TickedWiki.create(tmp_path / "wiki")
    wiki.write("ferry", INVENTED)
    return wiki


def test_a_page_gets_one_task_for_its_worst_issue(wiki):
    wiki.write("ferry", f"{MALFORMED}\n\n{MISPLACED}\n\n{INVENTED}")
    wiki.tick()
    ((page, verb, note),) = wiki.tasks()
    assert (page, verb) == ("ferry", "COR9-offline-citation-integrity")
    assert "Line 8" in note and "Purple giraffes" in note and "`harness issues ferry` (3 when" in note


def test_a_chinese_wiki_gets_chinese_notes(tmp_path):
    wiki = TickedWiki.create(tmp_path, "zh")
    wiki.write("青石·渡", "> 1911年冬天，浮冰撞毁了码头，渡口从此停航。（002-001）")
    wiki.tick()
    ((page, verb, note),) = wiki.tasks()
    assert (page, verb) == ("青石·渡", "QUO24-pn-accuracy-audit")
    assert "第 4 行" in note and "应引 001-004" in note


def test_a_proven_fault_displaces_an_unclaimed_lesser_task_from_a_full_queue(wiki):
    wiki.write("ferry", MISPLACED)
    wiki.write("format", MALFORMED)
    wiki.tick(max_open_tasks=2)
    wiki.write("invented", INVENTED)
    wiki.tick(max_open_tasks=2)
    assert wiki.task_pages() == ["ferry", "invented"]
    wiki.write("invented", TRUE)
    wiki.tick(max_open_tasks=2, max_attempts=1)
    assert wiki.task_pages() == ["ferry", "format"]


def test_the_worst_pages_go_first_and_the_rest_follow(wiki):
    wiki.write("a-format", MALFORMED)
    wiki.write("b-wrong", MISPLACED)
    wiki.write("worst", f"{INVENTED}\n\n{INVENTED_TOO}")
    wiki.tick(max_open_tasks=2)
    assert wiki.task_pages() == ["worst", "ferry"]
    wiki.mark_tasks(" ", "~")
    assert wiki.tick(max_open_tasks=2).tasks_written == 0
    wiki.write("worst", TRUE)
    wiki.write("ferry", TRUE)
    wiki.mark_tasks("~", "x")
    wiki.tick(max_open_tasks=2)
    assert wiki.task_pages() == ["b-wrong", "a-format"]


def test_a_fabricated_quote_comes_before_any_number_of_unbacked_claims(wiki):
    unbacked = "Wizards juggled marmalade beneath volcanoes (AB-001-002).\n\n"
    wiki.write("claims", unbacked * 3)
    wiki.write("ferry", unbacked + INVENTED)
    wiki.tick()
    assert [(page, verb[:4]) for page, verb, _ in wiki.tasks()] == [("ferry", "COR9"), ("claims", "FIX9")]


def test_of_equally_bad_pages_those_with_named_repairs_go_first(wiki):
    unbacked = "Wizards juggled marmalade beneath volcanoes (AB-001-002).\n\n"
    wiki.write("claims", unbacked * 3)
    wiki.write("misquoted", unbacked + MISPLACED)
    wiki.write("only-a-warning", MISPLACED)
    wiki.tick()
    assert wiki.task_pages() == ["ferry", "misquoted", "claims", "only-a-warning"]


def tick_it(wiki):
    wiki.mark_tasks(" ", "x")


def tick_it_with_a_date_and_another_note(wiki):
    wiki.queue.write_text(re.sub(r"\[ \](.*\|).*", r"[x 2030-04-28]\1 ✓ done", wiki.queue.read_text()))


def move_it_to_done(wiki):
    tick_it(wiki)
    append(wiki.queue.with_name("queue_done.md"), wiki.queue.read_bytes())
    wiki.queue.write_text("")


@pytest.mark.parametrize("finish", [tick_it, tick_it_with_a_date_and_another_note, move_it_to_done])
def test_a_task_ticked_in_vain_comes_back_until_it_waits_for_a_person(wiki, finish):
    written = []
    for _ in range(5):
        written.append(wiki.tick().tasks_written)
        finish(wiki)
    assert written == [1, 1, 1, 0, 0] and len(wiki.issues()) == 1
    assert view_queues(wiki.layout, wiki.settings()).given_up_pages == ["ferry"]
    wiki.write("ferry", f"{INVENTED}\n\n{INVENTED_TOO}")
    assert wiki.tick().tasks_written == 1


def test_a_partial_repair_costs_no_attempt(wiki):
    wiki.write("ferry", f"{INVENTED}\n\n{INVENTED_TOO}")
    wiki.tick(max_attempts=1)
    wiki.write("ferry", INVENTED_TOO)
    tick_it(wiki)
    assert wiki.tick(max_attempts=1).tasks_written == 1


def test_rewording_a_fault_for_ever_is_no_repair(wiki):
    written = []
    for day in ("Monday", "Tuesday", "Friday", "Friday"):
        written.append(wiki.tick(max_attempts=2).tasks_written)
        wiki.write("ferry", INVENTED.replace("Thursday", day if len(written) < 3 else "Tuesday"))
        tick_it(wiki)
    assert written == [1, 1, 0, 0]


def test_a_task_that_was_overwritten_always_comes_back(wiki):
    for _ in range(5):
        wiki.queue.write_text("# The butler's own copy\n")
        wiki.tick(max_attempts=1)
        assert wiki.task_pages() == ["ferry"]


def test_a_task_whose_fault_is_gone_gives_way_to_one_for_the_next_at_no_cost(wiki):
    wiki.write("ferry", f"{INVENTED}\n\n{MISPLACED}")
    wiki.tick(max_attempts=1)
    wiki.write("ferry", f"{INVENTED_TOO}\n\n{MISPLACED}")
    wiki.tick(max_attempts=1)
    wiki.queue.write_text("\n".join(line for line in lines(wiki.queue) if "[ ]" not in line) + "\n")
    wiki.tick(max_attempts=1)
    assert "marmalade" in wiki.tasks()[0][2]
    wiki.write("ferry", MISPLACED)
    wiki.tick(max_attempts=1)
    assert [verb for _, verb, _ in wiki.tasks()] == ["QUO24-pn-accuracy-audit"]


@pytest.mark.parametrize("note", [r"[butler@10:04:45]\2", "[butler@10:04:45] my own words"])
def test_a_claimed_task_is_neither_doubled_nor_touched(wiki, note):
    wiki.tick()
    wiki.queue.write_text(re.sub(r"\[ \](.*\|)(.*)", rf"[~]\1 {note}", wiki.queue.read_text()))
    claimed = wiki.queue.read_bytes()
    for body in (INVENTED_TOO, TRUE):
        wiki.write("ferry", body)
        wiki.tick()
        assert wiki.queue.read_bytes() == claimed


def test_a_doubled_task_is_withdrawn(wiki):
    wiki.tick()
    append(wiki.queue, wiki.queue.read_bytes())
    wiki.tick()
    assert wiki.task_pages() == wiki.task_pages("x") == ["ferry"]


def test_a_page_repaired_during_the_tick_gets_no_task(wiki):
    wiki.tick({"progress": lambda *_: wiki.write("ferry", TRUE)})
    assert wiki.issues() == wiki.tasks() == []
    assert wiki.tick().backlog.held == 0


@pytest.mark.parametrize(
    "theirs",
    [
        b"## P2 theirs\n- [ ] P2 COR9-offline-citation-integrity | ferry | their own task",
        b"\xef\xbb\xbf# Queue\r\n\r\n<!-- never closed\r\n",
        "渡口\n石桥\n".encode() + b"one torn line \xe6\xb8- [ ]\n\n\n",
    ],
)
def test_tasks_are_added_after_every_byte_of_the_butlers(wiki, theirs):
    wiki.queue.write_bytes(theirs)
    make_old(wiki.queue)
    inode = wiki.queue.stat().st_ino
    wiki.tick()
    wiki.write("ferry", TRUE)
    wiki.tick()
    data = wiki.queue.read_bytes()
    assert data.startswith(theirs) and wiki.queue.stat().st_ino == inode
    assert data.splitlines()[-3] == HEADING and data.splitlines()[-1].startswith(b"- [x] P2 COR9")
    assert data.rfind(b"<!--") <= data.rfind(b"-->")
    assert data.count(b"\r\n") in (0, data.count(b"\n"))


def test_our_heading_is_repeated_only_after_another(wiki):
    for slug, theirs, headings in [("a", b"", 1), ("b", b"some prose\n", 1), ("c", b"## P2 other\n", 2)]:
        append(wiki.queue, theirs)
        wiki.write(slug, INVENTED)
        wiki.tick()
        assert wiki.queue.read_bytes().count(HEADING) == headings


@given(st.lists(st.text() | st.sampled_from(["<!--", "-->", "”", "\n- [ ] P0 x", "|", "`", "[harness "])).map("".join))
def test_no_text_gets_out_of_its_quotation_marks(text):
    def note(words):
        finding = Finding(page="p", issue_type="X", severity="warning", line_no=1, content=words, detail=words)
        return note_for(finding, 1, "en")

    assert len(note(text * 20)) < 450 and len(note(text).splitlines()) == 1
    assert re.sub("“[^“”|<>`[]*”", "", note(text)) == re.sub("“plain”", "", note("plain"))


@given(st.text(min_size=1), st.sampled_from(["|", "%7C", " ", "\n"]))
def test_any_slug_makes_one_page_field_of_its_own(start, end):
    name = task_name(start + end)
    assert "|" not in name and name == name.strip() and len(name.splitlines()) == 1
    assert unquote(name) == start + end


def test_a_task_that_rests_on_a_score_says_to_read_first_and_a_dispute_pauses_it(wiki):
    wiki.write("ferry", "Smugglers hid stolen diamonds inside hollow barrels to cheat the customs (AB-001-004).")
    wiki.write("bridge", INVENTED)
    wiki.run("tick")
    notes = {page: note for page, _, note in wiki.tasks()}
    assert "read the passage first" in notes["ferry"] and "dispute" not in notes["bridge"]
    assert "dismiss" not in wiki.queue.read_text() + wiki.run("issues", "ferry", "bridge").stdout
    command = shlex.split(notes["ferry"].split("`")[1])
    assert wiki.run(*command[1:]).returncode == 0
    assert wiki.task_pages() == ["bridge"] and len(wiki.issues()) == 2
    assert "disputed: WHY" in wiki.run("issues", "ferry").stdout
    assert json.loads(wiki.run("status", "--format", "json").stdout)["issues"]["disputed"] == 1
    assert wiki.run("review", "--confirm", command[2]).returncode == 0
    notes = {page: note for page, _, note in wiki.tasks()}
    assert "dispute" not in notes["ferry"]


def test_a_dispute_ends_with_its_issue(wiki):
    wiki.write("ferry", INVENTED)
    wiki.run("dispute", wiki.scan()[0]["id"], "--reason", "It is in the preface.")
    assert wiki.task_pages() == []
    for body, tasks in ((TRUE, []), (INVENTED, ["ferry"])):
        wiki.write("ferry", body)
        wiki.tick()
        assert wiki.task_pages() == tasks
