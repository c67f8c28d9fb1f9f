"""Changes a page on disk, under GBrain's lock and all at once."""

import contextlib
import json
import os
from collections.abc import Callable
from pathlib import Path

from memex_harness.errors import HarnessError, cause_of
from memex_harness.formats.timeline.page_lock import page_lock
from memex_harness.formats.timeline.page_names import is_in_submodule, is_page, slug_of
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


def change_page(
    path: Path, root: Path | None, change: Callable[[str], str], wait_seconds: float, may_create: bool = False
) -> bool:
    """Whether the page had to change. `root` is the brain's folder, where that is known."""
    title = path.stem if not path.stem.islower() else path.stem.replace("-", " ").title()
    path, root = path.resolve(), root and root.resolve()
    if root and not path.is_relative_to(root):
        raise HarnessError(f"{path}: outside the brain {root}")
    relative = path.relative_to(root or path.parent)
    if not is_page(relative.as_posix()) or (root and is_in_submodule(root, str(relative.parent))):
        raise HarnessError(f"{path}: GBrain does not take a file of this name or in this folder for a page")
    blank = f"---\ntitle: {json.dumps(title, ensure_ascii=False)}\n---\n"
    if may_create and not path.exists():
        # So that an entry which is refused leaves no folder behind.
        change(blank)
        path.parent.mkdir(parents=True, exist_ok=True)
    # The lock is named after the slug, which depends on where GBrain takes the brain to start.
    roots = {*path.parents[:_DEEPEST_PAGE], root or path.parent}
    with contextlib.ExitStack() as locks:
        for slug in sorted({slug_of(path.relative_to(folder).as_posix()) for folder in roots}):
            locks.enter_context(page_lock(slug, wait_seconds))
        # GBrain's lock lives in a home folder, so it does not hold off another user's `harness`.
        locks.enter_context(folder_lock(path.parent))
        for _ in range(_MOST_TRIES):
            before = None if may_create and not path.exists() else read_exactly(path)
            try:
                after = change(blank if before is None else before)
                if after == before:
                    return False
                if _replace(path, before, after.encode()):
                    return True
            except (HarnessError, OSError) as error:
                raise HarnessError(f"{path}: {cause_of(error)}; nothing was written") from None
    raise HarnessError(f"{path}: another program keeps changing it; nothing was written")


def _replace(path: Path, before: str | None, after: bytes) -> bool:
    """False if an editor, which takes no lock, has saved the page since it was read."""
    if before is None:
        return replace_file(path, after, only_if=lambda: not path.exists())
    if not os.access(path, os.W_OK):
        raise HarnessError("it is read-only")
    return replace_file(path, after, only_if=lambda: path.read_bytes() == before.encode())
