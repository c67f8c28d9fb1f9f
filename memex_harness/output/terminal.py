"""Output for people and for programs. Results go to stdout, everything else to stderr."""

import contextlib
import functools
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from memex_harness.regex import regex

if TYPE_CHECKING:
    from memex_harness.findings import Finding

SEVERITY_COLOURS = {"critical": "red", "warning": "yellow", "info": "blue"}
STATUS_COLOURS: dict[str, dict[str, Any]] = {
    "traced": {"fg": "green"},
    "uncertain": {"fg": "blue"},
    "unbacked": {"fg": "red", "bold": True},
    "unchecked": {"fg": "yellow"},
    "comment": {"dim": True},
}
_CONTROL = regex("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def styled(text: str, **style: Any) -> str:
    """Text, from a page or ours, that cannot command the terminal; coloured unless NO_COLOR is set."""
    text = _CONTROL.sub("\ufffd", text)
    return _template(**style).format(text) if style and not os.environ.get("NO_COLOR") else text


@functools.cache
def _template(**style: Any) -> str:
    return click.style("{}", **style)


def finding_heading(finding: "Finding") -> str:
    return styled(f"{finding.severity}[{finding.issue_type}]", fg=SEVERITY_COLOURS[finding.severity], bold=True)


def shown_path(path: Path) -> str:
    """On one line, and from the current folder if it lies there."""
    here = os.getcwd().rstrip(os.sep) + os.sep  # noqa: PTH109
    return (f"{path}{os.sep}".removeprefix(here)[:-1] or ".").replace("\n", "\ufffd")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def roughly(count: int) -> str:
    """To two figures, for an estimate."""
    return f"{float(f'{count:.2g}'):,.0f}"


def dollars(cost: float) -> str:
    return "under $0.01" if 0 < cost < 0.01 else f"${cost:,.2f}"


def warn(message: object) -> None:
    click.echo(f"harness: {styled(str(message))}", err=True)


def print_json_lines(values: Iterable[object]) -> None:
    import orjson

    sys.stdout.flush()
    sys.stdout.buffer.writelines(orjson.dumps(value, default=str, option=orjson.OPT_APPEND_NEWLINE) for value in values)


@contextlib.contextmanager
def progress(description: str) -> Iterator[Callable[[int, int], None]]:
    """Yields a function of (done, total). The bar shows on a terminal only, and only while work remains."""
    with contextlib.ExitStack() as stack:
        bars: list[Any] = []

        def advance(done: int, total: int) -> None:
            if not bars and done < total and sys.stderr.isatty():
                from rich.console import Console
                from rich.progress import Progress

                bars.append(stack.enter_context(Progress(console=Console(stderr=True), transient=True)))
                bars[0].add_task(description)
            for bar in bars:
                bar.update(bar.task_ids[0], completed=done, total=total)

        yield advance


def say_waiting() -> None:
    """For `wiki_lock`'s `on_wait`."""
    warn("waiting for another tick on this wiki to finish")
