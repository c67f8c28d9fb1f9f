"""Times every command and the daemon on generated wikis, with peak memory: python -m benchmarks.speed (Linux only).

Times include the start of the process, and memory is summed over its workers. Scale 1 is 60,000 paragraphs and 2,000
pages.
"""

import json
import os
import re
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import click

from benchmarks.usage import PeakMemory

_HARNESS = [sys.executable, "-m", "memex_harness"]
_REPOSITORY = Path(__file__).parents[1]
# The catalog reads a file again for as long as it is this fresh.
_SECONDS_TO_SETTLE = 2.2
# Anything slower is run once.
_SECONDS_WORTH_REPEATING = 5
_CLAIM = {"claim": "The ferry stopped in 1911.", "passage": "In the winter of 1911 the ferry stopped for good."}
_INPUTS = {
    "page.md": "# Ferry\n\nIt has stopped.\n\n<!-- timeline -->\n\n- **2031-01-05** | Register — The ferry stopped\n",
    "no-requests": "",
    "state.json": json.dumps(_CLAIM),
    "questions.json": json.dumps({"backed": {"type": "noul", "instructions": "Does the passage back the claim?"}}),
    "labelled.jsonl": "".join(
        json.dumps(_CLAIM | {"claim": f"The ferry {deed} in 1911.", "label": label}) + "\n"
        for deed, label in (("stopped", "supported"), ("was painted", "unsupported"))
    ),
}


class Bench:
    """One generated wiki, with a cache and settings of its own."""

    def __init__(self, folder: Path, scale: float, language: str) -> None:
        self.folder, self.wiki = folder, folder / "wiki"
        # In a process of its own, because a child's peak memory starts from its parent's.
        generate = ["-m", "benchmarks.generated_wiki", str(self.wiki), f"--scale={scale}", f"--language={language}"]
        subprocess.run([sys.executable, *generate], cwd=_REPOSITORY, check=True)
        self.page = min(self.wiki.glob("docs/wiki/pages/00/*-0.md"))
        self.chapter = self.page.with_name("ch-B1-001.md")
        for name, text in _INPUTS.items():
            (folder / name).write_text(text, encoding="utf-8")
        homes = {f"XDG_{kind.upper()}_HOME": str(folder / kind) for kind in ("cache", "config", "state")}
        self._environment = {k: v for k, v in os.environ.items() if not k.startswith("MEMEX_HARNESS_")} | homes
        time.sleep(_SECONDS_TO_SETTLE)

    def run(self, arguments: str, reads: str = "") -> tuple[float, float]:
        """Seconds, and peak megabytes."""
        given = self.folder / reads if reads else self.page
        with (self.folder / "out").open("wb") as output, tempfile.TemporaryFile() as errors, given.open() as draft:
            command, start = [*_HARNESS, *shlex.split(arguments)], time.perf_counter()
            streams = {"stdin": draft, "stdout": output, "stderr": errors}
            process = subprocess.Popen(command, cwd=self.wiki, env=self._environment, **streams)
            with process, PeakMemory(process.pid) as peak:
                _, status, usage = os.wait4(process.pid, 0)
                seconds, process.returncode = time.perf_counter() - start, os.waitstatus_to_exitcode(status)
            errors.seek(0)
            if process.returncode not in (0, 1):
                raise click.ClickException(f"harness {arguments}: {errors.read().decode()[-2000:]}")
        # The kernel's figure is of one process, but it misses no peak between two looks.
        return seconds, max(peak.megabytes, usage.ru_maxrss / 1024)

    def forget_cache(self) -> None:
        shutil.rmtree(self.folder / "cache/memex-harness/wikis", ignore_errors=True)

    def forget_ticks(self) -> None:
        shutil.rmtree(self.wiki / "logs/harness", ignore_errors=True)
        for name in ("queue.md", "citation_issues.jsonl"):
            (self.wiki / "logs/butler" / name).unlink(missing_ok=True)
        self.forget_cache()

    def edit(self, path: Path) -> None:
        with path.open("a", encoding="utf-8") as file:
            file.write(f"\nRevised {time.time_ns()}.\n")

    def edit_as_an_agent(self) -> None:
        event = {"session_id": "bench", "cwd": str(self.wiki), "tool_name": "Edit"}
        for name in ("UserPromptSubmit", "PostToolUse"):
            told = event | {"hook_event_name": name, "tool_input": {"file_path": str(self.page)}}
            (self.folder / "event.json").write_text(json.dumps(told), encoding="utf-8")
            if name == "UserPromptSubmit":
                self.run("hook", "event.json")
                self.edit(self.page)

    def label_a_page(self) -> None:
        cited = re.findall(r"[(（](B\d+-\d+-\d+)[)）]", self.page.read_text(encoding="utf-8"))
        rows = [f"{self.page.stem}\t1\t9999\t{pn}\tsupported" for pn in cited]
        (self.folder / "labels.tsv").write_text("\n".join(["page\tfirst_line\tlast_line\tpn\tlabel", *rows]), "utf-8")

    def fields(self, arguments: str) -> dict[str, str]:
        opening = self.chapter.read_text(encoding="utf-8").partition("[B1-001-001] ")[2][:40]
        fields = {"slug": self.page.stem, "query": opening}
        if "{issue}" in arguments:
            self.run("issues --format jsonl")
            fields["issue"] = json.loads((self.folder / "out").read_bytes().splitlines()[0])["id"]
        return {name: shlex.quote(value) for name, value in fields.items()}


