import json

from tests.tiny_model import write_tiny_model
from tests.wikis import ENGLISH, Wiki, harness


def labelled_wiki(root):
    wiki, pns, rows = Wiki.create(root, "en"), list(ENGLISH), ["page\tfirst_line\tlast_line\tpn\tlabel"]
    for at, pn in enumerate(pns):
        for back in range(4):
            wiki.write(f"p{at}-{back}", f"{ENGLISH[pns[at - back]].split('.')[0]} ({pn})")
            rows.append(f"p{at}-{back}\t4\t4\t{pn}\t{'unsupported' if back else 'supported'}")
    (root / "labels.tsv").write_text("\n".join(rows), encoding="utf-8")
    return "--labels", root, root / "labels.tsv"


def test_a_calibration_for_another_model_lets_it_confirm(tmp_path):
    write_tiny_model(tmp_path / "model")
    model = "--set", f"judge.local.model_en={tmp_path / 'model'}"
    sets = [*labelled_wiki(tmp_path / "a"), *labelled_wiki(tmp_path / "b")]

    done = harness("fit", "--judge", *sets, *model, "-o", tmp_path / "calibration.json", "--format", "json")

    assert [(counts["good"], counts["bad"]) for counts in json.loads(done.stdout).values()] == [(10, 30)] * 2
    # With these bands the scan doubts every claim.
    doubting = "--set", "scan.support_certain_below=0", "--set", "scan.suggest_from=1", "--deep", *model
    calibrated = "--set", f"judge.calibration_file={tmp_path / 'calibration.json'}"
    wiki = Wiki(tmp_path / "a")
    before, after = (
        {found["issue_type"] for found in wiki.scan("p0-3", *doubting, *more)} for more in ((), calibrated)
    )
    assert before == {"UNCERTAIN"}
    assert after and "UNCERTAIN" not in after


def test_one_wiki_is_refused(tmp_path):
    done = harness("fit", "--judge", *labelled_wiki(tmp_path))
    assert done.returncode == 2 and "two wikis" in done.stderr
