import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests.llm_wikis import BISQUE, GLAZE, KILN, LlmWiki

WRONG = f"{BISQUE.replace('950', '725')} ^[kiln.md:6]"
RIGHT = f"{BISQUE} ^[kiln.md:6]"


def git(folder, *arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]
    return subprocess.check_output(["git", *identity, *arguments], cwd=folder, text=True).strip()


def commit(folder):
    git(folder, "add", "-A")
    git(folder, "commit", "-qm", "Write")
    return git(folder, "rev-parse", "HEAD")


@pytest.fixture
def wiki(tmp_path):
    """One folder of a repository, with a backlog."""
    wiki = LlmWiki.compiled(tmp_path / "repository/studio")
    wiki.write("wiki/old.md", WRONG)
    wiki.write("wiki/good.md", RIGHT)
    git(wiki.root.parent, "init", "-q")
    return wiki


def new_issues(wiki, ref="HEAD"):
    done = wiki.run("scan", "--since", ref, "--format", "jsonl", "--show", "warning")
    found = [(each["page"], each["line_no"]) for each in map(json.loads, done.stdout.splitlines())]
    assert done.returncode == bool(found), done.stderr
    return found


def test_only_what_an_edit_brought_in_is_reported(wiki):
    first = commit(wiki.root)
    assert new_issues(wiki) == []
    assert "not 1 older issue" in wiki.run("scan", "--since", "HEAD").stderr
    wiki.write("wiki/old.md", f"{GLAZE} ^[kiln.md:8]\n\n{WRONG}\n\n{WRONG}")
    wiki.write("wiki/new.md", WRONG)
    status = git(wiki.root, "status", "--porcelain")
    assert new_issues(wiki) == [("wiki/new", 1), ("wiki/old", 5)]
    assert git(wiki.root, "status", "--porcelain") == status
    commit(wiki.root)
    assert (new_issues(wiki), len(new_issues(wiki, first))) == ([], 2)


def test_a_changed_source_makes_an_issue_new_and_a_rename_does_not(wiki):
    commit(wiki.root)
    (wiki.root / "wiki/old.md").rename(wiki.root / "wiki/renamed.md")
    wiki.write("sources/kiln.md", KILN.replace("950", "980"))
    assert new_issues(wiki) == [("wiki/good", 1)]


def test_sources_that_git_ignores_are_taken_as_they_are(wiki):
    wiki.write(".gitignore", "sources/\n")
    commit(wiki.root)
    wiki.write("wiki/old.md", f"{WRONG}\n\nMore.")
    assert new_issues(wiki) == []


def test_everything_is_new_in_a_wiki_that_the_commit_lacks_and_a_wrong_ref_is_refused(wiki):
    git(wiki.root, "commit", "-qm", "Start", "--allow-empty")
    assert new_issues(wiki) == [("wiki/old", 1)]
    refused = wiki.run("scan", "--since", "nowhere")
    assert (refused.returncode, "--since nowhere: no such commit" in refused.stderr) == (2, True)


def test_only_a_page_that_has_become_unreadable_fails_the_scan(wiki):
    wiki.write("wiki/latin.md", "Café".encode("latin-1"))
    commit(wiki.root)
    assert new_issues(wiki) == []
    wiki.write("wiki/good.md", "Café".encode("latin-1"))
    done = wiki.run("scan", "--since", "HEAD", "--format", "github")
    assert (done.returncode, "good.md" in done.stdout, "latin" in done.stdout) == (2, True, False)


def test_the_action_fetches_the_base_of_a_shallow_clone_and_annotates_the_new_issue(wiki, tmp_path):
    base = commit(wiki.root)
    wiki.write("wiki/50%, new.md", f"# Firing\n\n{WRONG}")
    commit(wiki.root)
    git(tmp_path, "clone", "-q", "--depth=1", wiki.root.parent.as_uri(), "clone")
    (program := tmp_path / "memex-harness/bin/memex-harness").parent.mkdir(parents=True)
    program.write_text(f'#!/bin/sh\nexec "{sys.executable}" -m memex_harness "$@"\n')
    program.chmod(0o755)
    step = yaml.safe_load((Path(__file__).parents[2] / "action.yml").read_text())["runs"]["steps"][-1]
    given = {"WIKI": "studio", "SINCE": base, "FAIL_ON": "warning"}
    assert given.keys() == step["env"].keys()

    done = subprocess.run(
        ["bash", "-eo", "pipefail", "-c", step["run"]],
        cwd=tmp_path / "clone",
        env=os.environ | given | {"RUNNER_TEMP": str(tmp_path)},
        capture_output=True,
        text=True,
        check=False,
    )

    (line,) = done.stdout.splitlines()
    assert done.returncode == 1, done.stderr
    assert " file=studio/wiki/50%25%2C new.md,line=3,endLine=3,col=" in line
    assert line.startswith(("::error ", "::warning ")) and "950" in line and "%0Aid " in line
