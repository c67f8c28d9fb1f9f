"""Saves repaired pages, and keeps what is needed to take them back."""

import contextlib
import os
import shlex
import subprocess
import time
from collections.abc import Sequence
from pathlib import Path

from memex_harness import cache
from memex_harness.audit.auditor import Auditor
from memex_harness.audit.undo import UNDO_FILE, Undo
from memex_harness.errors import HarnessError, Problem, cause_of, with_file
from memex_harness.formats.catalog import read_page_file
from memex_harness.formats.file_facts import real_path
from memex_harness.store.files import append_lines
from memex_harness.store.lock import wiki_lock
from memex_harness.store.records import encode, read_records, timestamp, write_records
from memex_harness.sweep.privacy import make_as_private
from memex_harness.wiki.repairs import RepairedFile

_RUNS_KEPT = 20
_CHANGED = "it has changed since it was checked"


class PageWriter:
    def __init__(self, auditor: Auditor, through: str | None = None) -> None:
        """`through` is a command that saves a page, given `SLUG -` and the text on its standard input."""
        self._wiki, self._settings = auditor.format, auditor.settings
        self._path = auditor.layout.harness_dir / UNDO_FILE
        try:
            self._command = shlex.split(through or "")
        except ValueError as error:
            raise HarnessError(f"--through: {error}") from None
        if not self._command and (history := self._wiki.history_dir):
            # We run no program that we find in a wiki unless the user names it.
            raise HarnessError(
                f"{history}: this wiki records each edit, so its pages must be saved by {self._wiki.written_by}; "
                "name that with --through 'python3 PATH'"
            )

    def write(self, files: Sequence[RepairedFile]) -> None:
        """A file that cannot be written gives up its repairs."""
        if not (files := [file for file in files if file.old != file.new]):
            return
        with wiki_lock(self._wiki.layout):
            run, earlier = timestamp(time.time(), "microseconds"), self._read()
            make_as_private(self._path, self._wiki.catalog)
            undos = [Undo.of(run, file.page.result.slug, file.old, file.new) for file in files]
            # Before any page, so that a run which is killed can be undone too.
            append_lines(self._path, (encode(vars(undo)) for undo in undos))
            for file in files:
                if failure := self._save(file.page.result.slug, file.old, file.new):
                    file.give_up(failure)
            self._keep([*earlier, *(undo for undo, file in zip(undos, files, strict=True) if file.old != file.new)])

    def undo(self) -> tuple[int, list[Problem]]:
        """Takes the last run back. Returns how many pages it restored, and those that it could not."""
        with wiki_lock(self._wiki.layout) if self._path.exists() else contextlib.nullcontext():
            if not (undos := self._read()):
                raise HarnessError("no repair by `harness fix --write` is left to undo")
            last = [undo for undo in undos if undo.run == undos[-1].run and not self._is_as_before(undo)]
            problems, to_retry = [], []
            for undo in last:
                try:
                    text = read_page_file(self._file_of(undo.page)).decode()
                    restored = undo.applied_to(text)
                except (OSError, UnicodeDecodeError, HarnessError) as error:
                    problems.append(Problem(undo.page, f"not restored: {cause_of(error)}"))
                    continue
                if failure := self._save(undo.page, text, restored):
                    problems.append(Problem(undo.page, failure))
                    to_retry.append(undo)
            self._keep([*(undo for undo in undos if undo.run != undos[-1].run), *to_retry])
        return len(last) - len(problems), problems

    def _save(self, slug: str, old: str, new: str) -> str:
        """Why it was not saved, if it was not."""
        try:
            path = self._file_of(slug)
            if self._command:
                self._save_through_command(path, slug, old, new)
            elif not os.access(path, os.W_OK):
                raise HarnessError("it is read-only")
            elif not self._wiki.save_page(path, old, new, self._settings):
                raise HarnessError(_CHANGED)
        except (OSError, HarnessError) as error:
            return f"not written: {cause_of(error)}"
        return ""

    def _save_through_command(self, path: Path, slug: str, old: str, new: str) -> None:
        if read_page_file(path) != old.encode():
            raise HarnessError(_CHANGED)
        if slug.startswith("-"):
            raise HarnessError(f"{self._command[0]} would take its name for an option")
        try:
            command = [*self._command, slug, "-"]
            done = subprocess.run(command, input=new.encode(), capture_output=True, check=False)
        except OSError as error:
            raise HarnessError(with_file(error)) from None
        if read_page_file(path) == old.encode():
            said = done.stderr.decode(errors="replace")[-300:]
            raise HarnessError(f"{shlex.join(self._command)} did not save it (exit {done.returncode}) {said}")

    def _file_of(self, slug: str) -> Path:
        """A page may be a link to another file of the wiki, and stays one."""
        if not (file := self._wiki.catalog.articles.get(slug)):
            raise HarnessError("it is no longer an article")
        if not (path := real_path(file.path)).is_relative_to(self._wiki.layout.root):
            raise HarnessError("it lies outside the wiki")
        return path

    def _is_as_before(self, undo: Undo) -> bool:
        with contextlib.suppress(OSError, HarnessError):
            return cache.digest(read_page_file(self._file_of(undo.page))) == undo.old_digest
        return False

    def _read(self) -> list[Undo]:
        undos, problems = read_records(self._path, Undo.from_record)
        if problems:
            raise HarnessError(f"{problems[0].place}: damaged line; mend it, or delete the file to give up undoing")
        return undos

    def _keep(self, undos: list[Undo]) -> None:
        runs = list(dict.fromkeys(undo.run for undo in undos))[-_RUNS_KEPT:]
        write_records(self._path, (vars(undo) for undo in undos if undo.run in runs))
