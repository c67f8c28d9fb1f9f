"""Tells a timeline entry that was taken out from one that this git branch never had."""

import os
import subprocess
from collections.abc import Container, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from memex_harness.findings import Finding, IssueType
from memex_harness.formats.timeline.seen_entries import SeenEntry
from memex_harness.text.encoding import readable

if TYPE_CHECKING:
    from memex_harness.formats.base import WikiFormat

_MOST_VERSIONS = 300
_SECONDS_FOR_GIT = 20


def without_other_branches(wiki: "WikiFormat", findings: list[Finding], known: Container[str] = ()) -> list[Finding]:
    """One page's findings, less the edits of entries that only other branches have had. `known` ids are not checked."""
    edits = [each for each in findings if each.issue_type == IssueType.TIMELINE_EDITED and each.id not in known]
    if not edits:
        return findings
    try:
        foreign = _of_other_branches(wiki, edits[0].page, {edit.content for edit in edits})
    except (OSError, subprocess.SubprocessError):
        # There is no repository, or no git.
        return findings
    return [finding for finding in findings if finding not in edits or finding.content not in foreign]


def _of_other_branches(wiki: "WikiFormat", slug: str, entries: set[str]) -> set[str]:
    folder = wiki.layout.pages_dir
    branch = readable(_git(folder, "rev-parse", "--symbolic-full-name", "HEAD")).strip()
    # What was amended or reset away has been on this branch, too.
    former = _git(folder, "rev-list", "--walk-reflogs", branch).split() if branch != "HEAD" else []
    ours = [b"HEAD", *former]
    others = _git(folder, "rev-list", "--all", "--reflog", "--stdin", given=[b"^" + commit for commit in ours]).split()
    if not others:
        return set()
    paths = _paths_of(wiki, slug, others)
    elsewhere = _found(entries, _versions(folder, [*others, *(b"^" + commit for commit in ours)], paths))
    return elsewhere - _found(elsewhere, _versions(folder, ours, paths)) if elsewhere else set()


def _paths_of(wiki: "WikiFormat", slug: str, commits: Sequence[bytes]) -> list[str]:
    """From the pages' folder. A page that this branch lacks is known only by its slug."""
    folder = wiki.layout.pages_dir
    if file := wiki.catalog.articles.get(slug):
        return [os.path.relpath(file.path, folder)]
    options = "--stdin", "-r", "-z", "--name-only", "--no-commit-id", "--relative", "--root"
    names = map(os.fsdecode, _git(folder, "diff-tree", *options, given=commits[:_MOST_VERSIONS]).split(b"\0"))
    return sorted({name for name in names if name and wiki.slug_at(name) == slug})


def _versions(folder: Path, commits: Sequence[bytes], paths: Sequence[str]) -> Iterator[str]:
    """The page's text in each of these commits, and those before them, that changed it."""
    for path in paths:
        options = f"--max-count={_MOST_VERSIONS}", "--full-history", "--stdin", "--", path
        changes = _git(folder, "rev-list", *options, given=commits).split()
        blobs = _git(folder, "cat-file", "--batch", given=[commit + b":./" + os.fsencode(path) for commit in changes])
        at = 0
        while at < len(blobs):
            start = blobs.index(b"\n", at) + 1
            size = blobs[at:start].split()[-1]
            at = start + int(size) + 1 if size.isdigit() else start
            yield readable(blobs[start:at]).replace("\r\n", "\n")


def _found(entries: set[str], versions: Iterator[str]) -> set[str]:
    from memex_harness.formats.timeline.edits import compare

    lacking = entries
    for text in versions:
        lacking = {change.old.text for change in compare([SeenEntry("", old) for old in lacking], text).changes}
        if not lacking:
            break
    return entries - lacking


def _git(folder: Path, *arguments: str, given: Sequence[bytes] = ()) -> bytes:
    """An agent can write the repository's settings, so only plumbing is run, and with no way to fetch."""
    return subprocess.run(
        ["git", "--literal-pathspecs", "-c", "core.fsmonitor=false", "-C", folder, *arguments],
        input=b"".join(line + b"\n" for line in given),
        env={name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
        | {"GIT_ALLOW_PROTOCOL": "none"},
        capture_output=True,
        timeout=_SECONDS_FOR_GIT,
        check=True,
    ).stdout
