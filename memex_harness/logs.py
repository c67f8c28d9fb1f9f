"""Log lines, always on stderr: readable on a terminal, JSON anywhere else.

The first argument is a stable snake_case key, and what varies goes in the fields:
`log.warning("page_unreadable", page=slug, cause=cause)`.
"""

import contextlib
import json
import os
import sys
from collections.abc import MutableMapping
from dataclasses import dataclass
from typing import Any, Literal, get_args

LogLevel = Literal["debug", "info", "warning", "error"]
LogFormat = Literal["auto", "json", "text"]
_LEVELS = get_args(LogLevel)


@dataclass
class _Log:
    level: LogLevel = "info"
    format: LogFormat = "auto"

    def debug(self, event: str, /, **fields: Any) -> None:
        self._write("debug", event, fields)

    def info(self, event: str, /, **fields: Any) -> None:
        self._write("info", event, fields)

    def warning(self, event: str, /, **fields: Any) -> None:
        self._write("warning", event, fields)

    def error(self, event: str, /, **fields: Any) -> None:
        """With `exc_info=True`, the line carries the traceback of the exception in hand."""
        self._write("error", event, fields)

    def _write(self, level: LogLevel, event: str, fields: dict[str, Any]) -> None:
        if _LEVELS.index(level) < _LEVELS.index(self.level):
            return
        # Imported here because a command with nothing to say should not pay for it.
        import structlog

        terminal = sys.stderr.isatty()
        renderer: Any
        if self.format == "json" or (self.format == "auto" and not terminal):
            renderer = structlog.processors.JSONRenderer(json.dumps, ensure_ascii=False, default=str)
        else:
            # Values are shown as `repr`, so that a page's name cannot command the terminal.
            renderer = structlog.dev.ConsoleRenderer(
                colors=terminal and not os.environ.get("NO_COLOR"), repr_native_str=True, sort_keys=False
            )
        processors: list[structlog.typing.Processor] = [
            structlog.processors.add_log_level,
            structlog.processors.TimeStamper(fmt="iso"),
            structlog.processors.format_exc_info,
            _paths_as_text,
            renderer,
        ]
        logger = structlog.wrap_logger(structlog.WriteLogger(sys.stderr), processors=processors)
        # A full disk or a closed pipe behind stderr must not stop the work that is being logged.
        with contextlib.suppress(OSError):
            getattr(logger, level)(event, **fields)


def _paths_as_text(_logger: object, _level: str, line: MutableMapping[str, Any]) -> dict[str, Any]:
    return {key: os.fspath(value) if isinstance(value, os.PathLike) else value for key, value in line.items()}


log = _Log()


def configure_logging(level: LogLevel = "info", log_format: LogFormat = "auto") -> None:
    """Optional: `log` starts with these defaults."""
    log.level, log.format = level, log_format
