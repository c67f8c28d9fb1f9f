"""Every write of ours: durable, safe against a crash, and leaving files that the butler's user can write.

An `OSError` from here always names its file.
"""

import codecs
import contextlib
import errno
import io
import os
import re
import secrets
import stat
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import BinaryIO

from memex_harness.errors import HarnessError, cause_of
from memex_harness.text.encoding import decode

_SECONDS_TO_FINISH_A_LINE = 1.0
_LARGEST_WRITE = 2**30
# A file's mode from when it is made until it takes after its folder. No finished file of ours has it.
_JUST_MADE = 0o700
_UTF16_BOMS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_UTF16_ASCII = re.compile(rb"(?:[ -~]\0){4}")
_ENCODING_SAMPLE = 2**18


def make_folder(folder: Path) -> None:
    """Creates what is missing of it, each part with the owner and permissions of the folder above."""
    if folder.is_dir():
        return
    make_folder(folder.parent)
    with contextlib.suppress(FileExistsError):
        folder.mkdir()
    with open_folder(folder) as descriptor:
        _take_after(descriptor, folder.parent.stat(), 0o2777)
    _sync_folder(folder.parent)


@contextlib.contextmanager
def open_folder(folder: Path) -> Iterator[int]:
    with _closing(os.open(folder, os.O_RDONLY | os.O_DIRECTORY), folder) as descriptor:
        yield descriptor


@contextlib.contextmanager
def open_file(path: Path, flags: int, *, sync: bool = True) -> Iterator[int]:
    """A descriptor of a regular file. With `O_CREAT`, a new file takes after its folder."""
    # Whoever writes in the wiki could aim a link at any file that we may write, or leave a pipe that blocks us.
    if path.is_symlink():
        raise OSError(errno.ELOOP, "is a symbolic link; put the file itself here", str(path))
    is_new = bool(flags & os.O_CREAT) and not path.exists()
    if is_new:
        make_folder(path.parent)
    with _closing(os.open(path, flags | os.O_NOFOLLOW | os.O_NONBLOCK, _JUST_MADE), path) as descriptor:
        status = os.fstat(descriptor)
        if not stat.S_ISREG(status.st_mode):
            raise OSError(errno.EINVAL, "is not a regular file")
        # An empty file with the mode above is one that a crash caught just here.
        if flags & os.O_CREAT and (is_new or (not status.st_size and stat.S_IMODE(status.st_mode) == _JUST_MADE)):
            _take_after(descriptor, path.parent.stat(), 0o666)
            if sync:
                _sync_folder(path.parent)
        yield descriptor


def read_file(path: Path) -> bytes:
    """Empty if there is no such file."""
    try:
        with open_file(path, os.O_RDONLY) as descriptor:
            return read_all(descriptor)
    except FileNotFoundError:
        return b""


@contextlib.contextmanager
def open_utf8(path: Path) -> Iterator[BinaryIO]:
    """A stored file, empty if there is none. It raises if the file was saved in another encoding than ours."""
    with contextlib.ExitStack() as stack:
        try:
            descriptor = stack.enter_context(open_file(path, os.O_RDONLY))
        except FileNotFoundError:
            descriptor = None
        if descriptor is None:
            yield io.BytesIO()
        elif encoding := _other_encoding(descriptor):
            raise HarnessError(f"{path}: {encoding}, so it is left as it is; save it as UTF-8")
        else:
            yield stack.enter_context(os.fdopen(descriptor, "rb", buffering=2**20, closefd=False))


def read_utf8(path: Path) -> bytes:
    with open_utf8(path) as file:
        return file.read()


def _other_encoding(descriptor: int) -> str | None:
    """An editor saves all of a file one way, so its two ends tell. One torn line among good ones is no encoding."""
    starts = {0, max(0, os.fstat(descriptor).st_size - _ENCODING_SAMPLE)}
    samples = {start: os.pread(descriptor, _ENCODING_SAMPLE, start) for start in starts}
    if samples[0].startswith(_UTF16_BOMS) or (b"\0" in samples[0] and _UTF16_ASCII.search(samples[0])):
        return "is UTF-16 text"
    # A sample may start or end inside a character, as may a line that is being appended.
    whole = [sample.partition(b"\n")[2] if start else sample for start, sample in samples.items()]
    if all(map(_is_utf8, whole)):
        return None
    fits = [_is_utf8(line) for sample in whole for line in sample.splitlines() if not line.isascii()]
    return "is not UTF-8 text" if fits and 2 * sum(fits) <= len(fits) else None


def _is_utf8(line: bytes) -> bool:
    """All but a last character that is cut short."""
    try:
        codecs.getincrementaldecoder("utf-8")().decode(line)
    except UnicodeDecodeError:
        return False
    return True


def read_text(path: Path, limit: int = 2 * 2**20) -> str:
    """A file that the user named; `-` is standard input."""
    try:
        with sys.stdin.buffer if str(path) == "-" else path.open("rb") as file:
            data = file.read(limit + 1)
        if len(data) > limit:
            raise HarnessError(f"it is over the limit of {limit >> 20} MiB")
        return decode(data)
    except (OSError, ValueError, HarnessError) as error:
        raise HarnessError(f"{path}: {cause_of(error)}") from None


def read_all(descriptor: int) -> bytes:
    with os.fdopen(descriptor, "rb", buffering=0, closefd=False) as file:
        file.seek(0)
        return file.readall()


