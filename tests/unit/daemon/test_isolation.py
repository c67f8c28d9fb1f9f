import os
import signal
import time

import pytest

from memex_harness.daemon.isolation import JobFailed, Runner
from tests.daemons import NEVER


def crash(supervisor):
    os.kill(os.getpid(), signal.SIGKILL)


def bug(supervisor):
    return {}["missing"]


def deaf_and_hung(supervisor):
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    time.sleep(NEVER)


def slow(supervisor):
    for _ in range(50):
        time.sleep(0.1)
        supervisor.beat()
    return "done"


@pytest.mark.parametrize(("job", "cause"), [(crash, "exit status -9"), (bug, "KeyError")])
def test_a_job_fails_alone(job, cause):
    with pytest.raises(JobFailed, match=cause):
        Runner().run(job, NEVER)


def test_a_job_that_ignores_the_interrupt_is_killed():
    with pytest.raises(JobFailed, match="without progress"):
        Runner().run(deaf_and_hung, 1)


def test_a_slow_job_is_not_hung():
    assert Runner().run(slow, 4) == "done"
