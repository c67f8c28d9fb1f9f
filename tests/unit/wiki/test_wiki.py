import re
import subprocess
import sys
from pathlib import Path

import pytest

import memex_harness
from tests.wikis import Wiki

MISPLACED = "> The villagers afterwards raised money for a stone bridge with five arches. (AB-002-002)"


def test_every_public_name_exists_and_none_is_loaded_until_used():
    assert all(getattr(memex_harness, name).__name__ == name for name in memex_harness.__all__)
    assert not hasattr(memex_harness, "Auditor")
    loaded = "import sys, memex_harness; print(*(name for name in sys.modules if name.startswith('memex_harness')))"
    assert subprocess.check_output([sys.executable, "-c", loaded], text=True).split() == ["memex_harness"]


def test_a_draft_gives_the_findings_of_the_saved_page(tmp_path):
    text = Wiki.create(tmp_path).write("bridge", MISPLACED).read_text()
    wiki = memex_harness.open_wiki(str(tmp_path))
    (saved,) = wiki.scan("bridge")
    assert [finding.correct_pn for finding in saved.findings] == ["AB-001-005"]
    assert wiki.scan_text("bridge", "\ufeff" + text.replace("\n", "\r\n")).findings == saved.findings
    assert next(wiki.scan(["absent"])).problems


def test_a_folder_that_is_no_wiki_is_refused(tmp_path):
    with pytest.raises(memex_harness.HarnessError, match="not a wiki"):
        memex_harness.open_wiki(tmp_path)


def test_the_documented_example_runs(tmp_path, monkeypatch, capsys):
    Wiki.create(tmp_path / "my-wiki").write("bridge", f"{MISPLACED}\n\nIt is obviously the finest.")
    manual = (Path(__file__).parents[3] / "docs/python.md").read_text(encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    exec("\n".join(re.findall(r"```python\n(.*?)```", manual, re.DOTALL)), {})
    printed = capsys.readouterr().out
    assert "bridge 4 WRONG_PN" in printed
    assert "bridge 4 WRONG_PN" in printed


def test_an_open_wiki_sees_new_pages_edited_sources_and_dismissals(tmp_path):
    files = Wiki.create(tmp_path)
    wiki = memex_harness.open_wiki(tmp_path)
    assert not list(wiki.scan())

    files.write("bridge", MISPLACED)
    assert [finding.correct_pn for finding in next(wiki.scan()).findings] == ["AB-001-005"]

    chapter = files.path("chAB-001")
    chapter.write_text(chapter.read_text().replace("AB-001-005", "AB-001-006"))
    (finding,) = next(wiki.scan()).findings
    assert finding.correct_pn == "AB-001-006"

    assert files.run("dismiss", finding.id).returncode == 0
    assert not next(wiki.scan()).findings
