"""The options that every command takes."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from memex_harness.errors import HarnessError, grouped
from memex_harness.output.terminal import progress, warn
from memex_harness.text.encoding import readable

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

    from memex_harness.audit.auditor import Auditor
    from memex_harness.command_lines import CommandLines
    from memex_harness.layout import Layout
    from memex_harness.settings import Settings
    from memex_harness.wiki import Survey, Wiki


@dataclass(frozen=True)
class Invocation:
    """What the common options name. Nothing is read until it is asked for."""

    wiki: Path | None
    config: Path | None
    assignments: tuple[str, ...]
    # The wiki's layout, if whoever made this has found it already.
    found: "Layout | None" = None

    @functools.cached_property
    def settings(self) -> "Settings":
        from memex_harness.settings.sources import load_settings

        return load_settings(self.config, self.assignments)

    @functools.cached_property
    def layout(self) -> "Layout":
        from memex_harness.formats.discovery import find_layout

        return self.found or find_layout(self.wiki, self.settings)

    @property
    def auditor(self) -> "Auditor":
        return self.opened.auditor

    @functools.cached_property
    def opened(self) -> "Wiki":
        from memex_harness.wiki import Wiki

        return Wiki(self.layout, self.settings)

    def survey(
        self, pages: Sequence[str], draft_slug: str | None = None, articles_only: bool = False, deep: bool = False
    ) -> "Survey":
        """Scans what the PAGE arguments name, with a progress bar."""
        from memex_harness.wiki.selection import Selection

        if deep:
            self.auditor.place_by_meaning()
        with progress("Scanning") as advance:
            return self.opened.survey(Selection(self.auditor, pages, draft_slug, articles_only), advance)

    def command_lines(self, pages: Sequence[str], has_drafts: bool) -> "CommandLines":
        from memex_harness.command_lines import CommandLines

        options = [f"--{name}={value}" for name, value in (("wiki", self.wiki), ("config", self.config)) if value]
        options += [f"--set={assignment}" for assignment in self.assignments]
        return CommandLines(options, pages, has_drafts)


def warn_of(survey: "Survey") -> None:
    """Says what was not checked."""
    if names := survey.selection.passed_over:
        more = f" and {len(names) - 1} more" if len(names) > 1 else ""
        warn(f"passed over, as no article: {names[0]}{more}")
    for problem in grouped([*survey.selection.notes, *survey.problems]):
        warn(problem)


def completeness(survey: "Survey") -> int:
    """An exit status: 2 if a file could not be read, or if the pages have facts and none could be checked."""
    from memex_harness.traces import Tally

    tally = Tally.sum(page.result.tally for page in survey.pages)
    if tally.causes and not tally.checked:
        warn(f"nothing could be checked: {next(iter(tally.causes))}")
        return 2
    return 2 if survey.problems else 0


def common_options(function: Callable[..., Any]) -> Callable[..., Any]:
    """Adds --wiki, --config and --set, and passes them as an `Invocation` in the first argument."""

    @click.option(
        "--wiki",
        type=click.Path(file_okay=False, path_type=Path),
        metavar="DIR",
        help="The wiki. By default, the one around the current folder.",
    )
    @click.option("--config", type=click.Path(dir_okay=False, path_type=Path), help="A TOML settings file.")
    @click.option("--set", "assignments", multiple=True, metavar="TABLE.KEY=VALUE", help="Override one setting.")
    @functools.wraps(function)
    def with_invocation(wiki: Path | None, config: Path | None, assignments: tuple[str, ...], **options: Any) -> Any:
        return function(Invocation(wiki, config, assignments), **options)

    return with_invocation


def format_option(*formats: str) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Adds --format, passed as `output_format`. The default is `text`."""
    choices = click.Choice(["text", *formats], case_sensitive=False)
    return click.option("--format", "output_format", type=choices, default="text", show_default=True)


def one_line(typed: str) -> str:
    """The type of an option whose text is stored."""
    return " ".join(readable(typed).split())


def _complete_page(context: click.Context, _: click.Parameter, typed: str) -> list["CompletionItem"]:
    """The slugs that start this way, or else the shell's own file names."""
    from click.shell_completion import CompletionItem

    from memex_harness.formats.discovery import open_format

    given = context.params
    try:
        slugs = list(open_format(Invocation(given.get("wiki"), given.get("config"), ()).layout).catalog.articles)
    except (HarnessError, OSError):
        slugs = []
    return [CompletionItem(slug) for slug in slugs if slug.startswith(typed)] or [CompletionItem(typed, type="file")]


pages_argument = click.argument("pages", nargs=-1, metavar="[PAGE]...", shell_complete=_complete_page)
slug_option = click.option("--slug", metavar="SLUG", help="The page that a draft will be saved as.")
