"""Pages and chapters that are absent, unreadable or half written change neither the ledger nor the tasks."""

import shutil
import threading

import pytest

from memex_harness.cache import cache_home
from memex_harness.errors import HarnessError
from memex_harness.languages import known
from memex_harness.sweep.dismissal import dismiss
from tests.ticking import BEES, DOUBTFUL, INVENTED, INVENTED_TOO, MISPLACED, TRUE, TickedWiki, make_old
from tests.wikis import CHINESE, ENGLISH


@pytest.fixture
def wiki(tmp_path):
    wiki = TickedWiki.create(tmp_path / "wiki")
    wiki.write("ferry", f"{TRUE}\n\n{DOUBTFUL}\n\n{INVENTED}")
    wiki.write("honey", BEES)
    wiki.write("stray", BEES.replace("AB-002-002", "AB-001-001"))
    wiki.write(
        "school", "> Her school had no desks, so the pupils wrote on slates balanced upon their knees (AB-002-005)"
    )
    wiki.tick()
    assert wiki.issues() == [("ferry", "FABRICATED_QUOTE"), ("stray", "WRONG_PN")]
    return wiki


DAMAGE = {
    "absent": lambda path, data: path.unlink(),
    "empty": lambda path, data: path.write_bytes(b""),
    "cut in its header": lambda path, data: path.write_bytes(data[:9]),
    "cut in the middle": lambda path, data: path.write_bytes(data[:60]),
    "cut near the end": lambda path, data: path.write_bytes(data[:-32]),
    "not UTF-8": lambda path, data: path.write_bytes(data + b"\xe6\xb8"),
}


@pytest.mark.parametrize("with_cache", [True, False])
@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize("slug", ["ferry", "chAB-002"])
def test_a_file_that_is_briefly_damaged_causes_no_churn(wiki, slug, damage, with_cache):
    before, doubts = wiki.shared(), wiki.queued("deep_pending")
    path = wiki.path(slug)
    data = path.read_bytes()
    DAMAGE[damage](path, data)
    if not with_cache:
        shutil.rmtree(cache_home())
    report = wiki.tick()
    assert report.backlog.held or report.problems
    assert wiki.shared() == before
    unchanged = wiki.snapshot()
    assert wiki.tick().backlog.pages == 0 and wiki.snapshot() == unchanged
    path.write_bytes(data)
    report = wiki.tick()
    assert (wiki.shared(), wiki.queued("deep_pending")) == (before, doubts)
    assert not report.problems and wiki.queued("pending") == []


def test_pages_that_do_not_need_the_absent_chapter_go_on(wiki):
    wiki.path("chAB-002").unlink()
    wiki.write("ferry", TRUE)
    wiki.write("needs-it", BEES)
    report = wiki.tick()
    assert wiki.issues() == [("stray", "WRONG_PN")] and report.backlog.held == 1
    assert report.problems[0].place == "chAB-002"


def test_a_chapter_that_stays_away_is_taken_to_be_removed(wiki):
    wiki.path("chAB-002").unlink()
    wiki.tick()
    assert not wiki.tick(corpus_grace_seconds=0).problems
    assert {"honey", "school"} <= {page for page, _ in wiki.issues()}


@pytest.mark.parametrize("rule", ["coverage", "support"])
@pytest.mark.parametrize("damage", ["absent", "cut short"])
@pytest.mark.parametrize(("language", "source", "cite"), [("en", ENGLISH, " ({})"), ("zh", CHINESE, "（{}）")])
def test_true_words_from_a_lost_chapter_are_never_ordered_changed(tmp_path, language, source, cite, damage, rule):
    wiki = TickedWiki.create(tmp_path, language)
    (kept, opening), (lost, words) = (list(source.items())[at] for at in (0, -1))
    wiki.write("block", f"> {words}{cite.format(lost)}")
    wiki.write("joined", f"> {opening} … {words}{cite.format(kept)}{cite.format(lost)}")
    wiki.write("claim", f"{words[:-1]}{cite.format(kept)}{cite.format(lost)}{words[-1]}")
    wiki.tick(scan={"rule": rule})
    assert wiki.issues() == []
    chapter = wiki.path(f"ch{lost.rpartition('-')[0]}")
    data = chapter.read_text()
    chapter.unlink() if damage == "absent" else chapter.write_text(data.partition(f"[{lost}]")[0])
    wiki.tick(scan={"rule": rule}, corpus_grace_seconds=0)
    assert wiki.issues() == [("block", "WRONG_PN"), ("claim", "WRONG_PN"), ("joined", "WRONG_PN")]
    assert [known(language, "messages.citations._IF_NONE_DOES") in note for _, _, note in wiki.tasks()] == [True] * 3
    chapter.write_text(data)
    wiki.tick(scan={"rule": rule})
    assert wiki.issues() == wiki.tasks() == []


def test_a_dismissed_quote_stays_quiet_when_its_chapter_goes(wiki):
    wiki.write("said", 'The abbot said, "Purple giraffes recited tax law aboard a submarine" (AB-002-003).')
    wiki.tick()
    (record,) = (record for record in wiki.records() if record["page"] == "said")
    dismiss(wiki.layout, wiki.settings(), [record["id"]], undo=False)
    wiki.path("chAB-002").unlink()
    wiki.tick(corpus_grace_seconds=0)
    assert {page for page, _ in wiki.issues()} == {"ferry", "honey", "school", "stray"}


