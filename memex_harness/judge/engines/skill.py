"""Runs the hallucin-sweep skill through an agent's command line."""

import contextlib
import os
import re
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

import orjson

from memex_harness.cache import digest
from memex_harness.errors import cause_of
from memex_harness.judge.engines.base import MAX_REPLY_BYTES, EngineError, SetupError
from memex_harness.judge.engines.secrets import safe_error_text, without_keys
from memex_harness.judge.engines.worksheet import Worksheet, agent_error, instructions
from memex_harness.judge.questions import Abstention, Answer, Inquiry
from memex_harness.settings.judge import SkillSettings
from memex_harness.text.encoding import readable

_SECRET_NAME = re.compile("KEY|TOKEN|SECRET|PASSWORD")


def agent_program(settings: SkillSettings, home: Path | None = None) -> Path:
    """As found by the user whose home that is; by default, this one."""
    name, home = settings.command[0], home or Path.home()
    # Agents install themselves there, and it is not on the PATH of systemd or cron.
    search = os.pathsep.join([*os.get_exec_path(), str(home / ".local" / "bin")])
    if not (found := shutil.which(home / name[2:] if name.startswith("~/") else name, path=search)):
        raise SetupError(f"there is no program {name}", "install it, or set judge.skill.command")
    return Path(found).absolute()


class SkillEngine:
    name = "skill"
    remote = True
    deterministic = False

    def __init__(self, settings: SkillSettings) -> None:
        self._settings = settings
        self.identity = f"skill:{digest(*settings.command)[:8]}"
        self.batch_size, self.cost_per_question = settings.batch_size, settings.cost_per_question

    def describe(self) -> str:
        return f"through {agent_program(self._settings)}"

    def answer(self, queries: Sequence[Inquiry]) -> list[Answer | Abstention]:
        answers = []
        for start in range(0, len(queries), self.batch_size):
            batch = queries[start : start + self.batch_size]
            sheet = Worksheet({f"q{number}": query for number, query in enumerate(batch, 1)})
            answers += sheet.read(self._run(sheet), self.identity)
        return answers

    def _run(self, sheet: Worksheet) -> str:
        schema = orjson.dumps(sheet.schema()).decode()
        command = [
            str(agent_program(self._settings)),
            *(part.replace("{schema}", schema) for part in self._settings.command[1:]),
        ]
        # An empty folder, since a wiki's own agent settings could hand out tools.
        with tempfile.TemporaryDirectory() as folder:
            status, output, errors = self._communicate(command, f"{instructions()}\n\n{sheet.request()}\n", folder)
        secrets = [value for name, value in os.environ.items() if _SECRET_NAME.search(name) and len(value) >= 8]
        if status:
            said = safe_error_text(agent_error(output) or errors.strip() or output, sheet.request(), secrets)
            raise EngineError(f"{self._settings.command[0]} exited with status {status}: {said}")
        return without_keys(output, secrets)

    def _communicate(self, command: list[str], prompt: str, folder: str) -> tuple[int, str, str]:
        with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
            try:
                agent = subprocess.Popen(
                    command, stdin=subprocess.PIPE, stdout=output, stderr=errors, cwd=folder, start_new_session=True
                )
            except OSError as error:
                raise SetupError(f"{command[0]}: {cause_of(error)}", "mend judge.skill.command") from None
            with agent:
                try:
                    agent.communicate(prompt.encode(), self._settings.timeout_seconds)
                except subprocess.TimeoutExpired:
                    raise EngineError(f"no reply from the agent in {self._settings.timeout_seconds:g} s") from None
                finally:
                    with contextlib.suppress(ProcessLookupError):
                        os.killpg(agent.pid, signal.SIGKILL)
            said = [readable(os.pread(file.fileno(), MAX_REPLY_BYTES, 0)) for file in (output, errors)]
        return agent.returncode, said[0], said[1]
