"""Adds our hooks, server and skills to a project's settings for an agent, and takes them out again."""

import contextlib
import json
import re
import shlex
from collections import Counter
from collections.abc import Callable, MutableMapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import tomlkit

from memex_harness.errors import HarnessError, cause_of
from memex_harness.formats.file_facts import real_path
from memex_harness.layout import bundled_folder
from memex_harness.regex import regex
from memex_harness.store.files import read_file, replace_file

SERVER_NAME = "memex-harness"
# The first check of a large wiki builds its index.
_HOOK_SECONDS = 120
_OUR_HOOK = regex(r"(?:^|[/\s'\"])(?:memex[-_])?harness['\"]? hook(?:\s|$)")
AgentSettings = MutableMapping[str, Any]


@dataclass(frozen=True)
class Agent:
    hooks_file: str
    # Its names for the start of a turn, the end of a tool's run, and the end of a turn.
    events: tuple[str, str, str]
    writing_tools: str
    servers_file: str
    skills_folder: str
    # What the user must still do.
    last_step: str
    timeout_units_a_second: int = 1
    servers_key: str = "mcpServers"
    server_options: dict[str, object] = field(default_factory=dict)


_CLAUDE_EVENTS = ("UserPromptSubmit", "PostToolUse", "Stop")
AGENTS = {
    "claude": Agent(
        ".claude/settings.local.json",
        _CLAUDE_EVENTS,
        "Edit|Write",
        ".mcp.json",
        ".claude/skills",
        "Start Claude Code in {folder}, and approve the server when it asks.",
    ),
    "codex": Agent(
        ".codex/hooks.json",
        _CLAUDE_EVENTS,
        "Edit|Write",
        ".codex/config.toml",
        ".agents/skills",
        "Start Codex in {folder}, trust the project, and then trust the three hooks in /hooks.",
        servers_key="mcp_servers",
        # Codex hands a server only the variables that are listed.
        server_options={"env_vars": ["XDG_CACHE_HOME", "XDG_CONFIG_HOME"]},
    ),
    "gemini": Agent(
        ".gemini/settings.json",
        ("BeforeAgent", "AfterTool", "AfterAgent"),
        "write_file|replace",
        ".gemini/settings.json",
        ".gemini/skills",
        "Start Gemini CLI in {folder}, and trust the folder.",
        timeout_units_a_second=1000,
    ),
}


@dataclass(frozen=True)
class FileChange:
    # From the project's folder.
    name: str
    # Empty where there is no file.
    old: str
    new: str
    is_skill: bool = False


