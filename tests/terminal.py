"""The real command, on a pseudo-terminal."""

import contextlib
import os
import pty
import subprocess

from tests.wikis import HARNESS


def on_a_terminal(folder, *arguments, **environment):
    ours, theirs = pty.openpty()
    with subprocess.Popen(
        [*HARNESS, *arguments], cwd=folder, stdout=theirs, stderr=theirs, env=os.environ | environment
    ):
        os.close(theirs)
        shown = b""
        with os.fdopen(ours, "rb", buffering=0) as terminal, contextlib.suppress(OSError):
            while more := terminal.read(4096):
                shown += more
    return shown.decode()
