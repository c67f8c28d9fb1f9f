import json
import os
import shutil

import pytest

from tests.wikis import Wiki, harness


@pytest.fixture
def wiki(tmp_path):
    return Wiki.create(tmp_path / "wiki", "zh")


def failures(wiki, *options):
    done = wiki.run("doctor", "--format", "json", *options)
    failed = [check for check in json.loads(done.stdout)["checks"] if check["result"] == "fail"]
    assert done.returncode == int(bool(failed))
    assert all(check["mend"] for check in failed)
    return {check["subject"]: check["found"] for check in failed}


def test_it_shows_what_was_discovered_and_writes_nothing_in_the_wiki(wiki):
    before = sorted(wiki.root.rglob("*"))
    done = wiki.run("doctor")
    assert done.returncode == 0
    shown = " ".join(done.stdout.split())
    for found in ("layout memex", "language zh", "10 paragraphs in 2 chapters", "PN shape 000-000", "engine local"):
        assert found in shown
    assert sorted(wiki.root.rglob("*")) == before


def test_each_problem_comes_with_its_repair(wiki):
    wiki.write("渡口", "").write_bytes("渡口".encode("gbk"))
    (wiki.root / "logs/butler/queue.md").symlink_to(wiki.root / "elsewhere")
    scanner = 'scan.commands=[{name="mine", command=["no-such-scanner"]}]'
    failed = failures(wiki, "--set", 'judge.engines=["jev"]', "--set", scanner)
    assert failed.keys() == {"pages", "permissions", "engine jev", "scanner mine"}
    assert "渡口.md" in failed["pages"]


def test_a_missing_corpus_does_not_hide_the_rest(wiki):
    shutil.rmtree(wiki.path("any").parent)
    assert failures(wiki).keys() == {"corpus"}


def test_a_queue_that_one_side_cannot_write(wiki):
    queue = wiki.root / "logs/butler/queue.md"
    queue.touch(0o444)
    if os.geteuid() == 0:
        # Root writes anything, so it is the butler who is shut out.
        os.chown(queue.parent, 12345, 12345)
    assert f"cannot write {queue}" in failures(wiki)["permissions"]


def test_a_folder_that_is_no_wiki_is_one_error(tmp_path):
    done = harness("doctor", "--wiki", tmp_path)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
