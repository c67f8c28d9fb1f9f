"""Our own files under kill -9, torn lines, a full disk and other users."""

import contextlib
import itertools
import multiprocessing
import os
import resource
import shutil
import signal
import stat
import tempfile
from pathlib import Path

import pytest

from memex_harness.cache import cache_home
from memex_harness.errors import HarnessError
from memex_harness.store.files import append_lines, replace_file
from tests.ticking import BEES, DOUBTFUL, INVENTED, INVENTED_TOO, MISPLACED, TRUE, TickedWiki, append, make_old

THEIR_QUEUE = b"# Queue\n- [ ] P1 create | bridge | theirs\n"
THEIR_RECORD = b'{"page": "bridge", "status": "open"}\n'
BUTLER, OPERATOR, STAFF = 61001, 61002, 61003
as_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can act as other users")


@pytest.fixture
def wiki(tmp_path):
    """Its next tick opens, closes, moves, queues, queues again and withdraws."""
    wiki = TickedWiki.create(tmp_path / "wiki")
    wiki.queue.write_bytes(THEIR_QUEUE)
    wiki.ledger.write_bytes(THEIR_RECORD)
    wiki.write("ticked", INVENTED)
    wiki.write("repaired", INVENTED)
    wiki.write("changed", f"{INVENTED}\n\n{MISPLACED}")
    wiki.write("quiet", BEES)
    wiki.tick()
    task = b" P2 COR9-offline-citation-integrity | ticked"
    wiki.queue.write_bytes(wiki.queue.read_bytes().replace(b"[ ]" + task, b"[x]" + task))
    wiki.write("repaired", TRUE)
    wiki.write("changed", MISPLACED)
    wiki.write("new", f"{INVENTED_TOO}\n\n{DOUBTFUL}")
    wiki.act("quiet")
    return wiki


def outcome(wiki):
    assert wiki.queue.read_bytes().startswith(THEIR_QUEUE) and wiki.ledger.read_bytes().startswith(THEIR_RECORD)
    failures = {attempt["page"]: attempt["failures"] for attempt in wiki.queued("attempts")}
    doubts = [entry["id"] for entry in wiki.queued("deep_pending")]
    files = sorted(path.name for path in (wiki.root / "logs").rglob("*"))
    return wiki.issues(), wiki.issues("fixed"), sorted(wiki.tasks()), failures, doubts, wiki.queued("pending"), files


def in_a_child(work, *arguments):
    child = multiprocessing.get_context("fork").Process(target=work, args=arguments)
    child.start()
    child.join(300)
    return child.exitcode


def tick_until_write(wiki, fatal):
    calls = itertools.count()

    def deadly(real):
        def call(*arguments, **options):
            if next(calls) == fatal:
                os.kill(os.getpid(), signal.SIGKILL)
            return real(*arguments, **options)

        return call

    for name in ("write", "pwrite", "fchmod", "replace", "ftruncate"):
        setattr(os, name, deadly(getattr(os, name)))
    wiki.tick()


def test_kill_9_at_every_write_in_turn(wiki, tmp_path):
    folders = {wiki.root / "logs": tmp_path / "logs", cache_home(): tmp_path / "cache"}
    for folder, copy in folders.items():
        shutil.copytree(folder, copy)
    wiki.tick()
    expected = outcome(wiki)
    assert sorted(wiki.task_pages()) == ["changed", "new", "ticked"] and expected[3]["ticked"] == 1
    for fatal in itertools.count():
        for folder, copy in folders.items():
            shutil.rmtree(folder)
            shutil.copytree(copy, folder)
        status = in_a_child(tick_until_write, wiki, fatal)
        # The action is still in the log, or its page is pending, or the scan that it asked for has been recorded.
        was_kept = "quiet" in [entry["page"] for entry in wiki.queued("pending")] or len(wiki.issues("fixed")) == 2
        report = wiki.tick()
        assert was_kept or report.actions_read == 1, fatal
        assert outcome(wiki) == expected and not report.problems, fatal
        if status != -signal.SIGKILL:
            break
    assert status == 0 and fatal > 20


def tick_with_room_for(wiki, size):
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))
    try:
        wiki.tick()
    except OSError as error:
        os._exit(2 if Path(error.filename).is_relative_to(wiki.root) else 1)


def test_a_disk_that_fills_up_tears_no_line_and_loses_nothing(wiki):
    # A limit on file size cuts a write short just as a full disk does, and needs no privileges.
    for size in (0, 100, 500, wiki.ledger.stat().st_size + 50):
        assert in_a_child(tick_with_room_for, wiki, size) == 2
        assert wiki.records() and wiki.queue.read_bytes().endswith(b"\n")
    assert not wiki.tick().problems
    assert sorted(wiki.task_pages()) == [page for page, _ in wiki.issues()] == ["changed", "new", "ticked"]


