import fcntl
import json
import os
import shutil
import signal
import socket
import sys
import tempfile
import urllib.request
from pathlib import Path

import pytest
from prometheus_client.parser import text_string_to_metric_families

import memex_harness
from tests.daemons import FABRICATED, NEVER, SOUND, eventually, has_ended, open_tasks, patience
from tests.llm_wikis import DYES, INVENTED, LlmWiki
from tests.wikis import Wiki, harness

pytest_plugins = ["tests.daemons"]

# A scanner that stays in a page which says STALL until the test lets it go.
STALLING = """
import os, pathlib, sys, time
gate = pathlib.Path(sys.argv[1])
if "STALL" in sys.stdin.read():
    (gate / "pid").write_text(str(os.getpid()))
    while not (gate / "open").exists():
        time.sleep(0.02)
"""


@pytest.fixture
def wiki(tmp_path):
    return Wiki.create(tmp_path / "wiki")


class Gate:
    def __init__(self, folder):
        self.folder = folder
        self.command = json.dumps([sys.executable, "-c", STALLING, str(folder)])
        self.scanner = ["--set", f'scan.commands=[{{name="gate", timeout_seconds={NEVER}, command={self.command}}}]']

    def wait_until_stalled(self):
        return int(eventually(lambda: (self.folder / "pid").exists() and (self.folder / "pid").read_text()))

    def open(self):
        (self.folder / "open").touch()


@pytest.fixture
def gate(tmp_path):
    return Gate(tmp_path)


def listing(tmp_path, *wikis, more=""):
    config = tmp_path / "harness.toml"
    config.write_text(more + "".join(f'\n[[wikis]]\npath = "{wiki.root}"\n' for wiki in wikis))
    return config


def test_file_events_alone_queue_a_fault_and_verify_its_repair(wiki, start):
    daemon = start("--wiki", wiki.root)
    daemon.wait_for("tick_done")
    wiki.write("Ferry", FABRICATED)
    daemon.wait_for("tick_done", tasks_written=1)
    assert open_tasks(wiki) == ["Ferry"]
    wiki.write("Ferry", SOUND)
    daemon.wait_for("tick_done", issues_fixed=1)
    assert open_tasks(wiki) == []
    (wiki.root / "logs/butler/actions.jsonl").write_text('{"type": "edit", "page": "Ferry"}\n')
    daemon.wait_for("tick_done", actions_read=1)
    assert daemon.stop(signal.SIGINT) == 0


def test_an_llm_wiki_is_ticked_when_a_page_or_a_source_changes(tmp_path, start):
    wiki = LlmWiki.compiled(tmp_path / "wiki")
    wiki.write("wiki/concepts/vats.md", "Indigo vats ferment with bran and lime. ^[dyes.md:1]\n")
    daemon = start("--wiki", wiki.root)
    daemon.wait_for("tick_done")
    wiki.write("wiki/concepts/songs.md", f"> {INVENTED} ^[dyes.md:3]\n")
    daemon.wait_for("tick_done", tasks_written=1)
    wiki.write("sources/dyes.md", f"{DYES.rstrip()} {INVENTED}\n")
    daemon.wait_for("tick_done", tasks_withdrawn=1)


def test_pages_wait_until_the_batch_is_full(wiki, start):
    for slug in "ABCD":
        wiki.write(slug, FABRICATED)
    daemon = start("--wiki", wiki.root, batch_pages=5, batch_wait_seconds=NEVER)
    assert daemon.wait_for("tick_done", pending=4)["pages_scanned"] == 0
    wiki.write("E", FABRICATED)
    eventually(lambda: open_tasks(wiki) == list("ABCDE"))


def test_a_lone_page_is_scanned_when_it_has_waited(wiki, start):
    wiki.write("Ferry", FABRICATED)
    start("--wiki", wiki.root, batch_pages=5, batch_wait_seconds=1, watch=False)
    eventually(lambda: open_tasks(wiki) == ["Ferry"])


def test_a_hung_or_broken_wiki_holds_up_no_other(tmp_path, start, gate):
    hung, gone, bare, sound = (Wiki.create(tmp_path / name) for name in ("hung", "gone", "bare", "sound"))
    hung.write("Slow", "STALL")
    gone.root.rename(tmp_path / "away")
    for chapter in bare.root.rglob("ch*.md"):
        chapter.unlink()
    daemon = start("--config", listing(tmp_path, hung, gone, bare, sound), *gate.scanner, poll_seconds=0.5)
    gate.wait_until_stalled()
    sound.write("Ferry", FABRICATED)
    eventually(lambda: open_tasks(sound) == ["Ferry"])
    assert "no corpus" in daemon.wait_for("tick_failed", wiki=str(bare.root))["cause"]
    (tmp_path / "away").rename(gone.root)
    daemon.wait_for("tick_recovered", wiki=str(gone.root))
    assert len(daemon.events("tick_failed")) == 2


