"""Reads the hook events of Claude Code, Codex and Gemini CLI."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from memex_harness.errors import HarnessError, cause_of
from memex_harness.regex import regex

Moment = Literal["start", "edit", "stop"]
_MOMENTS: dict[str, Moment] = {
    "SessionStart": "start",
    "UserPromptSubmit": "start",
    "BeforeAgent": "start",
    "PostToolUse": "edit",
    "AfterTool": "edit",
    "Stop": "stop",
    "AfterAgent": "stop",
}
_WRITING_TOOLS = {"Write", "Edit", "MultiEdit", "write_file", "replace"}
_PATCHED_FILE = regex(r"^\*\*\* (Add|Update|Delete) File: (.+)\n(?:\*\*\* Move to: (.+)\n)?", re.MULTILINE)


@dataclass(frozen=True)
class FileEdit:
    path: Path
    # The whole text before the edit, if the agent gives it.
    original: str | None = None
    # Or else the pieces that it replaced: each old one, and the new one.
    replacements: list[tuple[str, str]] = field(default_factory=list)

    def text_before(self, text: str) -> str | None:
        """Given the text afterwards. None if the event does not tell."""
        if self.original is not None or not self.replacements:
            return self.original and self.original.encode(errors="replace").decode()
        for old, new in reversed(self.replacements):
            if not new or text.count(new) != 1:
                return None
            text = text.replace(new, old)
        return text.encode(errors="replace").decode()


@dataclass(frozen=True)
class HookEvent:
    # The agent's name for it, which the reply repeats.
    name: str
    # None for an event that is none of ours.
    moment: Moment | None
    session: str
    folder: Path
    # Of Markdown files only.
    edits: list[FileEdit]
    # The agent would have stopped already, had a hook not held it.
    was_held: bool


def read_event(data: bytes) -> HookEvent:
    try:
        # Not orjson, which refuses the half of a surrogate pair that an agent leaves where it cuts a text short.
        event = json.loads(data)
        name, folder = event["hook_event_name"], Path(event.get("cwd") or ".").absolute()
        edits = [edit for edit in _edits(event, folder) if edit.path.suffix.lower() in {".md", ".mdx", ".markdown"}]
        session = ascii(event.get("session_id"))
        return HookEvent(name, _MOMENTS.get(name), session, folder, edits, bool(event.get("stop_hook_active")))
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise HarnessError(f"standard input: not a hook's event ({cause_of(error)})") from None


def _edits(event: dict[str, Any], folder: Path) -> Iterator[FileEdit]:
    given, response = event.get("tool_input") or {}, event.get("tool_response")
    if event.get("tool_name") == "apply_patch":
        yield from _patched(given["command"], folder)
    elif event.get("tool_name") in _WRITING_TOOLS:
        pieces = [each for each in given.get("edits", [given]) if "new_string" in each]
        replacements = [(each["old_string"], each["new_string"]) for each in pieces]
        yield FileEdit(folder / given["file_path"], _original(response), replacements)


def _original(response: Any) -> str | None:
    if not isinstance(response, dict):
        return None
    # Gemini CLI's, and then Claude Code's.
    if isinstance(shown := response.get("returnDisplay"), dict):
        original = shown.get("originalContent")
    else:
        original = "" if response.get("type") == "create" else response.get("originalFile")
    return original if isinstance(original, str) else None


def _patched(patch: str, folder: Path) -> Iterator[FileEdit]:
    """Codex's patches name no line numbers: `@@` starts each hunk, and a line is kept, removed or added."""
    _, *parts = _PATCHED_FILE.split(patch)
    for action, name, moved_to, body in zip(parts[::4], parts[1::4], parts[2::4], parts[3::4], strict=True):
        hunks = [hunk.split("\n") for hunk in re.split(r"(?m)^@@.*\n", body.partition("\n*** End")[0]) if hunk.strip()]
        replacements = [(_side(lines, "+"), _side(lines, "-")) for lines in hunks] if action == "Update" else []
        if action != "Delete":
            yield FileEdit(folder / (moved_to or name).strip(), None, replacements)


def _side(lines: list[str], left_out: str) -> str:
    return "\n".join(line[1:] for line in lines if not line.startswith(left_out)).strip("\n")
