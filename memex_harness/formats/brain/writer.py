"""Changes a page on disk, under GBrain's lock and all at once."""

import contextlib
import os
from collections.abc import Callable
from pathlib import Path

from memex_harness.errors import HarnessError, cause_of
from memex_harness.formats.brain.folder import is_page, slug_of
from memex_harness.formats.brain.page_lock import page_lock
from memex_harness.store.files import replace_file
from memex_harness.store.lock import folder_lock

_MOST_TRIES = 5
_DEEPEST_PAGE = 5


def read_exactly(path: Path) -> str:
    """The file with its BOM and line endings, as GBrain reads it."""
    try:
        text = path.read_bytes().decode()
    except (OSError, UnicodeDecodeError) as error:
        raise HarnessError(f"{path}: {cause_of(error)}") from None
    if "\r" in text and "\n" not in text:
        raise HarnessError(f"{path}: its lines end with CR alone, which GBrain reads as one line; save it with LF")
    return text


def change_page(path: Path, root: Path | None, change: Callable[[str], str], wait_seconds: float) -> bool:
    """Whether the page had to change. `root` is the brain's folder, where that is known."""
    path, root = path.resolve(), root and root.resolve()
    if root and not path.is_relative_to(root):
        raise HarnessError(f"{path}: outside the brain {root}")
    if not is_page(path.name):
        raise HarnessError(f"{path}: GBrain does not take a file of this name for a page")
    # The lock is named after the slug, which depends on where GBrain takes the brain to start.
    roots = {*path.parents[:_DEEPEST_PAGE], root or path.parent}
    with contextlib.ExitStack() as locks:
        for slug in sorted({slug_of(path.relative_to(folder).as_posix()) for folder in roots}):
            locks.enter_context(page_lock(slug, wait_seconds))
        # GBrain's lock lives in a home folder, so it does not hold off another user's `harness`.
        locks.enter_context(folder_lock(path.parent))
        for _ in range(_MOST_TRIES):
            before = read_exactly(path)
            try:
                after = change(before)
                if after == before:
                    return False
                if _replace(path, before.encode(), after.encode()):
                    return True
            except (HarnessError, OSError) as error:
                raise HarnessError(f"{path}: {cause_of(error)}; nothing was written") from None
    raise HarnessError(f"{path}: another program keeps changing it; nothing was written")


def _replace(path: Path, before: bytes, after: bytes) -> bool:
    """False if an editor, which takes no lock, has saved the page since it was read."""
    if not os.access(path, os.W_OK):
        raise HarnessError("it is read-only")
    return replace_file(path, after, only_if=lambda: path.read_bytes() == before)
