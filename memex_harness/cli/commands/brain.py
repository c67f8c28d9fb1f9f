import contextlib
import datetime
import signal
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import click

from memex_harness.cli.options import Invocation, common_options, format_option
from memex_harness.errors import HarnessError, cause_of
from memex_harness.output.terminal import print_json_lines, say_waiting, styled

if TYPE_CHECKING:
    from memex_harness.layout import Layout

_SYNC = "Commit the page, then run `gbrain sync`: GBrain syncs commits only, and its next put_page would undo this."


@click.group()
def command() -> None:
    """Read and write GBrain pages. PAGE is a file or a slug."""


@command.command()
@click.argument("page")
@format_option("json")
@common_options
def show(invocation: Invocation, page: str, output_format: str) -> None:
    """Print a page's compiled truth, timeline and entries."""
    from memex_harness.formats.timeline.entries import parts_of
    from memex_harness.formats.timeline.writer import read_exactly

    parts = parts_of(read_exactly(_find(invocation, page)))
    if output_format == "json":
        print_json_lines([parts])
        return
    click.echo(styled("Compiled truth", bold=True) + "\n")
    click.echo(styled(parts["compiled_truth"].replace("\r\n", "\n") or "(none)"))
    click.echo("\n" + styled("Timeline", bold=True) + "\n")
    click.echo(styled(parts["timeline"].replace("\r\n", "\n") or "(none)"))
    for title, entries in ("Entries", parts["entries"]), ("Entries with no real date", parts["misdated_entries"]):
        if entries:
            click.echo("\n" + styled(f"{title} ({len(entries)})", bold=True) + "\n")
        for entry in entries:
            remark = "" if entry["zone"] == "timeline" else "  (in compiled truth)"
            click.echo(styled(f"{entry['date']}  [{entry['source']}]  {entry['summary']}{remark}"))


@command.command()
@click.argument("page")
@click.argument("summary")
@click.option("--date", help="When it happened, as YYYY-MM-DD.  [default: today]")
@click.option("--source", default="manual", show_default=True, help="Who or what says so.")
@click.option("--detail", default="", help="Further lines, set under the entry.")
@click.option("--create", is_flag=True, help="Create the page if there is none.")
@common_options
def add(
    invocation: Invocation, page: str, summary: str, date: str | None, source: str, detail: str, create: bool
) -> None:
    """Add one entry to a page's timeline, in date order.

    Afterwards commit the page, then run `gbrain sync`.
    """
    from memex_harness.formats.timeline.splice import NewEntry, with_entry

    entry = NewEntry.typed(datetime.date.today().isoformat() if date is None else date, source, summary, detail)
    added = _change(invocation, page, lambda text: with_entry(text, entry), create)
    click.echo(styled(f"{'Added' if added else 'Already there'}: {entry.lines[0]}"))


@command.command()
@click.argument("page")
@click.argument("file", type=click.File("rb"), default="-")
@common_options
def put(invocation: Invocation, page: str, file: BinaryIO) -> None:
    """Replace a page's compiled truth with FILE, or with standard input.

    Afterwards commit the page, then run `gbrain sync`.
    """
    from memex_harness.formats.timeline.splice import with_truth
    from memex_harness.text.encoding import decode

    try:
        truth = decode(file.read())
    except UnicodeDecodeError as error:
        raise HarnessError(f"{file.name}: {cause_of(error)}") from None
    changed = _change(invocation, page, lambda text: with_truth(text, truth))
    click.echo("Compiled truth rewritten." if changed else "Compiled truth is already that.")


@command.command()
@click.argument("page")
@click.option("--date", "dates", multiple=True, help="Only the entries that had this date. May be repeated.")
@common_options
def accept(invocation: Invocation, page: str, dates: tuple[str, ...]) -> None:
    """Accept a deliberate edit, redaction or deletion, and purge the old text from the harness's files."""
    from memex_harness.ops.redaction import accept_edits

    layout = _layout_of(invocation, Path(page)) or invocation.layout
    slug = _slug_of(layout, page)
    accepted = accept_edits(layout, invocation.settings, slug, dates, say_waiting)
    for change in accepted:
        click.echo(styled(f"Accepted: the entry of {change.old.date} was {'changed' if change.new else 'removed'}."))
    if accepted:
        click.echo(
            "The old text is purged from the harness's files. Git history and GBrain's database may still have it."
        )
    else:
        click.echo("Nothing to accept: no entry that a tick has seen is changed or missing.")


def _layout_of(invocation: Invocation, path: Path) -> "Layout | None":
    """The wiki that was named, or else the one around this file. A folder with no timeline yet is none."""
    from memex_harness.formats.discovery import find_layout

    settings = invocation.settings
    with contextlib.suppress(HarnessError):
        if invocation.wiki or not path.is_file():
            return invocation.layout
        with contextlib.chdir(path.parent):
            return find_layout(None, settings)
    return None


def _slug_of(layout: "Layout", page: str) -> str:
    """Also of a page that has been deleted."""
    from memex_harness.formats.discovery import open_format

    path, pages = Path(page).resolve(), layout.pages_dir.resolve()
    is_file = path.suffix.lower() in (".md", ".mdx") and path.is_relative_to(pages)
    return open_format(layout).slug_named(path.relative_to(pages).as_posix() if is_file else page)


def _find(invocation: Invocation, page: str, may_be_new: bool = False) -> Path:
    if Path(page).is_file() and not invocation.wiki:
        return Path(page)
    from memex_harness.formats.discovery import open_format
    from memex_harness.formats.timeline.page_names import slug_of

    layout = _layout_of(invocation, Path(page))
    folder = layout.pages_dir if layout else invocation.wiki or Path()
    for path in (folder / f"{page}.md", folder / page, Path(page)):
        if path.is_file():
            return path
    articles = open_format(layout).catalog.articles if layout else {}
    if found := articles.get(page) or articles.get(slug_of(page)):
        return found.path
    if not may_be_new:
        raise HarnessError(f"{page}: no such page in {folder.resolve()}")
    if Path(page).suffix.lower() in (".md", ".mdx"):
        return folder / page if invocation.wiki else Path(page)
    if not (slug := slug_of(page)):
        raise HarnessError(f"{page!r} makes no slug")
    return folder / f"{slug}.md"


def _change(invocation: Invocation, page: str, change: Callable[[str], str], may_create: bool = False) -> bool:
    from memex_harness.formats.discovery import open_format
    from memex_harness.formats.timeline.writer import change_page

    path = _find(invocation, page, may_create)
    layout = _layout_of(invocation, path)
    is_inside = layout and path.resolve().is_relative_to(layout.pages_dir.resolve())
    if layout and is_inside and (program := open_format(layout).written_by):
        raise HarnessError(f"{path}: a {layout.kind} page is written only through {program}")
    root = invocation.wiki or (layout.root if layout and Path(page).resolve() != path.resolve() else None)
    # Left to themselves these signals would end the process with GBrain's locks still taken.
    for ending in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(ending) == signal.SIG_DFL:
            signal.signal(ending, lambda number, _frame: sys.exit(128 + number))
    if changed := change_page(path, root, change, invocation.settings.brain.lock_wait_seconds, may_create):
        click.echo(_SYNC, err=True)
    return changed
