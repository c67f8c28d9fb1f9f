import os
import signal
import time

import pytest

from memex_harness.daemon import worker as workers
from memex_harness.daemon.worker import JobFailed, Worker
from memex_harness.parallel import map_in_order
from tests.daemons import NEVER, eventually, has_ended


def crash(supervisor):
    os.kill(os.getpid(), signal.SIGKILL)


def bug(supervisor):
    return {}["missing"]


def deaf_and_hung(supervisor):
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    time.sleep(NEVER)


def slow(supervisor):
    for _ in range(25):
        time.sleep(0.1)
        supervisor.beat()
    return "done"


def own_pid(supervisor):
    return os.getpid()


def pids_of_a_spread_job(supervisor):
    return set(map_in_order(lambda _: os.getpid(), range(8)))


@pytest.fixture
def worker():
    worker = Worker()
    yield worker
    worker.release()


def test_one_process_serves_until_it_is_released(worker):
    first = worker.run(own_pid, NEVER)
    assert worker.run(own_pid, NEVER) == first
    worker.release()
    assert has_ended(first)
    assert worker.run(own_pid, NEVER) != first


def test_a_process_is_replaced_after_many_jobs(worker):
    pids = [worker.run(own_pid, NEVER) for _ in range(workers.MOST_JOBS_A_PROCESS + 1)]
    assert len(set(pids[:-1])) == 1
    assert pids[-1] != pids[0]


@pytest.mark.parametrize(("job", "cause"), [(crash, "exit status -9"), (bug, "KeyError")])
def test_a_job_fails_alone_and_the_next_gets_a_new_process(worker, job, cause):
    first = worker.run(own_pid, NEVER)
    with pytest.raises(JobFailed, match=cause):
        worker.run(job, NEVER)
    assert worker.run(own_pid, NEVER) != first


def test_a_process_killed_between_jobs_fails_no_job(worker):
    first = worker.run(own_pid, NEVER)
    os.kill(first, signal.SIGKILL)
    eventually(lambda: has_ended(first))
    assert worker.run(own_pid, NEVER) != first


def test_a_job_that_ignores_the_interrupt_is_killed(worker):
    pid = worker.run(own_pid, NEVER)
    with pytest.raises(JobFailed, match="without progress"):
        worker.run(deaf_and_hung, 1)
    eventually(lambda: has_ended(pid))


def test_a_slow_job_is_not_hung(worker):
    worker.run(own_pid, NEVER)
    assert worker.run(slow, 2) == "done"


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="needs two cores")
def test_a_job_can_spread_over_the_cores(worker):
    assert worker.run(own_pid, NEVER) not in worker.run(pids_of_a_spread_job, NEVER)
