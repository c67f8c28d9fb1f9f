"""A wiki that is ticked in this process, and the butler's side of its shared files."""

import json
import os
import re
import time

from memex_harness.formats.discovery import find_layout
from memex_harness.settings import Settings
from memex_harness.sweep.tick import tick
from memex_harness.wiki import Wiki as OpenWiki
from tests.wikis import Wiki

TRUE = "> In the winter of 1911 the ice crushed the landing stage (AB-001-004)"
BEES = "> Honey was sold at the autumn market, and the wax went to the chandlers (AB-002-002)"
INVENTED = "> Purple giraffes recited tax law aboard a submarine every Thursday (AB-001-002)"
INVENTED_TOO = "> Seventeen astronauts juggled marmalade beneath a volcano (AB-001-005)"
MISPLACED = "> In the winter of 1911 the ice crushed the landing stage (AB-002-004)"
MALFORMED = "The villagers raised money for a stone bridge with five arches (AB-001-004, AB-001-005)."
DOUBTFUL = "Merchants gambled recklessly whenever passengers appeared upstream (AB-001-002)."
_OUR_TASK = re.compile(r"- \[(.)\] P2 (\S+) \| ([^|]+) \| (.*\[harness .*)")


class TickedWiki(Wiki):
    @property
    def queue(self):
        return self.layout.queue_file

    @property
    def ledger(self):
        return self.layout.issues_file

    @property
    def actions(self):
        return self.layout.actions_file

    @property
    def layout(self):
        return find_layout(self.root, Settings())

    def settings(self, scan=None, **sweep):
        # The coverage rule is a fixed formula, so these tests do not move with the default score.
        return Settings.model_validate({"scan": {"rule": "coverage"} | (scan or {}), "sweep": sweep})

    def tick(self, options=None, **settings):
        return tick(OpenWiki(self.layout, self.settings(**settings)), **options or {})

    def records(self):
        return [json.loads(line) for line in lines(self.ledger)]

    def issues(self, status="open"):
        """Ours, as sorted (page, type)."""
        ours = (record for record in self.records() if "harness" in record and record["status"] == status)
        return sorted((record["page"], record["issue_type"]) for record in ours)

    def tasks(self, mark=" "):
        """Ours, as (page, verb, note)."""
        found = filter(None, map(_OUR_TASK.fullmatch, lines(self.queue)))
        return [(task[3], task[2], task[4]) for task in found if task[1] == mark]

    def task_pages(self, mark=" "):
        return [page for page, _, _ in self.tasks(mark)]

    def queued(self, name):
        return [json.loads(line) for line in lines(self.layout.harness_dir / f"hallucin_{name}.jsonl")]

    def mark_tasks(self, old, new):
        self.queue.write_bytes(self.queue.read_bytes().replace(f"- [{old}] P2".encode(), f"- [{new}] P2".encode()))

    def act(self, *pages):
        append(self.actions, "".join(action(page) for page in pages).encode())

    def shared(self):
        return self.ledger.read_bytes(), self.queue.read_bytes()

    def snapshot(self):
        """Changes with any write, even of the same bytes."""
        paths = sorted(self.root.rglob("*"))
        return [
            (path, path.stat().st_mtime_ns, path.stat().st_ino, path.is_file() and path.read_bytes()) for path in paths
        ]


def action(page):
    return (
        json.dumps({"round": 1, "action": "NEW1-create-page", "page": page, "result": "accept"}, ensure_ascii=False)
        + "\n"
    )


def lines(path):
    return path.read_text(encoding="utf-8-sig").splitlines() if path.exists() else []


def append(path, data):
    with path.open("ab") as file:
        file.write(data)


def make_old(path):
    os.utime(path, (time.time() - 3600,) * 2)