def lines_of(data: bytes | BinaryIO) -> Iterator[tuple[int, bytes]]:
    """Each line's offset and bytes, without its LF, CRLF or CR, or the file's BOM."""
    offset = 0
    for piece in io.BytesIO(data) if isinstance(data, bytes) else data:
        if not offset and piece.startswith(codecs.BOM_UTF8):
            offset, piece = len(codecs.BOM_UTF8), piece.removeprefix(codecs.BOM_UTF8)
        for line in piece.splitlines(keepends=True) if b"\r" in piece else (piece,):
            yield offset, line.rstrip(b"\r\n")
            offset += len(line)


def replace_file(
    path: Path,
    *chunks: bytes | memoryview,
    rebuildable: bool = False,
    only_if: Callable[[], bool] = lambda: True,
) -> bool:
    """All of the new bytes or none, with the old file's owner and mode. False if `only_if` said no at the last moment.

    The caller holds a lock that keeps our other writers off, unless the file is `rebuildable`, which also need not
    outlive a power cut.
    """
    # Under a lock it has one name, so that the next write clears away the draft of a writer that was killed.
    draft = path.with_name(f".{path.name[:60]}.{secrets.token_hex(4) if rebuildable else 'new'}")
    try:
        draft.unlink(missing_ok=True)
        with open_file(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, sync=not rebuildable) as descriptor:
            if path.is_file() and not path.is_symlink():
                _take_after(descriptor, old := path.stat(), 0o666 | old.st_mode & 0o111)
            for chunk in chunks:
                _write_all(descriptor, chunk)
            if not rebuildable:
                os.fsync(descriptor)
        if not only_if():
            return False
        draft.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()
    if not rebuildable:
        _sync_folder(path.parent)
    return True


def append_lines(path: Path, lines: Iterable[bytes], newline: bytes = b"\n") -> None:
    """Adds whole lines in one write, so that they never mix with those that another process appends."""
    data = b"".join(line + newline for line in lines)
    if data:
        with open_file(path, os.O_RDWR | os.O_APPEND | os.O_CREAT) as descriptor:
            _write_all(descriptor, data if _ends_a_line(descriptor) else newline + data)
            os.fsync(descriptor)


def overwrite(path: Path, changes: Iterable[tuple[int, bytes, bytes]]) -> list[int]:
    """For each (offset, old, new) of one length, writes in place. Returns the offsets that no longer held `old`."""
    moved = []
    with open_file(path, os.O_RDWR) as descriptor:
        for offset, old, new in changes:
            if len(old) != len(new):
                raise ValueError("an overwrite must keep the length")
            differing = [at for at in range(len(old)) if old[at] != new[at]]
            start, end = (differing[0], differing[-1] + 1) if differing else (0, 0)
            if os.pread(descriptor, len(old), offset) != old:
                moved.append(offset)
                continue
            while start < end:
                start += os.pwrite(descriptor, new[start:end], offset + start)
        os.fsync(descriptor)
    return moved


def withdraw_access(path: Path, bits: int) -> None:
    """Takes these permissions away from a file or folder. It raises if that is needed and cannot be done."""
    with open_folder(path) if path.is_dir() else open_file(path, os.O_RDONLY | os.O_CREAT) as descriptor:
        mode = stat.S_IMODE(os.fstat(descriptor).st_mode)
        if mode & bits:
            os.fchmod(descriptor, mode & ~bits)


def _ends_a_line(descriptor: int) -> bool:
    """Gives a writer that is in the middle of a line a moment to finish it."""
    deadline = time.monotonic() + _SECONDS_TO_FINISH_A_LINE
    while True:
        status = os.fstat(descriptor)
        if not status.st_size or os.pread(descriptor, 1, status.st_size - 1) in (b"\n", b"\r"):
            return True
        if time.time() - status.st_mtime > _SECONDS_TO_FINISH_A_LINE or time.monotonic() > deadline:
            return False
        time.sleep(0.002)


def _write_all(descriptor: int, data: bytes | memoryview) -> None:
    # One write takes at most 2 GB.
    while len(data) > _LARGEST_WRITE:
        data = data[os.write(descriptor, data[:_LARGEST_WRITE]) :]
    written = os.write(descriptor, data)
    if written < len(data):
        # The disk is full. Take back the torn line, unless someone has written after it.
        end = os.lseek(descriptor, 0, os.SEEK_CUR)
        if os.fstat(descriptor).st_size == end:
            os.ftruncate(descriptor, end - written)
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def _take_after(descriptor: int, model: os.stat_result, bits: int) -> None:
    """Only root can give a file away; anyone else gives it the group, and lets the group write."""
    for owner in (model.st_uid, -1):
        with contextlib.suppress(OSError):
            os.fchown(descriptor, owner, model.st_gid)
            break
    mode = model.st_mode & bits
    if model.st_mode & stat.S_ISVTX:
        mode &= ~0o022
    elif os.fstat(descriptor).st_uid != model.st_uid:
        mode |= 0o770 & bits
    # Some file systems have no modes.
    with contextlib.suppress(OSError):
        os.fchmod(descriptor, mode)


def _sync_folder(folder: Path) -> None:
    with open_folder(folder) as descriptor:
        os.fsync(descriptor)


@contextlib.contextmanager
def _closing(descriptor: int, path: Path) -> Iterator[int]:
    try:
        yield descriptor
    except OSError as error:
        error.filename = error.filename or str(path)
        raise
    finally:
        os.close(descriptor)
