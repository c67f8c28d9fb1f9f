"""Runs the hallucin-sweep skill through an agent's command line."""

import contextlib
import os
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

import orjson

from memex_harness.cache import digest
from memex_harness.errors import cause_of
from memex_harness.judge.engines.answers import agent_error, answers_in, envelope_in
from memex_harness.judge.engines.base import MAX_REPLY_BYTES, EngineError, Reply, SetupError
from memex_harness.judge.engines.secrets import safe_error_text, without_keys
from memex_harness.judge.engines.worksheet import LanguageModel, instructions
from memex_harness.judge.questions import Inquiry
from memex_harness.judge.spending import HOSTED_PRICES, Meter
from memex_harness.regex import regex
from memex_harness.settings.judge import SkillSettings
from memex_harness.settings.sources import NO_HOOKS
from memex_harness.text.encoding import readable

_SECRET_NAME = regex("KEY|TOKEN|SECRET|PASSWORD")


def agent_program(settings: SkillSettings, home: Path | None = None) -> Path:
    """As found by the user whose home that is; by default, this one."""
    name, home = settings.command[0], home or Path.home()
    # Agents install themselves there, and it is not on the PATH of systemd or cron.
    search = os.pathsep.join([*os.get_exec_path(), str(home / ".local" / "bin")])
    if not (found := shutil.which(home / name[2:] if name.startswith("~/") else name, path=search)):
        raise SetupError(f"there is no program {name}", "install it, or set judge.skill.command")
    return Path(found).absolute()


class SkillEngine(LanguageModel):
    name = "skill"
    remote = True
    deterministic = False

    def __init__(self, settings: SkillSettings) -> None:
        self._settings = settings
        self.identity = f"skill:{digest(*settings.command)[:8]}"
        self.batch_size, self.context_tokens = settings.batch_size, settings.context_tokens
        self.meter = Meter.of(settings, HOSTED_PRICES)

    def describe(self) -> str:
        return f"through {agent_program(self._settings)}"

    def ask(self, inquiries: Sequence[Inquiry]) -> list[Reply]:
        sheet = self.worksheet(inquiries)
        schema, request = orjson.dumps(sheet.schema()).decode(), sheet.request()
        arguments = (part.replace("{schema}", schema) for part in self._settings.command[1:])
        command = [str(agent_program(self._settings)), *arguments]
        # An empty folder, since a wiki's own agent settings could hand out tools.
        with tempfile.TemporaryDirectory() as folder:
            status, output, errors = self._communicate(command, f"{instructions()}\n\n{request}\n", folder)
        secrets = [value for name, value in os.environ.items() if _SECRET_NAME.search(name) and len(value) >= 8]
        envelope = envelope_in(output)
        usage = envelope["usage"] if isinstance(envelope.get("usage"), dict) else {}
        read = [count for name, count in usage.items() if name.endswith("input_tokens") and isinstance(count, int)]
        self.meter.record(len(inquiries), sum(read) or None, usage.get("output_tokens"), envelope.get("total_cost_usd"))
        if status:
            said = safe_error_text(agent_error(envelope) or errors.strip() or output, request, secrets)
            raise EngineError(f"{self._settings.command[0]} exited with status {status}: {said}")
        return sheet.read(answers_in(without_keys(output, secrets), request), self.identity)

    def _communicate(self, command: list[str], prompt: str, folder: str) -> tuple[int, str, str]:
        with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
            try:
                agent = subprocess.Popen(
                    command,
                    stdin=subprocess.PIPE,
                    stdout=output,
                    stderr=errors,
                    cwd=folder,
                    start_new_session=True,
                    # Our own hook keeps quiet, whatever the command.
                    env=os.environ | {NO_HOOKS: "1"},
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
