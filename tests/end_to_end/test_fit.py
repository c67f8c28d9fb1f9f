import json

from tests.wikis import CHINESE, ENGLISH, Wiki, harness


def labelled_wiki(root, language):
    """Each paragraph is cited once for its own words, and once for those of the paragraph three before it."""
    wiki, source = Wiki.create(root, language), CHINESE if language == "zh" else ENGLISH
    rows, pns = ["page\tfirst_line\tlast_line\tpn\tlabel\tright_pn"], list(source)
    for at, pn in enumerate(pns):
        for slug, meant, label in ((f"good{at}", pn, "supported"), (f"bad{at}", pns[at - 3], "unsupported")):
            wiki.write(slug, f"{source[meant].rstrip('.。')} ({pn})")
            rows.append(f"{slug}\t4\t4\t{pn}\t{label}\t{meant if meant != pn else ''}")
    (root / "labels.tsv").write_text("\n".join(rows), encoding="utf-8")
    return "--labels", root, root / "labels.tsv"


def test_each_wiki_is_tested_with_the_others_weights_and_the_result_can_be_used(tmp_path):
    sets = [word for language in ("en", "zh") for word in labelled_wiki(tmp_path / language, language)]
    done = harness("fit", *sets, "-o", tmp_path / "weights.json", "--format", "json")
    figures = json.loads(done.stdout)
    assert [(counts["good"], counts["bad"], counts["auc"]) for counts in figures.values()] == [(10, 10, 1.0)] * 2
    wiki = Wiki(tmp_path / "en")
    usual, refitted = wiki.scan("bad0"), wiki.scan("bad0", "--set", f"scan.weights_file={tmp_path / 'weights.json'}")
    assert usual[0]["support"] != refitted[0]["support"]


def test_labels_of_another_wiki_are_refused(tmp_path):
    _, _, labels = labelled_wiki(tmp_path / "en", "en")
    done = harness("fit", "--labels", Wiki.create(tmp_path / "zh", "zh").root, labels)
    assert done.returncode == 2 and "none of its citations" in done.stderr
