"""Finds a wiki, and tells which format it has."""

from pathlib import Path
from typing import get_args

from memex_harness.errors import HarnessError
from memex_harness.formats.base import Clue, WikiFormat
from memex_harness.formats.brain.format import BrainFormat
from memex_harness.formats.file_facts import LEADS_OUT, real_path
from memex_harness.formats.llm_wiki.format import LlmWikiFormat
from memex_harness.formats.memex.format import MemexFormat
from memex_harness.formats.memory import Memory
from memex_harness.layout import Layout
from memex_harness.settings import Settings
from memex_harness.settings.tables import WikiKind
from memex_harness.store.own_folder import refuse_links_out

# A folder has the first format that recognises it by the surest clue.
FORMATS: dict[WikiKind, type[WikiFormat]] = {known.kind: known for known in (MemexFormat, LlmWikiFormat, BrainFormat)}
_QUICK_CLUES: tuple[Clue, ...] = ("mark", "folder names", "our own files")


def open_format(layout: Layout, memory: Memory | None = None) -> WikiFormat:
    return FORMATS[layout.kind](layout, memory)


def find_layout(folder: Path | None, settings: Settings) -> Layout:
    """The wiki at `folder`, or else the one around the current folder."""
    root, found = (folder, None) if folder else _root_around(Path.cwd(), settings)
    root = real_path(root)
    if not root.is_dir():
        raise HarnessError(f"{root}: no such folder")
    chosen = settings.for_wiki(root)
    if not (kind := chosen.kind or found or _kind_of(root, settings)):
        signs = " and no ".join(known.sign for known in FORMATS.values())
        raise HarnessError(
            f"{root}: not a wiki: it has no {signs}; name one with --wiki, "
            "or name its folders with --set wiki.pages_dir=DIR --set wiki.sources_dir=DIR"
        )
    pages, logs, sources = FORMATS[kind].all_folders(root, chosen)
    if not (root / pages).is_dir():
        raise HarnessError(f"{root / pages}: no such folder (wiki.pages_dir)")
    if not chosen.pages_dir and not real_path(root / pages).is_relative_to(root):
        raise HarnessError(f"{root / pages}: {LEADS_OUT}, where nothing is read; move the pages into the wiki")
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


def is_plainly_in_a_wiki(folder: Path, settings: Settings) -> bool:
    """By the names of folders alone. A program's documentation can pass for a wiki once its pages are read."""
    return any(_kind_of(above, settings, _QUICK_CLUES) for above in (folder, *folder.parents))


def _kind_of(folder: Path, settings: Settings, clues: tuple[Clue, ...] = get_args(Clue)) -> WikiKind | None:
    chosen = settings.for_wiki(folder)
    return next((kind for by in clues for kind, known in FORMATS.items() if known.recognises(folder, chosen, by)), None)


def _root_around(start: Path, settings: Settings) -> tuple[Path, WikiKind | None]:
    """With its kind, where it took a reading of the pages to tell."""
    folders = [start, *start.parents]
    for folder in folders:
        if _kind_of(folder, settings, _QUICK_CLUES):
            # One wiki's folder may have the names of another's within it, as `docs/wiki` and `docs/raw`.
            is_part = _kind_of(folder, settings, _QUICK_CLUES[:2]) and not _kind_of(folder, settings, ("mark",))
            return folder.parent if is_part and _kind_of(folder.parent, settings, ("mark",)) else folder, None
    # A wiki that has never been ticked may have no mark but its repository.
    repository = next((folder for folder in folders if (folder / ".git").exists()), start)
    for top in dict.fromkeys([repository, start]):
        if kind := _kind_of(top, settings):
            return top, kind
    for top in folders[1:3]:
        if (kind := _kind_of(top, settings)) and FORMATS[kind].has_pages_at(top, start, settings.for_wiki(top)):
            return top, kind
    return start, None
