"""Bytes to text, the same way everywhere."""

import io


def decode(data: bytes) -> str:
    """UTF-8 without its BOM, and with every line ending as LF."""
    return io.TextIOWrapper(io.BytesIO(data), encoding="utf-8-sig").read()
