import hashlib
import json
import os
import signal
import subprocess
import time

import pytest

from memex_harness.formats.timeline.page_lock import lock_path
from memex_harness.formats.timeline.writer import change_page
from tests.brains import HIRED, OPENED, TRUTH, Brain, page
from tests.wikis import HARNESS, Wiki, harness

MILL = ("Bought the mill", "--date", "2030-09-01", "--source", "Deed")
MILL_LINE = "- **2030-09-01** | Deed — Bought the mill"


@pytest.fixture
def brain(tmp_path):
    brain = Brain(tmp_path / "brain")
    brain.write("people/maren", page())
    return brain


@pytest.fixture
def gbrain_lock(private_home):
    lock = private_home / ".gbrain/page-locks" / f"{hashlib.sha256(b'people/maren').hexdigest()}.lock"
    lock.parent.mkdir(parents=True)
    lock.write_text("1\n2030-01-01T00:00:00.000Z\ntheirs\n")
    return lock


def test_show_needs_no_wiki(tmp_path):
    (tmp_path / "a.md").write_text(page(TRUTH, OPENED, "  In snow."), encoding="utf-8")
    shown = json.loads(harness("brain", "show", tmp_path / "a.md", "--format", "json").stdout)
    assert (shown["compiled_truth"], shown["timeline"]) == (TRUTH, f"## Timeline\n\n{OPENED}\n  In snow.")
    assert [(entry["date"], entry["source"], entry["detail"]) for entry in shown["entries"]] == [
        ("2030-02-11", "Town register", "In snow.")
    ]
    assert "2030-02-11  [Town register]" in harness("brain", "show", tmp_path / "a.md").stdout


def test_add_keeps_the_mode_leaves_nothing_behind_and_ignores_a_repeat(brain, private_home):
    path = brain.path("people/maren")
    path.chmod(0o640)
    assert brain.run("brain", "add", "People/Maren", *MILL).stdout == f"Added: {MILL_LINE}\n"
    assert harness("brain", "add", path, *MILL).stdout.startswith("Already there")
    assert path.read_text(encoding="utf-8") == page(TRUTH, OPENED, MILL_LINE, HIRED)
    assert path.stat().st_mode & 0o777 == 0o640
    assert [*brain.root.rglob("*")] == [path.parent, path]
    assert not [*(private_home / ".gbrain/page-locks").iterdir()]


def test_twenty_adds_at_once_lose_none(brain):
    command = [*HARNESS, "brain", "add", "people/maren", "--wiki", brain.root, "--set", "brain.lock_wait_seconds=500"]
    days = [f"2030-09-{day * 7 % 20 + 1:02}" for day in range(20)]
    adds = [subprocess.Popen([*command, f"Baked on {day}", "--date", day], stdout=subprocess.DEVNULL) for day in days]
    assert [add.wait() for add in adds] == [0] * 20
    added = [f"- **{day}** | manual — Baked on {day}" for day in sorted(days)]
    assert brain.path("people/maren").read_text(encoding="utf-8") == page(TRUTH, OPENED, *added, HIRED)


def test_gbrains_lock_is_respected_until_it_is_stale(brain, gbrain_lock):
    path = brain.path("people/maren")
    done = harness("brain", "add", path.name, *MILL, "--set", "brain.lock_wait_seconds=0.2", cwd=path.parent)
    assert (done.returncode, path.read_text(encoding="utf-8")) == (2, page())
    assert "lock" in done.stderr
    assert gbrain_lock.read_text().endswith("theirs\n")
    os.utime(gbrain_lock, (time.time() - 301,) * 2)
    assert brain.run("brain", "add", "people/maren", *MILL).returncode == 0
    assert not gbrain_lock.exists()


def test_what_an_editor_saves_during_a_change_is_kept(brain):
    path = brain.path("people/maren")

    def change(text):
        if "saved" not in text:
            path.write_text(text + "saved\n", encoding="utf-8")
        return text + "ours\n"

    assert change_page(path, brain.root, change, 1)
    assert path.read_text(encoding="utf-8") == page() + "saved\nours\n"


