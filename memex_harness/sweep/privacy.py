"""Our files in a wiki quote its pages, so nobody may read them who may not read every page."""

import functools
import os
import stat
from pathlib import Path

from memex_harness.errors import HarnessError, Problem, cause_of
from memex_harness.formats.catalog import Catalog
from memex_harness.layout import Layout
from memex_harness.store.files import withdraw_access


def shut_out_other_readers(layout: Layout, catalog: Catalog) -> dict[str, Problem]:
    """Access is only ever taken away. Returns, by slug, the articles that our files cannot be made fit to quote."""
    audience = _Audience(layout.harness_dir, layout.butler_dir)
    barred = {
        file: bits
        for file in (*catalog.articles.values(), *catalog.sources.values())
        if (bits := audience.barred_from(file.location))
    }
    unfit = {}
    for bits in sorted(set(barred.values())):
        try:
            for path in (layout.harness_dir, layout.queue_file, layout.issues_file, *layout.harness_dir.rglob("*")):
                if not path.is_symlink():
                    withdraw_access(path, bits)
        except PermissionError as error:
            mend = f"chmod {'go' if bits & stat.S_IRWXG else 'o'}-rwx"
            cause = f"is less readable than {error.filename}, which would quote it ({cause_of(error)}); {mend} that"
            for file in (file for file, its_bits in barred.items() if its_bits == bits):
                if file.slug not in catalog.articles:
                    raise HarnessError(f"{file.location}: {cause}") from None
                unfit[file.slug] = Problem(file.location, cause)
    return unfit


def make_as_private(path: Path, catalog: Catalog) -> None:
    """For a file anywhere that is about to quote the wiki. It is made if it is missing."""
    path.touch()
    audience = _Audience(path.absolute())
    files = (*catalog.articles.values(), *catalog.sources.values())
    withdraw_access(path, max((audience.barred_from(file.location) for file in files), default=0))


class _Audience:
    def __init__(self, ours: Path, *also_ours: Path) -> None:
        self._group = ours.stat().st_gid
        # These stand in the way of our files just as much.
        self._shared = set(map(str, set(ours.parents).intersection(*(path.parents for path in also_ours))))
        self._barred_from_folder = functools.cache(self._barred_on_the_way)

    def barred_from(self, location: str) -> int:
        """The permissions that our files must lack: those of other users, those of the group too, or none."""
        folder = location.rpartition(os.sep)[0]
        return self._barred(location, stat.S_IRGRP, stat.S_IROTH) | self._barred_from_folder(folder)

    def _barred_on_the_way(self, folder: str) -> int:
        if folder in self._shared or not folder:
            return 0
        return self._barred(folder, stat.S_IXGRP, stat.S_IXOTH) | self._barred_from_folder(folder.rpartition(os.sep)[0])

    def _barred(self, location: str, for_group: int, for_others: int) -> int:
        try:
            # A wiki has thousands of pages, and a `Path` for each would cost more than the call.
            status = os.stat(location)  # noqa: PTH116
        except OSError:
            return 0
        if status.st_mode & for_others:
            return 0
        lets_our_group = status.st_mode & for_group and status.st_gid == self._group
        return stat.S_IRWXO if lets_our_group else stat.S_IRWXO | stat.S_IRWXG
