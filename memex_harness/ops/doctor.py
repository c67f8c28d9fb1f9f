"""What was discovered about a wiki, what is wrong with it, and how to mend that. Nothing is written in the wiki."""

import shutil
from collections.abc import Iterator
from pathlib import Path

from memex_harness.audit.auditor import Auditor
from memex_harness.errors import HarnessError, cause_of
from memex_harness.formats.base import WikiFormat
from memex_harness.formats.catalog import NUMBERED
from memex_harness.formats.discovery import find_layout, open_format
from memex_harness.judge.router import engine_states
from memex_harness.layout import Layout
from memex_harness.ops.permissions import Check, permission_checks
from memex_harness.settings import Settings


def examine(root: Path, settings: Settings) -> list[Check]:
    try:
        layout = find_layout(root, settings)
    except (HarnessError, OSError) as error:
        return [
            Check(
                "layout", "fail", cause_of(error), "correct its path in [[wikis]], or set its pages_dir and sources_dir"
            )
        ]
    wiki = open_format(layout)
    return [
        *_layout(wiki),
        *_source(layout, settings),
        *_scanner_commands(settings),
        *_engines(layout, settings),
        *permission_checks(layout),
        *_ways_to_sources(wiki),
    ]


def _layout(wiki: WikiFormat) -> Iterator[Check]:
    layout, catalog = wiki.layout, wiki.catalog
    yield Check("layout", "ok", f"{layout.kind}{', private' if layout.private else ''}")
    yield Check("pages", "ok", f"{len(catalog.articles):,} articles in {layout.pages_dir}")
    for problem in catalog.problems:
        yield Check("pages", "fail", str(problem), "mend or remove the file; until then it is not checked")
    for file in catalog.numbered:
        yield Check("pages", "note", f"{file.location}: {NUMBERED}", "if it is source text, give it `type: chapter`")
    for location in catalog.leftovers:
        found = f"{location}: a backup, conflicted copy or lock file, so it is no page"
        yield Check("pages", "note", found, "remove it; or, if it is a page, rename it")
    yield from (Check("sources", "note", str(note)) for note in catalog.notes)
    yield from (Check("left out", "note", str(file)) for file in wiki.files_left_out() if file not in catalog.notes)
    yield Check("our files", "ok", str(layout.harness_dir))
    yield Check("task queue", "ok", str(layout.queue_file))
    if layout.actions_file.is_file():
        yield Check("action log", "ok", f"{layout.actions_file} ({layout.actions_file.stat().st_size:,} bytes)")
    elif wiki.logs_actions:
        mend = "changed pages are found without it; if the butler keeps it elsewhere, set wiki.butler_dir"
        yield Check("action log", "note", f"{layout.actions_file} does not exist", mend)


def _source(layout: Layout, settings: Settings) -> Iterator[Check]:
    try:
        wiki = Auditor(layout, settings).format
        found = {"language": f"{wiki.language or 'that of each page'}{' (wiki.language)' * bool(layout.language)}"}
        found |= wiki.describe()
    except (HarnessError, OSError) as error:
        yield Check("corpus", "fail", cause_of(error), "mend the source text, file or plug-in that is named")
    else:
        yield from (Check(subject, "ok", text) for subject, text in found.items())


def _ways_to_sources(wiki: WikiFormat) -> Iterator[Check]:
    """The pages that name something which cannot be read come first."""
    for slug, way, unread in sorted(wiki.ways_to_sources(), key=lambda page: not page[2]):
        more = f" (and {len(unread) - 1:,} more)" * (len(unread) > 1)
        found = f"{slug} rests on {way}{f'; not read: {unread[0]}{more}' if unread else ''}"
        yield Check("page", "note" if unread else "ok", found)


def _scanner_commands(settings: Settings) -> Iterator[Check]:
    for scanner in settings.scan.commands:
        if found := shutil.which(scanner.command[0]):
            yield Check(f"scanner {scanner.name}", "ok", found)
        else:
            mend = "install it, or give its full path in [[scan.commands]]"
            yield Check(f"scanner {scanner.name}", "fail", f"{scanner.command[0]}: no such program", mend)


def _engines(layout: Layout, settings: Settings) -> Iterator[Check]:
    for engine in engine_states(settings.judge, private=layout.private):
        yield Check(f"engine {engine.name}", "ok" if engine.usable else "fail", engine.state, engine.mend)