def test_a_last_paragraph_that_was_shortened_is_no_gap(wiki):
    chapter = wiki.path("chAB-002")
    chapter.write_text(chapter.read_text().partition("[AB-002-005]")[0] + "[AB-002-005]Nobody came\n")
    assert not wiki.tick().problems and "school" in wiki.task_pages()


def test_a_renamed_chapter_is_no_gap(wiki):
    before = wiki.shared()
    wiki.path("chAB-002").rename(wiki.path("bees"))
    assert not wiki.tick().problems and wiki.shared() == before


def test_a_corpus_that_vanishes_opens_and_closes_nothing(wiki):
    before = wiki.shared()
    for chapter in wiki.root.rglob("chAB*"):
        chapter.unlink()
    with pytest.raises(HarnessError, match="no corpus"):
        wiki.tick(corpus_grace_seconds=0)
    (wiki.root / "data").mkdir()
    (wiki.root / "data/pn-source.json").write_text('{"AB-001-001": "A stale index."}')
    assert wiki.tick().problems and wiki.shared() == before


def test_a_page_that_stays_away_takes_its_issues_with_it(wiki):
    wiki.path("ferry").unlink()
    wiki.tick()
    report = wiki.tick(page_grace_seconds=0)
    assert (report.issues_fixed, report.issues_retired) == (0, 1)
    assert wiki.records()[0]["resolution"] == "page_gone" and wiki.task_pages() == ["stray"]
    assert wiki.queued("pending") == wiki.queued("deep_pending") == []
    assert [attempt["page"] for attempt in wiki.queued("attempts")] == ["stray"]


def test_a_lost_task_does_not_come_back_while_its_page_is_away(wiki):
    wiki.path("ferry").unlink()
    wiki.queue.write_text("")
    wiki.tick()
    assert wiki.task_pages() == ["stray"]


def test_a_page_that_stays_short_is_believed(wiki):
    wiki.path("ferry").write_text("Nothing is left")
    make_old(wiki.path("ferry"))
    assert wiki.tick().issues_fixed == 1


HEADER = "---\ntype: concept\n---\n"


@pytest.mark.parametrize(
    ("before", "after", "is_repair"),
    [
        (f"{INVENTED}\n", "\n", True),
        (f"# Ferry\n\n{INVENTED}\n", "# Ferry", True),
        (f"{INVENTED}\n\n- the bridge", "- the bridge", True),
        (f"{INVENTED}\n", "No quotation is known", True),
        (f"It stopped. It sank.\n\n{INVENTED}\n", "It stopped.", False),
        (f"{INVENTED}\n", "", False),
        (f"{TRUE}\n\n{INVENTED}\n", f"{TRUE}\n\n>", False),
        (f"See **the bridge**.\n\n{INVENTED}\n", "See **", False),
        (f"{TRUE}\n\n{INVENTED}\n", f"A new line.\n\n{TRUE[:30]}", False),
    ],
)
def test_a_deletion_is_told_from_a_cut_even_with_no_final_newline(wiki, before, after, is_repair):
    wiki.path("ferry").write_text(HEADER + before)
    wiki.tick()
    wiki.path("ferry").write_text(HEADER + after)
    report = wiki.tick()
    assert (report.issues_fixed, report.backlog.held) == ((1, 0) if is_repair else (0, 1))


def test_the_cache_keeps_no_copy_of_a_deleted_page(wiki):
    def copies():
        return [path for path in wiki.layout.cache_dir.glob("page-copies/*") if INVENTED in path.read_text()]

    assert copies()
    wiki.path("ferry").unlink()
    wiki.tick(page_grace_seconds=0)
    assert not copies()


def test_a_renamed_or_redirected_page_is_never_queued_twice(wiki):
    wiki.path("ferry").rename(wiki.path("boat"))
    wiki.write("stray", "See [[honey]].", kind="redirect")
    wiki.tick()
    assert wiki.issues() == [("boat", "FABRICATED_QUOTE")] and wiki.task_pages() == ["boat"]


def test_two_files_with_one_slug_are_reported_and_the_rest_goes_on(wiki):
    twin = wiki.layout.pages_dir / "ferry.md"
    twin.write_text(TRUE)
    wiki.write("honey", MISPLACED)
    report = wiki.tick(page_grace_seconds=0)
    assert "same slug" in report.problems[0].cause
    assert [page for page, _ in wiki.issues()] == ["ferry", "honey", "stray"]


def test_nothing_outside_the_wiki_is_scanned(wiki, tmp_path):
    outside = tmp_path / "outside.md"
    outside.write_text(INVENTED_TOO)
    wiki.path("link").symlink_to(outside)
    wiki.act("link", "../../../../../outside", str(outside))
    before = wiki.shared()
    report = wiki.tick()
    assert (report.actions_read, report.pages_scanned) == (3, 0) and "out of the wiki" in report.problems[0].cause
    assert wiki.shared() == before


def test_a_tick_lets_a_checkout_finish(wiki):
    before, lock = wiki.shared(), wiki.root / ".git/index.lock"
    page = wiki.path("ferry").read_bytes()
    lock.parent.mkdir()
    lock.touch()
    wiki.write("ferry", TRUE)
    checkout = threading.Timer(0.5, lambda: (wiki.path("ferry").write_bytes(page), lock.unlink()))
    checkout.start()
    wiki.tick()
    checkout.join()
    assert wiki.shared() == before
