"""Nothing outside the wiki is written or changed in mode, and git sees only what is to be shared."""

import json
import os
import shutil
import subprocess

import pytest

from tests.brains import Brain, page
from tests.llm_wikis import BISQUE, INVENTED, LlmWiki


@pytest.fixture
def wiki(tmp_path):
    wiki = LlmWiki.compiled(tmp_path / "wiki")
    wiki.write("wiki/songs.md", f"{BISQUE} ^[kiln.md:6]\n\n> {INVENTED} ^[dyes.md:3]\n")
    return wiki


def state_of(folder):
    paths = [folder, *sorted(folder.rglob("*"))]
    return [(path, path.stat().st_mode, path.is_file() and path.read_bytes()) for path in paths]


def git(root, *arguments):
    names = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid", "-c", "core.quotePath=false"]
    alone = os.environ | {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_SYSTEM": os.devnull}
    return subprocess.check_output(["git", *names, "-C", root, *arguments], env=alone, text=True)


def commit(root):
    git(root, "add", "--all")
    git(root, "commit", "--quiet", "--message", "Edit")


def issue_ids(wiki):
    findings = map(json.loads, wiki.run("scan", "--format", "jsonl").stdout.splitlines())
    return [finding["id"] for finding in findings if finding["severity"] == "critical"]


def test_no_link_in_place_of_a_file_or_folder_of_ours_leads_a_write_outside(wiki, tmp_path):
    (issue,) = issue_ids(wiki)
    assert wiki.run("dismiss", issue).returncode == 0
    wiki.tick()
    top, outside, kept = wiki.root / ".harness", tmp_path / "outside", tmp_path / "kept"
    (top / "logs/harness/journal-archive").mkdir()
    shutil.copytree(top, kept)
    # A private page has the tick take permissions away from all our files.
    wiki.write("wiki/secret.md", f"> {INVENTED} Always. ^[dyes.md:1]\n").chmod(0o600)
    for path in [top, *top.rglob("*")]:
        outside.mkdir()
        (outside / "unrelated").write_text("theirs")
        path.rename(outside / "target")
        path.symlink_to(outside / "target")
        before = state_of(outside)
        done = wiki.run("tick")
        assert state_of(outside) == before, path
        if (outside / "target").is_dir():
            assert done.returncode == 2 and f"{path}: is a link to a folder outside the wiki" in done.stderr
        top.unlink() if top.is_symlink() else shutil.rmtree(top)
        shutil.rmtree(outside)
        shutil.copytree(kept, top)


def test_the_operator_may_name_a_folder_outside(wiki, tmp_path):
    folders = [f"--set=wiki.{name}_dir={tmp_path / name}" for name in ("harness", "butler")]
    assert wiki.run("tick", *folders).returncode == 0
    assert (tmp_path / "butler/queue.md").exists() and not (wiki.root / ".harness").exists()


def test_accepting_an_edit_leaves_the_cache_of_another_brain_with_the_same_page(tmp_path, private_home):
    ours, theirs = Brain(tmp_path / "ours"), Brain(tmp_path / "theirs")
    theirs.write("maren", page())
    theirs.run("tick")
    (cache,) = private_home.glob("cache/*/wikis/*")
    before = state_of(cache)
    ours.write("maren", page())
    ours.run("tick")
    ours.write("maren", page().replace("12 bakers", "some bakers"))
    assert "purged" in ours.run("brain", "accept", "maren").stdout
    assert state_of(cache) == before


def test_git_sees_only_dismissals_and_they_travel_both_ways(wiki, tmp_path):
    git(wiki.root, "init", "--quiet")
    commit(wiki.root)
    assert wiki.tick()["tasks_written"] == 1
    assert git(wiki.root, "status", "--short") == ""
    (issue,) = issue_ids(wiki)
    wiki.run("dismiss", issue, "--reason", "It is a song.")
    wiki.tick()
    assert git(wiki.root, "status", "--short", "--untracked-files") == "?? .harness/logs/harness/dismissals.jsonl\n"
    commit(wiki.root)
    git(tmp_path, "clone", "--quiet", wiki.root, "clone")
    clone = LlmWiki(tmp_path / "clone")
    assert issue_ids(clone) == [] and clone.tick()["tasks_written"] == 0
    assert git(clone.root, "status", "--short") == ""
    assert clone.run("dismiss", "--undo", issue).returncode == 0
    commit(clone.root)
    git(wiki.root, "pull", "--quiet", clone.root)
    assert issue_ids(wiki) == [issue] and wiki.tick()["tasks_written"] == 1


def test_dismissals_in_a_merge_conflict_are_named_and_left_alone(wiki):
    (issue,) = issue_ids(wiki)
    wiki.run("dismiss", issue)
    shared = wiki.root / ".harness/logs/harness/dismissals.jsonl"
    shared.write_text("<<<<<<< HEAD\n")
    assert "dismissals.jsonl:1" in wiki.tick()["problems"][0]["place"]
    assert issue_ids(wiki) == [] and shared.read_text() == "<<<<<<< HEAD\n"


def test_tasks_outside_a_memex_wiki_use_plain_words(wiki):
    wiki.tick()
    queue = (wiki.root / ".harness/logs/butler/queue.md").read_text()
    assert "- [ ] P2 fix-quote | wiki/songs |" in queue and "Quote not in the source" in queue


@pytest.mark.parametrize("kept", [20, 30, 90])
def test_a_source_that_is_cut_off_in_mid_line_blames_no_page(wiki, kept, private_home):
    wiki.write("wiki/songs.md", "Madder root gives a brick red on wool mordanted with alum. ^[dyes.md:3]\n")
    wiki.write("wiki/vats.md", "Indigo vats ferment with bran and lime for about a fortnight. ^[dyes.md:1]\n")
    wiki.tick()
    source = wiki.root / "sources/dyes.md"
    source.write_bytes(source.read_bytes()[:kept])
    shutil.rmtree(private_home / "cache")
    report = wiki.tick()
    assert (report["issues_opened"], report["pages_held"]) == (0, 2)
    assert "cut short" in report["problems"][0]["cause"]
