import shutil
import threading
from dataclasses import replace

import pytest
from prometheus_client import CollectorRegistry, write_to_textfile

from memex_harness.daemon.watcher import Watcher
from memex_harness.formats.discovery import find_layout
from memex_harness.settings import Settings
from tests.daemons import eventually
from tests.wikis import Wiki


@pytest.fixture
def changed():
    return threading.Event()


@pytest.fixture
def watcher(changed):
    watcher = Watcher(changed.set)
    yield watcher
    watcher.close()


def test_reading_and_our_own_files_are_no_change(tmp_path, watcher, changed):
    (tmp_path / ".harness/logs/butler").mkdir(parents=True)
    (tmp_path / "ada.md").write_text("# Ada\n")
    layout = find_layout(tmp_path, Settings())
    watcher.follow(layout)
    (tmp_path / "ada.md").read_text()
    layout.issues_file.write_text("{}\n")
    layout.harness_dir.mkdir()
    assert not changed.wait(0.3)
    layout.queue_file.write_text("# Queue\n")
    assert changed.wait(120)


def test_a_pages_folder_that_was_replaced_is_watched_again(tmp_path, watcher, changed):
    wiki = Wiki.create(tmp_path)
    layout = find_layout(wiki.root, Settings())
    watcher.follow(layout)
    shutil.rmtree(layout.pages_dir)
    wiki.write("Ferry", "Old.")

    def notices_an_edit():
        watcher.follow(layout)
        while changed.wait(0.2):
            changed.clear()
        wiki.write("Ferry", "New.")
        return changed.wait(1)

    eventually(notices_an_edit)


def test_a_source_of_any_kind_is_a_change_and_a_hidden_file_is_none(tmp_path, watcher, changed):
    wiki = Wiki.create(tmp_path)
    (sources := tmp_path / "raw/letters").mkdir(parents=True)
    (sources / "first.txt").write_text("Old.")
    watcher.follow(replace(find_layout(wiki.root, Settings()), source_dirs=(tmp_path / "raw",)))
    (sources / ".first.txt.swp").write_text("New.")
    assert not changed.wait(0.3)
    (sources / "first.txt").write_text("New.")
    assert changed.wait(120)


def test_the_daemon_s_metrics_among_the_pages_call_for_no_tick(tmp_path, changed):
    wiki = Wiki.create(tmp_path)
    layout = find_layout(wiki.root, Settings())
    watcher = Watcher(changed.set, [metrics := layout.pages_dir / "harness.prom"])
    watcher.follow(layout)
    write_to_textfile(str(metrics), CollectorRegistry())
    assert not changed.wait(0.3)
    wiki.write("Ferry", "New.")
    assert changed.wait(120)
    watcher.close()
