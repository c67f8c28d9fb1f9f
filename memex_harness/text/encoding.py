"""Bytes to text, the same way everywhere."""

import io
import os


def decode(data: bytes) -> str:
    """A file's text: UTF-8 without its BOM, and with every line ending as LF."""
    return io.TextIOWrapper(io.BytesIO(data), encoding="utf-8-sig").read()


def readable(given: bytes | str) -> str:
    """An argument, a file name or another program's output, in which a byte that is not UTF-8 becomes U+FFFD."""
    return (os.fsencode(given) if isinstance(given, str) else given).decode(errors="replace")
