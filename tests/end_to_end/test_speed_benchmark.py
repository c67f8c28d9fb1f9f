import click
import pytest

from benchmarks.generated_wiki import WikiWriter
from benchmarks.speed import CASES
from memex_harness import open_wiki
from memex_harness.cli import harness


@pytest.mark.parametrize("language", ["en", "zh"])
def test_a_generated_wiki_is_read_as_it_was_written(tmp_path, language):
    writer = WikiWriter(tmp_path, language)
    writer.write(0.03)
    wiki = open_wiki(tmp_path)
    results = list(wiki.scan())
    kinds = [finding.issue_type for result in results for finding in result.findings if finding.rank]

    assert len(wiki.auditor.corpus) == 1800
    assert sum(result.citations for result in results) == writer.faults.total()
    assert kinds.count("FORMAT_ERROR") == writer.faults["merged"] > 0
    assert len(kinds) < writer.faults.total() / 5


def test_every_command_is_timed():
    timed = {case.arguments.split()[0] for case in CASES}
    # benchmarks/daemon.py times `run`.
    assert set(harness.list_commands(click.Context(harness))) - timed == {"run"}
