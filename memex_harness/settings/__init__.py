"""The operator's settings: flags over the environment over a TOML file. They never come from a wiki."""

from pathlib import Path

from pydantic import Field

from memex_harness.settings.judge import JudgeSettings
from memex_harness.settings.tables import (
    BrainSettings,
    DaemonSettings,
    ListedWiki,
    ScanSettings,
    Section,
    SweepSettings,
    WikiSettings,
)


class Settings(Section):
    wiki: WikiSettings = Field(default_factory=WikiSettings)
    wikis: list[ListedWiki] = Field(default_factory=list)
    scan: ScanSettings = Field(default_factory=ScanSettings)
    sweep: SweepSettings = Field(default_factory=SweepSettings)
    daemon: DaemonSettings = Field(default_factory=DaemonSettings)
    judge: JudgeSettings = Field(default_factory=JudgeSettings)
    brain: BrainSettings = Field(default_factory=BrainSettings)

    def for_wiki(self, root: Path) -> WikiSettings:
        """`[wiki]`, overridden by this wiki's `[[wikis]]` tables. Privacy, once asked for, is never lifted."""
        listed = [entry for entry in self.wikis if entry.path == root.resolve()]
        overrides = {name: getattr(entry, name) for entry in listed for name in entry.model_fields_set - {"path"}}
        overrides["private"] = self.wiki.private or any(
            entry.private and root.resolve().is_relative_to(entry.path) for entry in self.wikis
        )
        return self.wiki.model_copy(update=overrides)