def test_a_hung_job_is_killed_status_says_so_and_later_ones_run(wiki, start, gate):
    wiki.write("Slow", f"{FABRICATED}\n\nSTALL")
    daemon = start("--wiki", wiki.root, *gate.scanner, hung_seconds=round(patience() / 10), poll_seconds=0.5)
    scanner = gate.wait_until_stalled()
    assert "without progress" in daemon.wait_for("tick_failed")["cause"]
    eventually(lambda: has_ended(scanner))
    done = wiki.run("status", "--format", "json")
    assert (done.returncode, json.loads(done.stdout)["failure"]["cause"][:12]) == (1, "killed after")
    gate.open()
    eventually(lambda: open_tasks(wiki) == ["Slow"])


def test_an_upgraded_program_takes_over_in_the_same_process(wiki, start, tmp_path):
    package = shutil.copytree(memex_harness.__path__[0], tmp_path / "site/memex_harness")
    # Under a watchdog it looks at the program's files more often.
    environment = {"PYTHONPATH": str(package.parent), "WATCHDOG_USEC": "900000"}
    daemon = start("--wiki", "wiki", cwd=tmp_path, environment=environment)
    daemon.wait_for("tick_done")
    with (package / "__init__.py").open("a") as file:
        file.write("__version__ = '99'\n")
    assert daemon.wait_for("daemon_started", version="99")["pid"] == daemon.process.pid
    wiki.write("Ferry", FABRICATED)
    eventually(lambda: open_tasks(wiki) == ["Ferry"])
    assert daemon.stop() == 0


def test_sigterm_finishes_the_page_in_hand(wiki, start, gate):
    wiki.write("Slow", f"{FABRICATED}\n\nSTALL")
    daemon = start("--wiki", wiki.root, *gate.scanner)
    gate.wait_until_stalled()
    daemon.process.terminate()
    daemon.wait_for("daemon_stopping")
    gate.open()
    assert daemon.process.wait(patience()) == 0
    assert open_tasks(wiki) == ["Slow"]


@pytest.mark.parametrize(("number", "status"), [(signal.SIGTERM, 0), (signal.SIGKILL, -signal.SIGKILL)])
def test_a_hung_job_does_not_outlive_the_daemon(wiki, start, gate, number, status):
    wiki.write("Slow", "STALL")
    daemon = start("--wiki", wiki.root, *gate.scanner, stop_seconds=0.1)
    scanner = gate.wait_until_stalled()
    assert daemon.stop(number) == status
    eventually(lambda: has_ended(scanner))
    assert wiki.run("tick").returncode == 0


def test_the_daemon_waits_for_another_tick_and_can_be_stopped_meanwhile(wiki, start):
    wiki.write("Ferry", FABRICATED)
    (wiki.root / "logs/harness").mkdir()
    folder = os.open(wiki.root / "logs/harness", os.O_RDONLY)
    fcntl.flock(folder, fcntl.LOCK_EX)
    stopped, patient = (start("--wiki", wiki.root, stop_seconds=3600) for _ in range(2))
    stopped.wait_for("tick_waiting_for_lock")
    patient.wait_for("tick_waiting_for_lock")
    assert stopped.stop() == 0
    assert open_tasks(wiki) == []
    os.close(folder)
    eventually(lambda: open_tasks(wiki) == ["Ferry"])


def test_sighup_takes_valid_settings_and_keeps_the_old_ones_otherwise(tmp_path, start):
    first, second = (Wiki.create(tmp_path / name) for name in ("first", "second"))
    second.write("Bridge", FABRICATED)
    daemon = start("--config", listing(tmp_path, first))
    daemon.wait_for("tick_done")
    listing(tmp_path, second, more="[daemon]\nbatch_page = 2\n")
    daemon.reload()
    assert "daemon.batch_page" in daemon.wait_for("reload_refused")["cause"]
    first.write("Ferry", FABRICATED)
    eventually(lambda: open_tasks(first) == ["Ferry"])
    assert open_tasks(second) == []
    listing(tmp_path, second)
    daemon.reload()
    assert daemon.wait_for("settings_reloaded")["wikis"] == [str(second.root)]
    eventually(lambda: open_tasks(second) == ["Bridge"])


def test_systemd_hears_of_each_state(wiki, start):
    with tempfile.TemporaryDirectory() as short, socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
        manager.bind(f"{short}/notify")
        manager.settimeout(patience())

        def hear(state):
            return eventually(lambda: state in (lines := manager.recv(4096).decode().split("\n")) and lines)

        daemon = start("--wiki", wiki.root, environment={"NOTIFY_SOCKET": f"{short}/notify", "WATCHDOG_USEC": "600000"})
        for state in ("READY=1", "WATCHDOG=1", "WATCHDOG=1"):
            hear(state)
        daemon.reload()
        assert hear("RELOADING=1")[1].startswith("MONOTONIC_USEC=")
        hear("READY=1")
        daemon.process.terminate()
        hear("STOPPING=1")
        assert daemon.process.wait(patience()) == 0


