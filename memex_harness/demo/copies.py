"""Copies of the bundled wikis, laid out as the engine would."""

import contextlib
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

from memex_harness.demo.butler import StandInButler
from memex_harness.errors import HarnessError
from memex_harness.formats.discovery import find_layout
from memex_harness.formats.walk import files_under
from memex_harness.languages import LANGUAGES, known
from memex_harness.layout import Layout
from memex_harness.settings import Settings

# Two memex wikis, which are named for their languages, and an LLM wiki.
TITLES = {each: known(each, "messages.demo.TITLE") for each in LANGUAGES} | {"llm-wiki": "Fernhill Weather Station"}
_BUNDLED = Path(__file__).parent / "wikis"


@contextlib.contextmanager
def demo_wikis(names: list[str], keep: Path | None) -> Iterator[dict[str, Layout]]:
    """Each in a folder of its name. Meanwhile the cache is a temporary one."""
    for taken in (keep / name for name in names if keep and os.path.lexists(keep / name)):
        raise HarnessError(f"{taken}: already exists; name another folder with --keep")
    with tempfile.TemporaryDirectory(prefix="memex-harness-demo-") as scratch, _cache_in(Path(scratch, "cache")):
        yield {name: _write_wiki((keep or Path(scratch)) / name, name) for name in names}


def _write_wiki(root: Path, name: str) -> Layout:
    if name != "llm-wiki":
        return _write_memex_wiki(root, name)
    # The bundled files' modes are not copied, as an installed package may be read-only.
    for path, file in files_under(_BUNDLED / name, lambda _folder: True):
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_bytes(Path(file).read_bytes())
    return find_layout(root, Settings())


def _write_memex_wiki(root: Path, language: str) -> Layout:
    for folder in ("docs/wiki/pages", "logs/butler", "local"):
        (root / folder).mkdir(parents=True)
    layout = find_layout(root, Settings())
    (root / "local/config.md").write_text(f"WIKI_LANG={language}\n", encoding="utf-8")
    layout.queue_file.write_text("# Queue\n", encoding="utf-8")
    butler = StandInButler(layout)
    for page in sorted((_BUNDLED / language).glob("*.md")):
        butler.save(layout.pages_dir / page.name, page.read_text(encoding="utf-8"), "create-page")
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
