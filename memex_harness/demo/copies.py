"""Copies of the bundled wikis, laid out as the engine would."""

import contextlib
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

from memex_harness.demo.butler import StandInButler
from memex_harness.errors import HarnessError
from memex_harness.formats.discovery import find_layout
from memex_harness.formats.memex.format import ENGINE_CONFIG
from memex_harness.layout import Layout
from memex_harness.settings import Settings
from memex_harness.text.language import Language

TITLES: dict[Language, str] = {"zh": "云岭茶路", "en": "The Skerry Light"}


@contextlib.contextmanager
def demo_wikis(languages: list[Language], keep: Path | None) -> Iterator[dict[Language, Layout]]:
    """Each in a folder named for its language. Meanwhile the cache is a temporary one."""
    for taken in (keep / language for language in languages if keep and os.path.lexists(keep / language)):
        raise HarnessError(f"{taken}: already exists; name another folder with --keep")
    with tempfile.TemporaryDirectory(prefix="memex-harness-demo-") as scratch, _cache_in(Path(scratch, "cache")):
        yield {language: _write_wiki((keep or Path(scratch)) / language, language) for language in languages}


def _write_wiki(root: Path, language: Language) -> Layout:
    for folder in ("docs/wiki/pages", "logs/butler", "local"):
        (root / folder).mkdir(parents=True)
    layout = find_layout(root, Settings())
    (root / ENGINE_CONFIG).write_text(f"WIKI_LANG={language}\n", encoding="utf-8")
    layout.queue_file.write_text("# Queue\n", encoding="utf-8")
    butler = StandInButler(layout)
    for page in sorted((Path(__file__).parent / "wikis" / language).glob("*.md")):
        butler.save(page.stem, page.read_text(encoding="utf-8"), "create-page")
    return layout


@contextlib.contextmanager
def _cache_in(folder: Path) -> Iterator[None]:
    before = os.environ.get("XDG_CACHE_HOME")
    os.environ["XDG_CACHE_HOME"] = str(folder)
    try:
        yield
    finally:
        if before is None:
            del os.environ["XDG_CACHE_HOME"]
        else:
            os.environ["XDG_CACHE_HOME"] = before
