"""The operator's settings: flags over the environment over a TOML file. They never come from a wiki."""

from dataclasses import field, replace
from pathlib import Path

from memex_harness.settings.judge import JudgeSettings
from memex_harness.settings.section import Section, setting
from memex_harness.settings.tables import (
    BrainSettings,
    DaemonSettings,
    ListedWiki,
    ScanSettings,
    SweepSettings,
    WikiSettings,
)


class Settings(Section):
    wiki: WikiSettings = field(default_factory=WikiSettings)
    wikis: list[ListedWiki] = setting([])
    scan: ScanSettings = field(default_factory=ScanSettings)
    sweep: SweepSettings = field(default_factory=SweepSettings)
    daemon: DaemonSettings = field(default_factory=DaemonSettings)
    judge: JudgeSettings = field(default_factory=JudgeSettings)
    brain: BrainSettings = field(default_factory=BrainSettings)

    def for_wiki(self, root: Path) -> WikiSettings:
        """`[wiki]`, overridden by this wiki's `[[wikis]]` tables. Privacy, once asked for, is never lifted."""
        listed = [entry for entry in self.wikis if entry.path == root.resolve()]
        # TOML has no null, so None is a key that was left out.
        overrides = {name: value for entry in listed for name, value in vars(entry).items() if value is not None}
        overrides.pop("path", None)
        overrides["private"] = self.wiki.private or any(
            entry.private and root.resolve().is_relative_to(entry.path) for entry in self.wikis
        )
        return replace(self.wiki, **overrides)
