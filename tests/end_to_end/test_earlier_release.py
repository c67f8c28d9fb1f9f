"""Wikis in which a person dismissed issues and ruled on claims with the first release."""

import shutil
from pathlib import Path

import pytest

from tests.wikis import Wiki

SAMPLES = Path(__file__).parents[1] / "stored_formats/v1"


@pytest.mark.parametrize(("sample", "faulty"), [("ruled_memex", {"confirmed", "open"}), ("ruled_brain", {"confirmed"})])
def test_dismissals_and_verdicts_still_apply(tmp_path, sample, faulty):
    wiki = Wiki(shutil.copytree(SAMPLES / sample, tmp_path / "wiki"))
    findings = wiki.scan()
    assert {found["page"] for found in findings if found["severity"] != "info"} == faulty
    assert "UNCERTAIN" not in {found["issue_type"] for found in findings}
    ticked = wiki.run("tick")
    assert (ticked.returncode, ticked.stderr) == (0, "")
    (queue,) = wiki.root.rglob("queue.md")
    tasks = [line for line in queue.read_text("utf-8").splitlines() if line.startswith("- [ ]")]
    assert sorted(task.split(" | ")[1] for task in tasks) == sorted(faulty)
