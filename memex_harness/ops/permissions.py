"""Whether the harness and the butler can each write the files that they share."""

import os
import pwd
import shlex
import stat
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from memex_harness.layout import Layout


@dataclass(frozen=True, slots=True)
class Check:
    subject: str
    # A note is worth knowing, but stops nothing.
    result: Literal["ok", "note", "fail"]
    found: str
    mend: str = ""


def butler_uid(wiki: Layout) -> int:
    """Whoever owns the butler's folder, or else the pages."""
    return (wiki.butler_dir if wiki.butler_dir.exists() else wiki.pages_dir).stat().st_uid


def user_name(uid: int) -> str:
    try:
        return pwd.getpwuid(uid).pw_name
    except KeyError:
        return str(uid)


def permission_checks(layout: Layout) -> list[Check]:
    us, butler = user_name(os.geteuid()), butler_uid(layout)
    faults = [*_our_faults(layout, us, user_name(butler)), *_butlers_faults(layout, butler)]
    checks = faults or [Check("permissions", "ok", f"{us} can write the logs; the butler is {user_name(butler)}")]
    if _can_write(_nearest(layout.cache_dir)):
        return [*checks, Check("cache", "ok", str(layout.cache_dir))]
    found = f"{layout.cache_dir} cannot be written, so every scan starts from nothing"
    return [*checks, Check("cache", "note", found, "point XDG_CACHE_HOME at a folder that you can write")]


def _our_faults(layout: Layout, us: str, butler: str) -> Iterator[Check]:
    folders = dict.fromkeys(map(_nearest, (layout.butler_dir, layout.harness_dir)))
    files = [layout.queue_file, layout.issues_file, *sorted(layout.harness_dir.glob("*.json*"))]
    for path in [*folders, *files]:
        if path in files and path.is_symlink():
            yield Check("permissions", "fail", f"{path} is a symbolic link", "put the file itself there")
        elif path in folders and not path.is_dir():
            yield Check("permissions", "fail", f"{path} is not a folder", "move it away")
        elif path.exists() and not _can_write(path):
            if path.stat().st_uid == os.geteuid():
                mend = f"chmod u+rwX {shlex.quote(str(path))}, and see that its file system is not read-only"
            else:
                mend = f"run the harness as {butler}, or join the file's group and chmod g+rwX {shlex.quote(str(path))}"
            yield Check("permissions", "fail", f"{us} cannot write {path}", mend)
    if layout.actions_file.exists() and not os.access(layout.actions_file, os.R_OK):
        mend = f"chmod a+r {shlex.quote(str(layout.actions_file))}"
        yield Check("permissions", "fail", f"{us} cannot read {layout.actions_file}", mend)


def _butlers_faults(layout: Layout, butler: int) -> Iterator[Check]:
    if butler in (0, os.geteuid()):
        return
    name = user_name(butler)
    for path in (layout.queue_file, layout.issues_file):
        if path.exists() and not _mode_lets_write(path.stat(), butler):
            mend = f"chown {name} {shlex.quote(str(path))} && chmod u+w {shlex.quote(str(path))}"
            yield Check("permissions", "fail", f"the butler ({name}) cannot write {path}", mend)


def _mode_lets_write(status: os.stat_result, uid: int) -> bool:
    if status.st_uid == uid:
        return bool(status.st_mode & stat.S_IWUSR)
    try:
        account = pwd.getpwuid(uid)
        groups = os.getgrouplist(account.pw_name, account.pw_gid)
    except KeyError:
        groups = []
    return bool(status.st_mode & (stat.S_IWGRP if status.st_gid in groups else stat.S_IWOTH))


def _can_write(path: Path) -> bool:
    return os.access(path, os.R_OK | os.W_OK | (os.X_OK if path.is_dir() else 0))


def _nearest(path: Path) -> Path:
    """The path, or the folder in which it would be created."""
    return next(place for place in (path, *path.parents) if os.path.lexists(place))
