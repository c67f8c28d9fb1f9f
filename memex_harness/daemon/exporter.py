"""The daemon's metrics: on a loopback port, in a text file, or nowhere."""

import threading
from collections.abc import Collection, Mapping
from pathlib import Path
from wsgiref.simple_server import WSGIServer

from prometheus_client import CollectorRegistry, Counter, start_http_server, write_to_textfile

from memex_harness.errors import HarnessError, cause_of
from memex_harness.logs import log
from memex_harness.ops.gauges import PREFIX, Gauges
from memex_harness.ops.status import WikiStatus
from memex_harness.settings.tables import DaemonSettings


class Exporter:
    def __init__(self) -> None:
        self._registry = CollectorRegistry()
        self._statuses: dict[Path, WikiStatus | None] = {}
        self._registry.register(Gauges(self._statuses))
        self._work = Counter(f"{PREFIX}_work", "What ticks and reviews did", ["wiki", "kind"], registry=self._registry)
        self._jobs = Counter(f"{PREFIX}_jobs", "Jobs that ended", ["wiki", "job", "result"], registry=self._registry)
        self._roots: Collection[Path] = ()
        self._server: WSGIServer | None = None
        self._file: Path | None = None
        self._file_failed = False
        self._changing = threading.Lock()

    def configure(self, settings: DaemonSettings, roots: Collection[Path]) -> None:
        """Raises `HarnessError`, having changed nothing, if the port or the file cannot be used."""
        if settings.metrics_file and not settings.metrics_file.parent.is_dir():
            raise HarnessError(f"{settings.metrics_file.parent}: no such folder (daemon.metrics_file)")
        if settings.metrics_port != (self._server.server_port if self._server else None):
            old, self._server = self._server, self._listen(settings.metrics_port) if settings.metrics_port else None
            if old:
                old.shutdown()
                old.server_close()
        with self._changing:
            self._file, self._roots = settings.metrics_file, roots
            for root in self._statuses.keys() - roots:
                del self._statuses[root]

    def job_done(self, root: Path, job: str, counts: Mapping[str, int], status: WikiStatus | None = None) -> None:
        for kind, count in counts.items():
            self._work.labels(root, kind).inc(count)
        self._ended(root, job, "ok", status)

    def job_failed(self, root: Path, job: str) -> None:
        self._ended(root, job, "failed", None)

    def _listen(self, port: int) -> WSGIServer:
        try:
            return start_http_server(port, "127.0.0.1", self._registry)[0]
        except OSError as error:
            raise HarnessError(f"127.0.0.1:{port}: {cause_of(error)} (daemon.metrics_port)") from None

    def _ended(self, root: Path, job: str, result: str, status: WikiStatus | None) -> None:
        self._jobs.labels(root, job, result).inc()
        with self._changing:
            if job == "tick" and root in self._roots:
                self._statuses[root] = status
            if self._file:
                self._write(self._file)

    def _write(self, path: Path) -> None:
        try:
            write_to_textfile(str(path), self._registry)
            self._file_failed = False
        except OSError as error:
            if not self._file_failed:
                log.error("metrics_not_written", file=path, cause=cause_of(error))
            self._file_failed = True
