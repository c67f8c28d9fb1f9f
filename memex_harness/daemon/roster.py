"""Which wikis a command is about."""

from pathlib import Path

from memex_harness.settings import Settings
from memex_harness.wiki.layout import find_layout


def wiki_roots(named: Path | None, settings: Settings) -> list[Path]:
    """The one that `--wiki` names, else those of `[[wikis]]`, else the one around the current folder."""
    if named is None and settings.wikis:
        return list(dict.fromkeys(wiki.path for wiki in settings.wikis))
    return [find_layout(named, settings).root]
