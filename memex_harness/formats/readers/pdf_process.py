"""Run as a program: turns the PDF on its standard input into JSON, which is each page's text or else why not.

PDFium is native code, so a damaged file could take it any time or memory, or crash it. That ends only this process.
"""

import contextlib
import json
import resource
import sys

import pypdfium2  # type: ignore[import-untyped]


def _pages(most_characters: int) -> list[str] | str:
    pages, size = [], 0
    try:
        for page in pypdfium2.PdfDocument(sys.stdin.buffer.read()):
            pages.append(page.get_textpage().get_text_range())
            page.close()
            if (size := size + len(pages[-1])) > most_characters:
                return f"has more text than the limit of {most_characters >> 20} MB"
    except pypdfium2.PdfiumError as error:
        return "is encrypted" if "password" in str(error) or "security" in str(error) else "is damaged, or no PDF"
    return pages


if __name__ == "__main__":
    seconds, memory, characters = map(int, sys.argv[1:])
    for limit, most in ((resource.RLIMIT_CORE, 0), (resource.RLIMIT_CPU, seconds), (resource.RLIMIT_DATA, memory)):
        # A lower limit may be in force already.
        with contextlib.suppress(ValueError):
            resource.setrlimit(limit, (most, most))
    json.dump(_pages(characters), sys.stdout)
