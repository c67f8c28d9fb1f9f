"""Asks git what a wiki's files were."""

import os
import subprocess
from pathlib import Path

from memex_harness.errors import HarnessError, cause_of


def git(folder: Path, *arguments: str, **environment: str) -> bytes:
    try:
        done = subprocess.run(
            ["git", "--literal-pathspecs", "-C", folder, *arguments],
            env=os.environ | {"GIT_OPTIONAL_LOCKS": "0"} | environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            check=False,
        )
    except OSError as error:
        raise HarnessError(f"git: {cause_of(error)}") from None
    if done.returncode:
        raise HarnessError(f"{folder}: git: {done.stderr.decode(errors='replace').strip() or done.returncode}")
    return done.stdout


def listed_files(folder: Path, command: str, *arguments: str) -> set[str]:
    """The paths, from this folder, that a command such as `ls-files` prints."""
    return set(map(os.fsdecode, git(folder, command, "-z", *arguments).split(b"\0"))) - {""}
