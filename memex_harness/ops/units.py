"""The units of `systemd/`, filled in with one installation's paths."""

import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from memex_harness.cache import digest
from memex_harness.errors import HarnessError
from memex_harness.layout import Layout, bundled_folder
from memex_harness.regex import regex

_DAEMON, _TICK = "memex-harness", "memex-harness-tick"
_TEMP_FOLDERS = (Path("/tmp"), Path("/var/tmp"))
_SYSTEMD_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
_PLAIN_WORD = regex(r"[\w@%+=:,./-]+")
# A user's manager refuses or ignores these.
_SYSTEM_ONLY = ("User", "ProtectProc", "ProtectControlGroups", "After")


@dataclass(frozen=True)
class Installation:
    wikis: Sequence[Layout]
    # False if the daemon is to take its wikis from the settings, so that a reload can change them.
    names_wiki: bool
    config: Path | None
    assignments: Sequence[str]
    environment: Mapping[str, str]
    metrics_file: Path | None
    # Who runs a system unit. None makes user units.
    account: str | None
    # The skill engine's program if that engine is named, and the home folder of whoever runs it.
    agent: tuple[Path, Path] | None = None

    def daemon_units(self) -> dict[str, str]:
        named = ["--wiki", str(self.wikis[0].root)] if self.names_wiki else []
        writable = [log_folder for wiki in self.wikis for log_folder in writable_folders(wiki)]
        writable += [self.metrics_file.parent] if self.metrics_file else []
        return {f"{_DAEMON}.service": self._service(_DAEMON, ["run", *named], writable)}

    def timer_units(self) -> dict[str, str]:
        """A pair for each wiki, so that none waits for another."""
        units = {}
        for wiki in self.wikis:
            name = _TICK if len(self.wikis) == 1 else f"{_TICK}-{_label(wiki.root)}"
            arguments = ["tick", "--wiki", str(wiki.root), "--format", "json"]
            units[f"{name}.service"] = self._service(_TICK, arguments, writable_folders(wiki))
            units[f"{name}.timer"] = _template(f"{_TICK}.timer")
        return units

    def _service(self, name: str, arguments: list[str], writable: list[Path]) -> str:
        # -P keeps the working folder out of the import path.
        command = [sys.executable, "-P", "-m", "memex_harness", *arguments]
        command += ["--config", str(self.config)] if self.config else []
        command += [word for assignment in self.assignments for word in ("--set", assignment)]
        search = {"PATH": f"{self.agent[0].parent}:{_SYSTEMD_PATH}"} if self.agent else {}
        variables = [
            f"Environment={_words([f'{key}={value}'])}" for key, value in {**self.environment, **search}.items()
        ]
        values: dict[str, str | None] = {
            # The colon turns off the expansion of $NAME.
            "ExecStart": "\n".join([_words([f":{command[0]}", *command[1:]]), *variables]),
            "User": self.account,
            # The hyphen lets the service start when one wiki is gone.
            "ReadWritePaths": _words(f"-{folder}" for folder in writable),
        }
        needed = [*writable, *(wiki.root for wiki in self.wikis), Path(sys.prefix), Path(__file__), self.config]
        if any(path and path.is_relative_to(temp) for path in needed for temp in _TEMP_FOLDERS):
            # A private temp folder would hide them.
            roots = _words(f"-{wiki.root}" for wiki in self.wikis)
            values["PrivateTmp"] = f"no\nReadWritePaths={_TEMP_FOLDERS[0]}\nReadOnlyPaths={roots}"
        if self.agent:
            # The wikis, the settings and the program stay read-only even if they are in that folder.
            guarded = [*(wiki.root for wiki in self.wikis), Path(sys.prefix), Path(__file__).parents[1], self.config]
            values["ProtectHome"] = (
                "no\n# The skill engine's agent keeps its login in the home folder, and rewrites it.\n"
                f"ReadWritePaths={_words([f'-{self.agent[1]}'])}\n"
                f"ReadOnlyPaths={_words(f'-{path}' for path in guarded if path)}"
            )
        if self.account is None:
            values |= dict.fromkeys(_SYSTEM_ONLY)
            values["PrivateMounts"] = "yes\n# A user's manager can sandbox only in a user namespace.\nPrivateUsers=yes"
            values["WantedBy"] = "default.target"
        return _filled(_template(f"{name}.service"), values)


def writable_folders(wiki: Layout) -> list[Path]:
    """The log folders' parent if they have one to themselves: it outlives a `git checkout` that replaces them."""
    parent = wiki.harness_dir.parent
    shared = parent == wiki.butler_dir.parent and not wiki.pages_dir.is_relative_to(parent)
    return [parent] if shared and parent.is_relative_to(wiki.root) else [wiki.butler_dir, wiki.harness_dir]


def _template(name: str) -> str:
    return (bundled_folder("systemd") / name).read_text(encoding="utf-8")


def _filled(template: str, values: Mapping[str, str | None]) -> str:
    """Replaces directives. One whose value is None is dropped with the comment above it."""

    def replace(directive: re.Match[str]) -> str:
        comment, key = directive.groups()
        if key not in values:
            return directive[0]
        return "" if values[key] is None else f"{comment}{key}={values[key]}\n"

    units_proper = template[template.index("[Unit]") :]
    return re.sub(r"^((?:#.*\n)*)(\w+)=.*\n", replace, units_proper, flags=re.MULTILINE)


def _words(words: Iterable[str]) -> str:
    """Quoted as systemd.syntax(7) asks, with no specifier left in them."""
    quoted = []
    for word in words:
        if not word.isprintable():
            raise HarnessError(f"{word!r}: a unit file cannot hold control characters")
        if re.search("://[^/]*@", word):
            raise HarnessError("a URL among the settings has a password, and anyone can read a unit; use --config")
        escaped = word.replace("%", "%%").replace("\\", "\\\\").replace('"', '\\"')
        quoted.append(escaped if _PLAIN_WORD.fullmatch(word) else f'"{escaped}"')
    return " ".join(quoted)


def _label(root: Path) -> str:
    return "-".join([*re.findall("[A-Za-z0-9]+", root.name)[:4], digest(bytes(root))[:6]])
