"""What was discovered about a wiki, what is wrong with it, and how to mend that. Nothing is written in the wiki."""

import shutil
from collections.abc import Iterator
from pathlib import Path

from memex_harness.audit.auditor import Auditor
from memex_harness.errors import HarnessError, cause_of
from memex_harness.formats.catalog import NUMBERED, Catalog
from memex_harness.formats.discovery import find_layout, open_format
from memex_harness.judge.router import engine_states
from memex_harness.layout import Layout
from memex_harness.ops.permissions import Check, permission_checks
from memex_harness.settings import Settings


def examine(root: Path, settings: Settings) -> list[Check]:
    try:
        layout = find_layout(root, settings)
    except (HarnessError, OSError) as error:
        return [Check("layout", "fail", cause_of(error), "correct its path in [[wikis]], or set its pages_dir")]
    catalog = open_format(layout).catalog
    return [
        *_layout(layout, catalog),
        *_source(layout, settings),
        *_scanner_commands(settings),
        *_engines(layout, settings),
        *permission_checks(layout),
    ]


def _layout(layout: Layout, catalog: Catalog) -> Iterator[Check]:
    yield Check("layout", "ok", f"{layout.kind}{', private' if layout.private else ''}")
    yield Check("pages", "ok", f"{len(catalog.articles):,} articles in {layout.pages_dir}")
    for problem in catalog.problems:
        yield Check("pages", "fail", str(problem), "mend or remove the file; until then it is not checked")
    for file in catalog.numbered:
        yield Check("pages", "note", f"{file.location}: {NUMBERED}", "if it is source text, give it `type: chapter`")
    for location in catalog.leftovers:
        found = f"{location}: a backup, conflicted copy or lock file, so it is no page"
        yield Check("pages", "note", found, "remove it; or, if it is a page, rename it")
    yield Check("our files", "ok", str(layout.harness_dir))
    yield Check("task queue", "ok", str(layout.queue_file))
    if layout.actions_file.is_file():
        yield Check("action log", "ok", f"{layout.actions_file} ({layout.actions_file.stat().st_size:,} bytes)")
    elif open_format(layout).logs_actions:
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
