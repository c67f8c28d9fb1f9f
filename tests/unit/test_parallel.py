import functools
import os
import signal
import threading

import pytest

from memex_harness.daemon.worker import Worker
from memex_harness.errors import HarnessError
from memex_harness.parallel import map_in_chunks, map_in_order, meanwhile
from tests.daemons import NEVER


@pytest.fixture
def in_a_lone_process():
    """The tests' own process has threads, and so never forks."""
    worker = Worker()
    yield lambda job: worker.run(job, NEVER)
    worker.release()


def squares(_supervisor):
    return [list(map_in_chunks(lambda number: number**2, range(count), 4)) for count in (0, 1, 47, 48, 49, 500)]


def pids_beside_a_thread(_supervisor):
    done = threading.Event()
    threading.Thread(target=done.wait).start()
    pids = set(map_in_order(lambda _: os.getpid(), range(8)))
    done.set()
    return pids - {os.getpid()}


def killed_worker(_supervisor):
    try:
        return list(map_in_order(lambda _: os.kill(os.getpid(), signal.SIGKILL), range(8)))
    except HarnessError as error:
        return str(error)


def prepared_meanwhile(path, _supervisor):
    def prepare():
        path.write_text(str(os.getpid()))
        raise OSError("disk full")

    with meanwhile(prepare):
        pass
    return int(path.read_text()) != os.getpid()


def test_every_item_gives_its_result_in_order(in_a_lone_process):
    assert in_a_lone_process(squares) == [[n**2 for n in range(count)] for count in (0, 1, 47, 48, 49, 500)]


def test_nothing_is_forked_beside_a_thread(in_a_lone_process):
    assert in_a_lone_process(pids_beside_a_thread) == set()


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="needs two cores")
def test_a_killed_worker_is_an_error_and_no_hang(in_a_lone_process):
    assert "killed" in in_a_lone_process(killed_worker)


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="needs two cores")
def test_what_is_done_meanwhile_is_waited_for_and_may_fail(in_a_lone_process, tmp_path):
    assert in_a_lone_process(functools.partial(prepared_meanwhile, tmp_path / "pid"))
