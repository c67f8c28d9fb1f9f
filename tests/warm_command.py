"""Runs the real command in a process of its own, forked from one that has the program loaded.

Loading takes most of a short command's time. The fork has its own arguments, environment, folder and files, and goes
through the same `main()`. What Python reads only as it starts cannot be changed for it: see `can_run`.
"""

import atexit
import contextlib
import functools
import gc
import importlib
import os
import pickle
import pkgutil
import signal
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

_READ_AT_START = ("PYTHON", "LC_", "LANG", "TZ", "HF_", "TMPDIR", "HOME")
_LONGEST_REQUEST = 2**17
# A model's runtime reads its settings as it is imported. The others serve only processes of their own.
_NOT_LOADED = (".local.", ".models.", ".meanings", "__main__", ".daemon.", ".agents.server", ".readers.pdf")


def _start_up_variables(environment):
    return {name: value for name, value in environment.items() if name.startswith(_READ_AT_START)}


# What they are for a test that changes none. `remember_environment` fills it in.
_USUAL = {}


def remember_environment():
    _USUAL.update(_start_up_variables(os.environ))


def wait_for_no_disk():
    """Only a power cut could tell, and waiting is half of a tick's time. A command in a fresh process still waits."""
    os.fsync = os.fstat


def can_run(options):
    """Whether `run` honours these options of `subprocess.run`."""
    is_usual = _start_up_variables(options.get("env") or os.environ) == _USUAL
    return is_usual and options.keys() <= {"input", "cwd", "env", "timeout"}


def run(arguments, input="", cwd=None, env=None, timeout=600):
    umask = os.umask(0o022)
    os.umask(umask)
    request = pickle.dumps((arguments, Path(cwd or ".").absolute(), dict(env or os.environ), umask, timeout))
    with contextlib.ExitStack() as stack:
        streams = [stack.enter_context(tempfile.TemporaryFile("w+", encoding="utf-8")) for _ in range(3)]
        ours, theirs = map(stack.enter_context, socket.socketpair())
        streams[0].write(input or "")
        streams[0].seek(0)
        socket.send_fds(_server(os.getpid()), [request], [each.fileno() for each in (*streams, theirs)])
        theirs.close()
        status = int(ours.recv(16))
        for stream in streams:
            stream.seek(0)
        if status == -signal.SIGALRM:
            raise subprocess.TimeoutExpired(arguments, timeout)
        return subprocess.CompletedProcess(arguments, status, streams[1].read(), streams[2].read())


@functools.cache
def _server(_for_process):
    ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
    environment = {name: value for name, value in os.environ.items() if not name.startswith(_READ_AT_START)} | _USUAL
    with theirs:
        command = [sys.executable, "-P", __file__, str(theirs.fileno())]
        process = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, pass_fds=[theirs.fileno()], env=environment
        )
    atexit.register(process.kill)
    return ours


def _load():
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    wait_for_no_disk()
    import memex_harness
    from memex_harness import cli
    from memex_harness.settings import Settings

    # The demo loads the scanners and dictionaries. If it is broken, its own test says so.
    with contextlib.suppress(Exception):
        cli.harness.main(["demo"], standalone_mode=False)
    for module in pkgutil.walk_packages(memex_harness.__path__, "memex_harness."):
        if not any(part in module.name for part in _NOT_LOADED):
            importlib.import_module(module.name)
    for library in ("filelock", "requests", "rich.table", "structlog", "tomllib"):
        importlib.import_module(library)
    Settings.model_validate({})
    sys.stdout.flush()
    tempfile.tempdir = None
    gc.freeze()
    return cli.main


def _serve(requests):
    """It returns only in a fork that is to be the command."""
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    while True:
        request, descriptors, *_ = socket.recv_fds(requests, _LONGEST_REQUEST, 4)
        if not request:
            sys.exit()
        if not os.fork():
            requests.close()
            return _become_the_command(descriptors, *pickle.loads(request))
        for descriptor in descriptors:
            os.close(descriptor)


def _become_the_command(descriptors, arguments, folder, environment, umask, timeout):
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    if command := os.fork():
        os.write(descriptors[3], b"%d" % os.waitstatus_to_exitcode(os.waitpid(command, 0)[1]))
        os._exit(0)
    for standard, descriptor in enumerate(descriptors[:3]):
        os.dup2(descriptor, standard)
    for descriptor in descriptors:
        os.close(descriptor)
    os.chdir(folder)
    os.umask(umask)
    os.environ.clear()
    os.environ.update(environment)
    sys.argv[1:] = arguments
    signal.alarm(timeout)


if __name__ == "__main__":
    main = _load()
    _serve(socket.socket(fileno=int(sys.argv[1])))
    try:
        main()
    except SystemExit as ended:
        # Python's own way out frees every object, for which the fork must first copy it.
        atexit._run_exitfuncs()
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(ended.code)
