"""A user's scanner that is a command."""

import contextlib
import os
import re
import signal
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from pydantic import BaseModel, Field, ValidationError

from memex_harness.errors import HarnessError
from memex_harness.findings import Finding, QuoteType, Severity
from memex_harness.scanners.base import Evidence
from memex_harness.settings.tables import CommandScanner
from memex_harness.text.encoding import decode, readable
from memex_harness.text.normalise import shorten

if TYPE_CHECKING:
    from memex_harness.formats.page import Page


class _PrintedFinding(BaseModel):
    issue_type: str = Field(pattern=r"^[A-Za-z][\w-]{0,63}$")
    page: str | None = None
    severity: Severity = "warning"
    line_no: int = Field(default=1, ge=0)
    content: str | None = None
    detail: str | None = None
    evidence: str | None = None
    cited_pn: str | None = None
    correct_pn: str | None = None
    replacement: str | None = None
    quote_type: QuoteType | None = None
    confidence: float = Field(default=1.0, ge=0, le=1)


@dataclass(frozen=True)
class ExternalScanner:
    """Runs a command, with no shell, for each page. The page is its standard input."""

    settings: CommandScanner

    @property
    def name(self) -> str:
        return self.settings.name

    def scan(self, page: "Page", evidence: Evidence) -> Iterator[Finding]:
        for number, line in enumerate(self._run(page, evidence).split("\n"), 1):
            if not line.strip():
                continue
            try:
                printed = _PrintedFinding.model_validate_json(line)
            except ValidationError as error:
                fault = error.errors()[0]
                raise HarnessError(f"output line {number}: {' '.join(map(str, fault['loc']))} {fault['msg']}") from None
            if printed.page in {None, page.slug}:
                defaults = {"page": page.slug, "content": "", "detail": printed.issue_type}
                yield Finding.from_record(defaults | printed.model_dump(exclude_none=True))

    def _run(self, page: "Page", evidence: Evidence) -> str:
        values = {"slug": page.slug, "path": str(page.path or "/dev/stdin"), "wiki": str(evidence.root or "")}
        if page.slug.startswith("-") and any(word.startswith("{slug}") for word in self.settings.command):
            raise HarnessError("the slug would be read as an option; use {path}")
        command = [re.sub(r"\{(slug|path|wiki)\}", lambda key: values[key[1]], word) for word in self.settings.command]
        pipe = subprocess.PIPE
        with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True) as process:
            try:
                output, errors = process.communicate(page.text.encode(), self.settings.timeout_seconds)
            except subprocess.TimeoutExpired:
                raise HarnessError(f"no answer in {self.settings.timeout_seconds:g} seconds") from None
            finally:
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
        # Linters exit 1 when they have findings; a crash also exits 1, and prints none.
        if process.returncode and not (process.returncode == 1 and output.strip()):
            raise HarnessError(f"exit {process.returncode}: {shorten(readable(errors)[-300:], 300)}")
        return decode(output)