@pytest.mark.parametrize("name", ["pending", "deep_pending", "attempts", "chapters"])
@pytest.mark.parametrize(
    "junk", [b'{"version":1,"pa', bytes(30), b'{"version":1,"page":7}\n'], ids=["cut", "NULs", "wrong"]
)
def test_a_torn_last_line_in_a_queue_is_reported_and_mended(wiki, name, junk):
    wiki.tick()
    expected = outcome(wiki)
    append(wiki.layout.harness_dir / f"hallucin_{name}.jsonl", junk)
    shutil.rmtree(cache_home())
    assert [problem.cause for problem in wiki.tick().problems] == ["damaged line; left out"]
    assert not wiki.tick().problems and outcome(wiki) == expected


def test_an_uncertain_claim_that_was_torn_from_its_queue_comes_back(wiki):
    wiki.tick()
    expected = outcome(wiki)
    os.truncate(wiki.layout.harness_dir / "hallucin_deep_pending.jsonl", 40)
    wiki.tick()
    assert outcome(wiki) == expected


@pytest.mark.parametrize("kept", [5, 20, 200])
def test_our_torn_record_is_replaced_and_leaves_only_valid_json(wiki, kept):
    wiki.tick()
    expected = wiki.issues()
    os.truncate(wiki.ledger, wiki.ledger.read_bytes().rindex(b'{"harness"') + kept)
    make_old(wiki.ledger)
    wiki.tick()
    assert wiki.issues() == expected


def test_our_torn_task_is_replaced(wiki):
    wiki.tick()
    expected = sorted(wiki.tasks())
    os.truncate(wiki.queue, wiki.queue.read_bytes().rindex(b"[harness ") + 30)
    make_old(wiki.queue)
    wiki.tick()
    assert sorted(wiki.tasks()) == expected


@pytest.mark.parametrize("name", ["hallucin_pending.jsonl", "hallucin_watermark.json"])
def test_a_file_from_a_later_release_is_refused_and_kept(wiki, name):
    path = wiki.layout.harness_dir / name
    path.write_text('{"version": 2}\n')
    with pytest.raises(HarnessError, match="later release"):
        wiki.tick()
    assert path.read_text() == '{"version": 2}\n'


@pytest.mark.parametrize("name", ["butler/queue.md", "butler/citation_issues.jsonl", "harness/hallucin_pending.jsonl"])
def test_nothing_is_written_through_a_link(wiki, tmp_path, name):
    target, link = tmp_path / "precious", wiki.root / "logs" / name
    target.write_text("untouched\n")
    link.unlink()
    link.symlink_to(target)
    with pytest.raises(OSError, match="symbolic link"):
        wiki.tick()
    assert target.read_text() == "untouched\n"


@pytest.fixture
def open_folder():
    """One that other users can reach, unlike `tmp_path`."""
    with tempfile.TemporaryDirectory() as name:
        Path(name).chmod(0o755)
        yield Path(name)


def become(user, *groups):
    os.setgroups(groups)
    os.setgid(user)
    os.setuid(user)


def test_a_read_only_folder_is_an_error_that_names_the_file(open_folder):
    wiki = TickedWiki.create(open_folder / "wiki")
    wiki.write("ferry", INVENTED)
    # This also loads the program, which another user may be unable to read.
    wiki.tick()
    wiki.ledger.unlink()
    wiki.ledger.parent.chmod(0o555)

    def tick_unprivileged():
        with contextlib.suppress(PermissionError):
            become(OPERATOR)
        with pytest.raises(PermissionError, match=r"citation_issues\.jsonl"):
            wiki.tick()

    assert in_a_child(tick_unprivileged) == 0
    wiki.ledger.parent.chmod(0o755)
    assert wiki.tick().issues_opened == 1


@as_root
def test_what_root_creates_belongs_to_the_butler(open_folder):
    wiki = TickedWiki.create(open_folder / "wiki")
    wiki.write("ferry", f"{INVENTED}\n\n{DOUBTFUL}")
    shutil.rmtree(wiki.root / "logs")
    os.chown(wiki.root, BUTLER, STAFF)
    wiki.tick()
    created = [wiki.root / "logs", *(wiki.root / "logs").rglob("*")]
    assert len(created) >= 10
    assert {(path.stat().st_uid, path.stat().st_gid) for path in created} == {(BUTLER, STAFF)}


@as_root
def test_what_another_user_creates_the_butler_can_write(open_folder):
    os.chown(open_folder, BUTLER, STAFF)
    open_folder.chmod(0o770)

    def write_as(user):
        become(user, STAFF)
        os.umask(0o077)
        append_lines(open_folder / "logs/appended", [b"line"])
        replace_file(open_folder / "logs/replaced", b"text")

    assert [in_a_child(write_as, user) for user in (OPERATOR, BUTLER, OPERATOR)] == [0, 0, 0]
    assert (open_folder / "logs/appended").read_bytes() == b"line\n" * 3


def test_a_new_file_takes_after_its_folder_and_a_replaced_one_keeps_its_mode(tmp_path):
    tmp_path.chmod(0o770)
    path = tmp_path / "file"
    replace_file(path, b"one")
    assert stat.S_IMODE(path.stat().st_mode) == 0o660
    path.chmod(0o600)
    replace_file(path, b"two")
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