@dataclass(frozen=True)
class Case:
    name: str
    arguments: str
    before: Callable[[Bench], object] = lambda bench: None
    # It downloads and runs a model, so it is timed only if --only names it.
    needs_model: bool = False
    # The input that it gets on standard input, in place of a page.
    reads: str = ""


CASES = [
    Case("help", "--help"),
    Case("scan-cold", "scan --format jsonl", Bench.forget_cache),
    Case("tick-first", "tick", Bench.forget_ticks),
    Case("scan-repeat", "scan --format jsonl"),
    Case("scan-text", "scan"),
    Case("scan-sarif", "scan --format sarif"),
    Case("scan-page", "scan {slug}"),
    Case("scan-draft", "scan - --slug {slug}"),
    Case("trace", "trace --format jsonl"),
    Case("trace-page", "trace {slug}"),
    Case("hook", "hook", Bench.edit_as_an_agent, reads="event.json"),
    Case("mcp-start", "mcp", reads="no-requests"),
    Case("setup", "setup claude --dry-run"),
    Case("tick-idle", "tick"),
    Case("search", "search {query}"),
    Case("issues", "issues"),
    Case("status", "status"),
    Case("doctor", "doctor"),
    Case("fix", "fix"),
    Case("fix-likely", "fix --likely"),
    Case("report", "report --output ../report.html"),
    Case("dispute", "dispute {issue} --reason 'The source says so.'"),
    Case("mark", "mark --real {issue}"),
    Case("dismiss", "dismiss {issue}"),
    Case("deep-dry-run", "deep --dry-run"),
    Case("review", "review --show unasked"),
    Case("journal", "journal"),
    Case("skill", "skill claims"),
    Case("sample", "sample"),
    Case("service", "service"),
    Case("completion", "completion bash"),
    Case("brain", "brain show ../page.md"),
    Case("demo", "demo"),
    Case("judge", "judge ../state.json ../questions.json", needs_model=True),
    Case("fit", "fit --labels . ../labels.tsv", Bench.label_a_page),
    Case("eval", "eval ../labelled.jsonl", needs_model=True),
    Case("deep", "deep", lambda bench: (bench.forget_ticks(), bench.run("tick")), needs_model=True),
    Case("tick-page-edited", "tick", lambda bench: bench.edit(bench.page)),
    Case("tick-chapter-edited", "tick", lambda bench: bench.edit(bench.chapter)),
]


def measure(bench: Bench, case: Case, runs: int) -> tuple[float, float]:
    """The median time and the highest peak."""
    results: list[tuple[float, float]] = []
    while len(results) < runs and not (results and results[0][0] > _SECONDS_WORTH_REPEATING):
        case.before(bench)
        results.append(bench.run(case.arguments.format(**bench.fields(case.arguments)), case.reads))
    return statistics.median(seconds for seconds, _ in results), max(peak for _, peak in results)


@click.command(help=__doc__)
@click.option("--scale", "scales", type=float, multiple=True, default=(0.03, 1, 10), show_default=True)
@click.option("--language", "languages", type=click.Choice(["en", "zh"]), multiple=True, default=("en", "zh"))
@click.option(
    "--only",
    type=click.Choice([*(case.name for case in CASES), "daemon"]),
    multiple=True,
    help="judge, eval and deep download a model, and run only when they are named.",
)
@click.option("--runs", type=click.IntRange(min=1), default=3, show_default=True, help="For quick commands.")
def main(scales: tuple[float, ...], languages: tuple[str, ...], only: tuple[str, ...], runs: int) -> None:
    cases = [case for case in CASES if case.name in only or not (only or case.needs_model)]
    for language in languages:
        previous: dict[str, tuple[float, float]] = {}
        for scale in sorted(scales):
            print(f"\n{language}, scale {scale:g}: ", end="", flush=True)
            with tempfile.TemporaryDirectory(prefix="harness-bench-") as folder:
                bench = Bench(Path(folder), scale, language)
                if cases and "tick-first" not in {case.name for case in cases}:
                    bench.run("tick")
                for case in cases:
                    seconds, peak = measure(bench, case, runs)
                    was_scale, was_seconds = previous.get(case.name, (0, 0))
                    growth = (
                        f"  {seconds / was_seconds:5.1f}× for {scale / was_scale:.3g}× the input" if was_scale else ""
                    )
                    print(f"  {case.name:<20}{seconds:8.2f} s {peak:6.0f} MB{growth}", flush=True)
                    previous[case.name] = scale, seconds
                if "daemon" in only or not only:
                    bench.forget_ticks()
                    daemon = ["-m", "benchmarks.daemon", str(bench.wiki), "--ticks=40"]
                    subprocess.run([sys.executable, *daemon], cwd=_REPOSITORY, check=True)


if __name__ == "__main__":
    main()
