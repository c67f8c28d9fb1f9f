import json
import os

import pytest

from tests.wikis import Wiki, harness

FAULTS = ["FABRICATED_QUOTE", "FORMAT_ERROR", "NEAR_MATCH", "NOT_IN_CORPUS", "WRONG_NUMBER", "WRONG_PN", "WRONG_PN"]


def test_it_leaves_nothing_behind_and_reads_no_settings(tmp_path, private_home):
    environment = os.environ | {"TMPDIR": str(tmp_path), "HOME": str(tmp_path), "MEMEX_HARNESS_NO_SUCH": "1"}
    done = harness("demo", cwd=tmp_path, env=environment)
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.count(f"{len(FAULTS)} issues fixed, 0 open") == 2
    assert [*tmp_path.iterdir(), *private_home.iterdir()] == []


@pytest.mark.parametrize("language", ["zh", "en"])
def test_kept_copies_have_the_faults_or_their_repairs(tmp_path, language):
    harness("demo", "--language", language, "--keep", tmp_path / "before", "--no-repair")
    harness("demo", "--language", language, "--keep", tmp_path / "after")
    before, after = (Wiki(tmp_path / name / language) for name in ("before", "after"))
    assert sorted(finding["issue_type"] for finding in before.scan()) == FAULTS
    assert after.scan() == []
    ledger = (after.root / "logs/butler/citation_issues.jsonl").read_bytes().splitlines()
    assert [json.loads(line)["status"] for line in ledger] == ["fixed"] * len(FAULTS)


def test_it_never_writes_over_a_folder(tmp_path):
    (tmp_path / "en").mkdir()
    done = harness("demo", "--keep", tmp_path)
    assert done.returncode == 2
    assert list(tmp_path.rglob("*")) == [tmp_path / "en"]


def test_the_llm_wiki_has_wrong_lines_a_wrong_number_and_an_invention(tmp_path):
    done = harness("demo", "--only", "llm-wiki", "--keep", tmp_path)
    assert "4 issues fixed, 0 open" in done.stdout
    assert "sources/mast-inspection.pdf#page=2" in done.stdout
    assert (
        "\nThe battery held 71 percent of its rated capacity in the discharge test.\n"
        in (tmp_path / "llm-wiki/wiki/power.md").read_text()
    )
    assert all(kind in done.stdout for kind in ("WRONG_PN", "WRONG_NUMBER", "NOT_IN_CORPUS"))
    assert "^[station-manual.md:25-25]" in (tmp_path / "llm-wiki/wiki/outages.md").read_text()