class Setup:
    def __init__(self, agent: Agent, project: Path, program: Sequence[str], options: Sequence[str]) -> None:
        """The agent will run `program`, then the name of a command, then `options`."""
        self._agent, self._project, self._program, self._options = agent, project, program, options
        # Skills that differ from this release's, and so may hold the user's own words.
        self.kept: list[str] = []

    def plan(self, remove: bool, force: bool) -> list[FileChange]:
        """It raises, before anything is written, if a file cannot be merged with."""
        agent, changes = self._agent, []
        for name in dict.fromkeys((agent.hooks_file, agent.servers_file)):
            old = self._read(name)
            try:
                new = (_edited_toml if name.endswith(".toml") else _edited_json)(old, partial(self._edit, name, remove))
            except (ValueError, TypeError, AttributeError, HarnessError) as error:
                raise HarnessError(f"{self._project / name}: {cause_of(error)}; nothing was changed") from None
            changes.append(FileChange(name, old, new))
        for skill in sorted(bundled_folder("skills").glob("*/SKILL.md")):
            name, ours = f"{agent.skills_folder}/{skill.parent.name}/SKILL.md", skill.read_text("utf-8")
            old = self._read(name)
            if force or old.replace("\r\n", "\n") in ("", ours):
                changes.append(FileChange(name, old, "" if remove else ours, is_skill=True))
            else:
                self.kept.append(name)
        return [change for change in changes if change.old != change.new]

    def make(self, change: FileChange) -> None:
        path = self._project / change.name
        if change.new or path.is_symlink():
            replace_file(real_path(path), (change.new or "{}\n" * change.name.endswith(".json")).encode())
            return
        path.unlink()
        with contextlib.suppress(OSError):
            for folder in Path(change.name).parents[:-1]:
                (self._project / folder).rmdir()

    def _read(self, name: str) -> str:
        path = real_path(self._project / name)
        if not path.is_relative_to(self._project):
            raise HarnessError(f"{self._project / name}: a link leads out of the project; nothing was changed")
        try:
            return read_file(path).decode()
        except UnicodeDecodeError as error:
            raise HarnessError(f"{path}: {cause_of(error)}") from None

    def _edit(self, name: str, remove: bool, settings: AgentSettings) -> None:
        if name == self._agent.hooks_file:
            self._edit_hooks(settings, remove)
        if name == self._agent.servers_file:
            self._edit_server(settings, remove)

    def _edit_hooks(self, settings: AgentSettings, remove: bool) -> None:
        agent, hooks = self._agent, settings.setdefault("hooks", {})
        command = shlex.join([*self._program, "hook", *self._options])
        for event, matcher in zip(agent.events, ["", agent.writing_tools, ""], strict=True):
            groups = hooks.setdefault(event, [])
            ours = [(group, hook) for group in groups for hook in group.get("hooks", []) if _is_ours(hook)]
            if not remove and ours:
                # Whatever else the user has set on it stays.
                ours.pop(0)[1]["command"] = command
            elif not remove:
                hook = {"type": "command", "command": command, "timeout": _HOOK_SECONDS * agent.timeout_units_a_second}
                groups.append(({"matcher": matcher} if matcher else {}) | {"hooks": [hook]})
            for group, hook in ours:
                group["hooks"].remove(hook)
                if not group["hooks"]:
                    groups.remove(group)
            if not groups:
                del hooks[event]
        if not hooks:
            del settings["hooks"]

    def _edit_server(self, settings: AgentSettings, remove: bool) -> None:
        key = self._agent.servers_key
        if remove:
            if settings.get(key, {}).pop(SERVER_NAME, None) is not None and not settings[key]:
                del settings[key]
            return
        wanted: dict[str, object] = {"command": self._program[0], "args": [*self._program[1:], "mcp", *self._options]}
        if key not in settings:
            settings[key] = {SERVER_NAME: wanted | self._agent.server_options}
        elif SERVER_NAME not in settings[key]:
            settings[key][SERVER_NAME] = wanted | self._agent.server_options
        else:
            server = settings[key][SERVER_NAME]
            server.update({name: value for name, value in wanted.items() if server.get(name) != value})


def _is_ours(hook: AgentSettings) -> bool:
    return bool(_OUR_HOOK.search(str(hook.get("command"))))


def _edited_json(text: str, edit: Callable[[AgentSettings], None]) -> str:
    """With the file's own indent and line ends. Empty once nothing is left in it."""
    bare = text.removeprefix("\ufeff").strip() or "{}"
    try:
        settings = json.loads(bare, object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        raise HarnessError(
            f"line {error.lineno} is not plain JSON ({error.msg}); mend it, and take out any comment"
        ) from None
    edit(settings)
    if settings == json.loads(bare):
        return text
    indent = re.search(r"^[ \t]+", bare, re.MULTILINE)
    written = json.dumps(settings, indent=indent[0] if indent else 2, ensure_ascii=False) + "\n" if settings else ""
    return written.replace("\n", "\r\n") if "\r\n" in text else written


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(table := dict(pairs)) < len(pairs):
        raise HarnessError(f"it has the key {Counter(key for key, _ in pairs).most_common(1)[0][0]} twice")
    return table


def _edited_toml(text: str, edit: Callable[[AgentSettings], None]) -> str:
    """With its comments and layout."""
    settings = tomlkit.parse(text.removeprefix("\ufeff"))
    before = settings.unwrap()
    edit(settings)
    if settings.unwrap() == before:
        return text
    return re.sub(r"(\r?\n)\s*\Z", r"\1", tomlkit.dumps(settings).lstrip())
