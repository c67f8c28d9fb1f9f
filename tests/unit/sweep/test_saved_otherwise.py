"""The shared files and the wiki as editors, clones and clocks leave them."""

import json
import resource
import shutil
import stat
import time
import tracemalloc

import pytest

from memex_harness.errors import HarnessError
from memex_harness.formats.discovery import open_format
from memex_harness.ops.status import read_status
from memex_harness.sweep.dismissal import dismiss
from memex_harness.sweep.privacy import make_as_private
from tests.ticking import BEES, INVENTED, INVENTED_TOO, MISPLACED, TRUE, TickedWiki, append, make_old


@pytest.fixture
def wiki(tmp_path):
    wiki = TickedWiki.create(tmp_path / "wiki")
    wiki.write("ferry", f"{TRUE}\n\n{INVENTED}")
    wiki.tick()
    return wiki


def dismiss_all(wiki):
    dismiss(wiki.layout, wiki.settings(), [record["id"] for record in wiki.records()], undo=False)


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be", "gb18030"])
@pytest.mark.parametrize("name", ["queue", "ledger"])
def test_a_shared_file_in_another_encoding_is_refused_and_left_as_it_is(tmp_path, name, encoding):
    wiki = TickedWiki.create(tmp_path, "zh")
    wiki.write("ferry", "> 紫色的长颈鹿每逢周四在潜水艇上背诵税法（001-002）")
    wiki.tick()
    path = getattr(wiki, name)
    path.write_bytes(saved := path.read_text(encoding="utf-8").encode(encoding))
    wiki.write("bridge", "> 十七名宇航员在火山下面抛接果酱（001-005）")
    with pytest.raises(HarnessError, match=f"{path.name}: is .* save it as UTF-8"):
        wiki.tick()
    assert path.read_bytes() == saved
    path.write_bytes(saved.decode(encoding).encode())
    wiki.tick()
    assert wiki.task_pages() == ["ferry", "bridge"]


def test_scan_says_when_it_cannot_read_the_dismissals(wiki):
    wiki.ledger.write_bytes(wiki.ledger.read_text(encoding="utf-8").encode("utf-16"))
    assert "citation_issues.jsonl: is UTF-16" in wiki.run("scan").stderr


@pytest.mark.parametrize(("old", "new"), [("\n", "\r"), ("\n", "\r\n"), (" ", "\u00a0"), (" | ", "\t|\u3000")])
def test_a_task_with_other_line_ends_or_spaces_is_still_one_task(wiki, old, new):
    wiki.queue.write_bytes(saved := wiki.queue.read_bytes().replace(old.encode(), new.encode()))
    assert wiki.tick().tasks_written == 0
    assert wiki.queue.read_bytes() == saved
    wiki.write("ferry", TRUE)
    wiki.write("bridge", INVENTED_TOO)
    report = wiki.tick()
    assert (report.tasks_written, report.tasks_withdrawn, wiki.tick().tasks_written) == (1, 1, 0)
    assert wiki.task_pages() == ["bridge"]


@pytest.mark.parametrize("how", ["moved", "moved with no cache", "moved and edited", "copied and then deleted"])
def test_dismissals_follow_a_renamed_page(wiki, how):
    dismiss_all(wiki)
    shutil.copy(wiki.path("ferry"), wiki.path("crossing"))
    if how == "copied and then deleted":
        wiki.tick()
    elif how == "moved with no cache":
        shutil.rmtree(wiki.layout.cache_dir)
    elif how == "moved and edited":
        append(wiki.path("crossing"), f"\n{BEES}\n".encode())
    wiki.path("ferry").unlink()
    assert how == "copied and then deleted" or wiki.scan() == []
    wiki.tick()
    wiki.tick()
    assert (wiki.issues(), wiki.task_pages(), wiki.scan()) == ([], [], [])
    assert wiki.issues("false_positive") == [("crossing", "FABRICATED_QUOTE")]


def test_a_renamed_page_keeps_its_open_issues(wiki):
    wiki.path("ferry").rename(wiki.path("crossing"))
    report = wiki.tick()
    assert (report.issues_opened, report.issues_fixed, report.issues_retired) == (0, 0, 0)
    assert wiki.task_pages() == ["crossing"]