def test_metrics_on_loopback_and_in_a_file(wiki, start, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        refused = wiki.run("run", "--set", f"daemon.metrics_port={port}")
        assert (refused.returncode, refused.stderr.count("\n")) == (2, 1)
        assert "daemon.metrics_port" in refused.stderr
    wiki.write("Ferry", FABRICATED)
    daemon = start("--wiki", wiki.root, metrics_port=port, metrics_file=tmp_path / "harness.prom")
    daemon.wait_for("tick_done", tasks_written=1)
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with direct.open(f"http://127.0.0.1:{port}/metrics") as reply:
        served = reply.read().decode()
    for text in (served, (tmp_path / "harness.prom").read_text()):
        samples = [sample for family in text_string_to_metric_families(text) for sample in family.samples]
        values = {(sample.name, *sorted(sample.labels.values())): sample.value for sample in samples}
        assert values["memex_harness_open_issues", str(wiki.root), "FABRICATED_QUOTE"] == 1
        assert values["memex_harness_work_total", str(wiki.root), "tasks_written"] == 1


def test_a_second_signal_stops_it_at_once(wiki, start, gate):
    wiki.write("Slow", "STALL")
    daemon = start("--wiki", wiki.root, *gate.scanner, stop_seconds=3600)
    scanner = gate.wait_until_stalled()
    daemon.process.terminate()
    daemon.wait_for("daemon_stopping")
    assert daemon.stop(signal.SIGINT) == 0
    eventually(lambda: has_ended(scanner))


def test_one_worker_serves_an_active_wiki_and_sees_its_sources_change(wiki, start):
    daemon = start("--wiki", wiki.root)
    wiki.write("Ferry", FABRICATED)
    daemon.wait_for("tick_done", tasks_written=1)
    [worker] = daemon.workers()
    chapter = wiki.path("chAB-001")
    for edition in range(4):
        # Replaced whole: a tick that reads it while it is being written fails, and so ends its worker.
        text = chapter.read_text().replace("The ferry at", f"{FABRICATED[2:].partition(' (')[0]} The ferry at")
        (draft := wiki.root / "draft").write_text(text)
        draft.replace(chapter)
        eventually(lambda: sum(tick["pages_scanned"] for tick in daemon.events("tick_done")) > edition + 1)  # noqa: B023
    assert open_tasks(wiki) == []
    assert daemon.workers() == [worker]
    eventually(lambda: Path(f"/proc/{worker}/maps").read_text().count("(deleted)") <= 1)


def test_the_schedule_alone_finds_an_edit_after_an_idle_wiki_s_worker_was_let_go(wiki, start):
    wiki.write("Ferry", FABRICATED)
    daemon = start("--wiki", wiki.root, watch=False, poll_seconds=0.1)
    daemon.wait_for("tick_done", tasks_written=1)
    eventually(lambda: not daemon.workers())
    wiki.write("Bridge", FABRICATED)
    eventually(lambda: open_tasks(wiki) == ["Bridge", "Ferry"])


def test_a_daemon_that_can_start_no_job_exits_so_that_it_is_restarted(wiki, start):
    with tempfile.TemporaryDirectory() as temp:
        # Under a watchdog it checks itself more often.
        daemon = start("--wiki", wiki.root, poll_seconds=0.1, environment={"TMPDIR": temp, "WATCHDOG_USEC": "900000"})
        daemon.wait_for("tick_done")
        for listener in Path(temp).glob("*/*"):
            listener.unlink()
        assert daemon.process.wait(patience()) == 2


def test_python_files_in_the_wiki_are_never_imported_and_a_long_temp_folder_stops_nothing(wiki, start, tmp_path):
    # Too long for the path of a socket.
    (temp := tmp_path / ("t" * 100)).mkdir()
    for name in ("multiprocessing", "orjson", "numpy"):
        (wiki.root / f"{name}.py").write_text(f"open({str(wiki.root / 'imported')!r}, 'w')")
    wiki.write("Ferry", FABRICATED)
    start(cwd=wiki.root, environment={"TMPDIR": str(temp)}).wait_for("tick_done", tasks_written=1)
    assert not (wiki.root / "imported").exists()


def test_one_folder_that_cannot_be_served_is_one_error(wiki, tmp_path):
    shutil.rmtree(wiki.path("any").parent)
    for folder, cause in ((wiki.root, "no corpus"), (wiki.root / "local", "not a wiki")):
        done = harness("run", "--wiki", folder)
        assert (done.returncode, done.stderr.count("\n")) == (2, 1)
        assert cause in done.stderr
