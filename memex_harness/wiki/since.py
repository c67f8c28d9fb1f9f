"""Tells the findings that are new from those that a page already had."""

import contextlib
import os
import shutil
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from memex_harness import cache
from memex_harness.audit.auditor import Auditor
from memex_harness.audit.results import PageResult, Progress
from memex_harness.errors import HarnessError
from memex_harness.findings import Finding, IssueType
from memex_harness.formats.discovery import find_layout
from memex_harness.formats.walk import files_under
from memex_harness.store.cached import make_private_folder
from memex_harness.store.lock import folder_lock
from memex_harness.text.normalise import units
from memex_harness.wiki import Survey, Wiki
from memex_harness.wiki.git import git, listed_files
from memex_harness.wiki.selection import Selection


def fault_of(finding: Finding) -> str:
    """Unlike the finding's id, it outlives a rename of the page and new line numbers in the citation."""
    words = finding.content if finding.issue_type == IssueType.FORMAT_ERROR else " ".join(units(finding.content))
    return cache.digest(finding.issue_type, finding.severity, words)[:16]


def new_findings(findings: Iterable[Finding], earlier: Counter[str]) -> list[Finding]:
    """Each of the `earlier` faults accounts for one finding, and is then taken out."""
    news = []
    for finding in findings:
        if earlier[fault := fault_of(finding)] > 0:
            earlier[fault] -= 1
        else:
            news.append(finding)
    return news


def new_since(wiki: Wiki, survey: Survey, ref: str, progress: Progress | None = None) -> Survey:
    """The survey without the findings and problems that the wiki had at a commit, with the sources of that commit."""
    folder = wiki.auditor.layout.cache_dir / "since"
    make_private_folder(folder)
    with folder_lock(folder):
        if not (old := _wiki_at(wiki.auditor, ref, folder)):
            return survey
        now, then = wiki.auditor.catalog.articles, old.auditor.catalog.articles
        results = [page.result for page in survey.pages if page.result.findings or page.result.problems]
        same = {
            result.slug
            for result in results
            if result.slug in then and not result.problems and _is_as_it_was(wiki.auditor, old.auditor, result)
        }
        gone = [slug for slug in then if slug not in now]
        wanted = [*(result.slug for result in results if result.slug in then and result.slug not in same), *gone]
        before = old.survey(Selection.of_slugs(old.auditor, wanted), progress)
    faults = {page.result.slug: Counter(map(fault_of, page.result.findings)) for page in before.pages}
    # A page that has been renamed, split or merged brings its old faults along.
    moved = Counter(fault for slug in gone for fault in faults[slug].elements())
    pages = []
    for page in survey.pages:
        result = page.result
        findings = [] if result.slug in same else new_findings(result.findings, faults.get(result.slug, Counter()))
        pages.append(replace(page, result=replace(result, findings=new_findings(findings, moved))))
    old_root, root = str(old.auditor.layout.root), str(wiki.auditor.layout.root)
    known = {str(problem).replace(old_root, root) for problem in (*old.problems, *before.problems)}
    return replace(survey, pages=pages, problems=[problem for problem in survey.problems if str(problem) not in known])


def _is_as_it_was(auditor: Auditor, old: Auditor, result: PageResult) -> bool:
    return old.catalog.articles[result.slug].digest == result.digest and old.corpus_digest == auditor.corpus_digest


def _wiki_at(auditor: Auditor, ref: str, folder: Path) -> Wiki | None:
    """None if the commit has no wiki here. Today's verdicts and dismissals apply to it too."""
    layout, copy = auditor.layout, folder / "wiki"
    try:
        commit = git(layout.root, "rev-parse", "--verify", "--end-of-options", f"{ref}^{{commit}}").decode().strip()
    except HarnessError as error:
        raise HarnessError(f"--since {ref}: no such commit, perhaps since the clone is shallow ({error})") from None
    try:
        tree = git(layout.root, "rev-parse", "--verify", f"{commit}:./").decode().strip()
    except HarnessError:
        return None
    _check_out(auditor, tree, folder, copy)
    settings = replace(auditor.settings, wiki=auditor.settings.for_wiki(layout.root), wikis=[])
    with contextlib.suppress(HarnessError):
        old = replace(find_layout(copy, settings), butler_dir=layout.butler_dir, harness_dir=layout.harness_dir)
        (wiki := Wiki(old, settings)).check_readable()
        return wiki
    return None


def _check_out(auditor: Auditor, tree: str, folder: Path, copy: Path) -> None:
    """Git keeps an index of the copy, so that a repeat writes only the files that differ."""
    root = auditor.layout.root
    copy.mkdir(exist_ok=True)
    # Left by a run that was killed: the folder's lock keeps all others out.
    (folder / "index.lock").unlink(missing_ok=True)
    repository = os.fsdecode(git(root, "rev-parse", "--absolute-git-dir").rstrip(b"\n"))
    elsewhere = {"GIT_DIR": repository, "GIT_WORK_TREE": str(copy), "GIT_INDEX_FILE": str(folder / "index")}
    options = ["-c", "core.splitIndex=false", "-c", "core.fsmonitor=false"]
    git(
        copy,
        *options,
        "read-tree",
        "--reset",
        "-u",
        "--no-sparse-checkout",
        "--no-recurse-submodules",
        tree,
        **elsewhere,
    )
    committed = listed_files(root, "ls-tree", "-r", "--name-only", "--full-tree", tree)
    # No commit says what an ignored source, or one in a submodule, was. It is taken to be unchanged.
    kept_apart = _source_files(auditor) - committed - listed_files(root, "ls-files", "-co", "--exclude-standard")
    for name, entry in files_under(copy, lambda _: True):
        if name not in committed and name not in kept_apart:
            os.unlink(entry.path)  # noqa: PTH108
    for name in kept_apart:
        source, target = root / name, copy / name
        if target.parent.resolve().is_relative_to(copy.resolve()) and not _is_copy(target, source):
            target.parent.mkdir(parents=True, exist_ok=True)
            target.unlink(missing_ok=True)
            shutil.copy2(source, target)


def _source_files(auditor: Auditor) -> set[str]:
    root = auditor.layout.root
    paths = {file.path for file in auditor.catalog.sources.values()}
    for folder in set(auditor.layout.source_dirs) - {root}:
        paths |= {folder / name for name, entry in files_under(folder, lambda name: not name.endswith(".git"))}
    inside = (path for path in paths if path.is_relative_to(root) and path.is_file())
    return {path.relative_to(root).as_posix() for path in inside if path.resolve().is_relative_to(root)}


def _is_copy(target: Path, source: Path) -> bool:
    with contextlib.suppress(OSError):
        one, other = target.lstat(), source.stat()
        return (one.st_size, one.st_mtime_ns) == (other.st_size, other.st_mtime_ns)
    return False