def test_a_clone_holds_no_page(wiki, tmp_path):
    wiki.path("bridge").write_text(f"{MISPLACED}\n\nSee also the ferry", encoding="utf-8")
    make_old(wiki.path("bridge"))
    wiki.tick()
    clone = TickedWiki(shutil.copytree(wiki.root, tmp_path / "clone", copy_function=shutil.copy))
    report = clone.tick()
    assert (report.pages_scanned, report.backlog.held, report.issues_opened) == (2, 0, 0)
    assert clone.shared() == wiki.shared()


def test_status_says_why_a_page_is_held(wiki):
    wiki.path("ferry").write_bytes(wiki.path("ferry").read_bytes()[:-30])
    assert wiki.tick().backlog.held == 1
    assert "ferry: may be half written" in wiki.run("status").stdout


@pytest.mark.parametrize("limit", [0, 2000])
def test_a_tick_that_cannot_write_shows_in_status_and_up_until_one_can(wiki, limit):
    for number in range(5):
        wiki.write(f"page{number}", INVENTED_TOO)
    failed = wiki.run("tick", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)))
    assert failed.returncode == 2
    status = wiki.run("status")
    assert (status.returncode, "the last tick failed" in status.stdout) == (1, True)
    assert f'_up{{wiki="{wiki.root}"}} 0.0' in wiki.run("status", "--format", "prometheus").stdout
    wiki.tick()
    assert read_status(wiki.layout, wiki.settings()).alerts == []


@pytest.mark.parametrize("absent", ["chAB-001", "ferry"])
def test_no_grace_period_is_lengthened_by_a_clock_that_is_set_back(wiki, monkeypatch, absent):
    wiki.path(absent).unlink()
    wiki.act("ferry")
    assert wiki.tick().backlog.held == 1
    clock = time.time
    monkeypatch.setattr(time, "time", lambda: clock() - 86400)
    assert wiki.tick().backlog.held == 1
    report = wiki.tick(corpus_grace_seconds=0, page_grace_seconds=0)
    assert (report.backlog.held, report.problems) == (0, [])


@pytest.mark.parametrize(("closed", "mode"), [("page", 0o600), ("folder", 0o700), ("page", 0o640)])
def test_no_file_of_ours_is_more_readable_than_the_text_in_it(wiki, closed, mode):
    path = wiki.write("secret", INVENTED_TOO)
    (path if closed == "page" else path.parent).chmod(mode)
    wiki.tick()
    barred = 0o007 if mode & 0o040 else 0o077
    ours = [*(wiki.root / "logs").rglob("*"), *wiki.layout.cache_dir.rglob("*")]
    quoting = [file for file in ours if file.is_file() and b"marmalade" in file.read_bytes()]
    assert {wiki.ledger, wiki.queue} < set(quoting)
    assert [file for file in quoting if stat.S_IMODE(file.stat().st_mode) & barred] == []


@pytest.mark.parametrize(("page_mode", "mode"), [(0o644, 0o644), (0o640, 0o640), (0o600, 0o600)])
def test_a_file_outside_the_wiki_is_made_as_private_as_its_pages(wiki, tmp_path, page_mode, mode):
    wiki.path("ferry").chmod(page_mode)
    (report := tmp_path / "report.html").touch()
    report.chmod(0o644)
    make_as_private(report, open_format(wiki.layout).catalog)
    assert stat.S_IMODE(report.stat().st_mode) == mode


def test_history_costs_an_idle_tick_no_memory_and_is_still_counted(wiki):
    (record,) = wiki.records()
    ended = {"status": "fixed", "closed_ts": record["ts"], "resolution": "removed"}
    lines = (json.dumps(record | {"id": f"{number:012x}"} | ended) + "\n" for number in range(20_000))
    append(wiki.ledger, "".join(lines).encode())
    tracemalloc.start()
    report = wiki.tick()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert not any(report.counts.values())
    assert peak < wiki.ledger.stat().st_size / 4
    assert read_status(wiki.layout, wiki.settings()).queues.endings == {"removed": 20_000}