def test_put_rewrites_compiled_truth_and_refuses_a_timeline(brain):
    path = brain.write("people/maren", "\ufeff" + page().replace("\n", "\r\n"))
    assert brain.run("brain", "put", "people/maren", input="她退休了。\n\nRetired.\n").returncode == 0
    rewritten = ("\ufeff" + page("她退休了。\n\nRetired.").replace("\n", "\r\n")).encode()
    assert path.read_bytes() == rewritten
    done = brain.run("brain", "put", "people/maren", input=f"Rye.\n\n<!-- timeline -->\n{MILL_LINE}\n")
    assert (done.returncode, path.read_bytes()) == (2, rewritten)


@pytest.mark.parametrize(
    ("name", "cause"), [("people/nobody", "no such page"), ("../outside", "outside the brain"), ("latin", "UTF-8")]
)
def test_add_names_what_it_cannot_write(brain, name, cause):
    outside = brain.write("../outside", page())
    brain.path("latin").write_bytes("café".encode("latin-1"))
    done = brain.run("brain", "add", name, *MILL)
    assert (done.returncode, cause in done.stderr) == (2, True), done.stderr
    assert outside.read_text(encoding="utf-8") == page()
    assert not brain.path("people/nobody").exists()


def test_the_first_entry_of_a_folder_that_is_not_yet_a_brain(tmp_path):
    folder = Brain(tmp_path)
    folder.write("mill", "A mill.\n")
    assert folder.run("brain", "add", "mill", *MILL).returncode == 0
    assert folder.path("mill").read_text(encoding="utf-8").endswith(f"## Timeline\n\n{MILL_LINE}\n")


def test_a_memex_page_is_never_written(tmp_path):
    path = Wiki.create(tmp_path).write("ferry", "A ferry.")
    done = harness("brain", "add", path, *MILL)
    assert (done.returncode, "edit_page.py" in done.stderr) == (2, True)


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGHUP, signal.SIGKILL])
def test_a_writer_that_is_ended_blocks_no_other_page(brain, gbrain_lock, ending):
    brain.write("bakers/maren", page())
    waiting = subprocess.Popen([*HARNESS, "brain", "add", "people/maren", *MILL, "--wiki", brain.root])
    shared = lock_path("maren")
    while not (shared.exists() and shared.read_bytes()):
        assert waiting.poll() is None
        time.sleep(0.02)
    at_once = ("brain", "add", "bakers/maren", *MILL, "--set", "brain.lock_wait_seconds=0")
    assert brain.run(*at_once).returncode == 2
    waiting.send_signal(ending)
    waiting.wait()
    assert ending == signal.SIGKILL or [*gbrain_lock.parent.iterdir()] == [gbrain_lock]
    assert brain.run(*at_once).returncode == 0
    assert gbrain_lock.read_text().endswith("theirs\n")


def test_add_creates_a_page_when_asked_and_says_to_commit_and_then_sync(brain):
    done = brain.run("brain", "add", "Places/Tarn Mill", *MILL, "--create")
    assert "Commit the page, then run `gbrain sync`" in done.stderr
    created = f'---\ntitle: "Tarn Mill"\n---\n\n<!-- timeline -->\n\n## Timeline\n\n{MILL_LINE}\n'
    assert brain.path("places/tarn-mill").read_text(encoding="utf-8") == created
    assert brain.run("brain", "add", "places/tarn-mill", *MILL, "--create").stdout.startswith("Already there")
    assert brain.run("brain", "add", "people/maren", *MILL, "--create").returncode == 0
    assert brain.path("people/maren").read_text(encoding="utf-8") == page(TRUTH, OPENED, MILL_LINE, HIRED)


@pytest.mark.parametrize("name", ["../outside", ".harness/note", "new/[draft].md", "new/README.md", "???"])
def test_add_creates_nothing_that_would_be_no_page(brain, tmp_path, name):
    assert brain.run("brain", "add", name, *MILL, "--create").returncode == 2
    assert [*tmp_path.rglob("*.md")] == [brain.path("people/maren")]
    assert not (brain.root / "new").exists()
