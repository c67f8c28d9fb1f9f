"""Bytes to text, the same way everywhere."""

import codecs
import os


def decode(data: bytes) -> str:
    """A file's text: UTF-8 without its BOM, and with every line ending as LF."""
    text = data.removeprefix(codecs.BOM_UTF8).decode()
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def readable(given: bytes | str) -> str:
    """An argument, a file name or another program's output, in which a byte that is not UTF-8 becomes U+FFFD."""
    return (os.fsencode(given) if isinstance(given, str) else given).decode(errors="replace")
