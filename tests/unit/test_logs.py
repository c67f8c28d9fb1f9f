import json
import os
import pty
import subprocess
import sys

LOGGING = """
from memex_harness.logs import log
log.debug("too_quiet")
log.warning("page_unreadable", page="渡口\\x1b[2J\\n")
"""


def test_one_json_line_where_there_is_no_terminal():
    done = subprocess.run([sys.executable, "-c", LOGGING], capture_output=True, check=True)
    line = json.loads(done.stderr)
    assert (line["event"], line["level"], line["page"]) == ("page_unreadable", "warning", "渡口\x1b[2J\n")
    assert done.stdout == b""


def test_one_readable_line_on_a_terminal_that_a_page_cannot_command():
    screen, terminal = pty.openpty()
    subprocess.run([sys.executable, "-c", LOGGING], stderr=terminal, env=os.environ | {"NO_COLOR": "1"}, check=True)
    shown = os.read(screen, 4096).decode()
    os.close(screen)
    os.close(terminal)
    assert shown.split()[-2:] == ["page_unreadable", r"page='渡口\x1b[2J\n'"]
