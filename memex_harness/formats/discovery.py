"""Finds a wiki, and tells which format it has."""

from pathlib import Path

from memex_harness.errors import HarnessError
from memex_harness.formats.base import WikiFormat
from memex_harness.formats.brain.format import BrainFormat
from memex_harness.formats.catalog import real_path
from memex_harness.formats.llm_wiki.format import LlmWikiFormat
from memex_harness.formats.memex.format import MemexFormat
from memex_harness.layout import Layout
from memex_harness.settings import Settings
from memex_harness.settings.tables import WikiKind
from memex_harness.store.own_folder import refuse_links_out

# A folder has the first format that recognises it.
FORMATS: dict[WikiKind, type[WikiFormat]] = {known.kind: known for known in (LlmWikiFormat, MemexFormat, BrainFormat)}


def open_format(layout: Layout) -> WikiFormat:
    return FORMATS[layout.kind](layout)


def find_layout(folder: Path | None, settings: Settings) -> Layout:
    """The wiki at `folder`, or else the one around the current folder."""
    root = real_path(folder or _root_around(Path.cwd(), settings))
    if not root.is_dir():
        raise HarnessError(f"{root}: no such folder")
    chosen = settings.for_wiki(root)
    if not (kind := chosen.kind or _kind_of(root, settings)):
        signs = " and no ".join(known.sign for known in FORMATS.values())
        raise HarnessError(f"{root}: not a wiki: it has no {signs}; name one with --wiki")
    pages, logs, sources = FORMATS[kind].all_folders(root, chosen)
    if not (root / pages).is_dir():
        raise HarnessError(f"{root / pages}: no such folder (wiki.pages_dir)")
    layout = Layout(
        root=root,
        kind=kind,
        pages_dir=root / pages,
        butler_dir=root / (chosen.butler_dir or logs / "butler"),
        harness_dir=root / (chosen.harness_dir or logs / "harness"),
        private=chosen.private,
        language=chosen.language,
        pn_pattern=chosen.pn_pattern,
        source_dirs=tuple(root / folder for folder in sources),
    )
    refuse_links_out(layout)
    return layout


def wiki_roots(named: Path | None, settings: Settings) -> list[Path]:
    """The one that `--wiki` names, else those of `[[wikis]]`, else the one around the current folder."""
    if named is None and settings.wikis:
        return list(dict.fromkeys(wiki.path for wiki in settings.wikis))
    return [find_layout(named, settings).root]


def _kind_of(folder: Path, settings: Settings) -> WikiKind | None:
    return next((kind for kind, known in FORMATS.items() if known.recognises(folder, settings.for_wiki(folder))), None)


def _root_around(start: Path, settings: Settings) -> Path:
    folders = [start, *start.parents]
    for folder in folders:
        if any(known.is_marked(folder, settings.for_wiki(folder)) for known in FORMATS.values()):
            return folder
    # A wiki that has never been ticked may have no mark but its repository.
    repository = next((folder for folder in folders if (folder / ".git").exists()), start)
    if repository != start and _kind_of(repository, settings):
        return repository
    above = [] if _kind_of(start, settings) else folders[1:3]
    return next((top for top in above if LlmWikiFormat.has_pages_at(top, start, settings.for_wiki(top))), start)
