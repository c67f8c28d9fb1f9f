"""Rules that hold of any wiki, tried on random ones."""

import os
import random
import shutil
from pathlib import Path

import pytest

from memex_harness import open_wiki
from memex_harness.errors import HarnessError
from tests.llm_wikis import BISQUE, DYES, GLAZE, INVENTED, KILN, LOGBOOK, LlmWiki

SECRET = "The vault opens with the word marzipan."
WRONG = BISQUE.replace("950", "1200")
STEMS = ["kiln", "dyes", "overview", "owls", "notes.old", "制茶"]
SOURCE_FOLDERS = ["raw", "raw/vendor", "raw/.hidden", "papers"]
PAGE_FOLDERS = ["wiki", "wiki/build", "wiki/sources", "wiki/templates"]
CONTENTS = [KILN, KILN.replace("950", "1200"), f"\n\n{KILN}", DYES, "", b"Caf\xe9", "Kiln".encode("utf-16-le")]


def random_page(chance):
    def name():
        return chance.choice(["", "raw/", "papers/", "sources/"]) + chance.choice(STEMS) + chance.choice(["", ".md"])

    marks = ["", "", "^[{}]", "^[{}:6]", "[[{}]]", "[it](../{})", "(source: {})"]
    claims = chance.sample([WRONG, GLAZE, LOGBOOK, INVENTED], 2)
    body = "\n\n".join(f"{claim} {chance.choice(marks).format(name())}" for claim in claims)
    return chance.choice(["", f"---\nsources: [{name()}]\n---\n", "---\ntype: source\n---\n"]) + body


def change_one_file(wiki, chance):
    files = sorted(path for path in wiki.root.rglob("*.*") if path.is_file() and path.stem != "keep")
    if files and chance.random() < 0.2:
        chance.choice(files).unlink()
    elif chance.random() < 0.5:
        wiki.write(f"{chance.choice(PAGE_FOLDERS)}/{chance.choice(STEMS)}.md", random_page(chance))
    else:
        ending = chance.choice([".md", ".md", ".md", ".txt", ".html", ".docx"])
        wiki.write(f"{chance.choice(SOURCE_FOLDERS)}/{chance.choice(STEMS)}{ending}", chance.choice(CONTENTS))


def random_wiki(root, chance):
    wiki = LlmWiki.of(root, {"raw/keep.md": DYES, "wiki/keep.md": GLAZE})
    for _ in range(14):
        change_one_file(wiki, chance)
    return wiki


def scanned(wiki, opened=None):
    auditor = opened.auditor if opened else wiki.auditor()
    results = {each.slug: (each.findings, each.problems, each.tally) for each in auditor.scan()}
    return results, auditor.catalog.problems, auditor.catalog.notes, list(auditor.format.ways_to_sources())


@pytest.mark.parametrize("seed", range(6))
def test_a_warm_scan_equals_a_cold_one(tmp_path, monkeypatch, seed):
    chance = random.Random(seed)
    wiki = random_wiki(tmp_path / "wiki", chance)
    # Every other run keeps the wiki open, as the daemon and the server do.
    opened = open_wiki(wiki.root) if seed % 2 else None
    for step in range(10):
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "warm"))
        if opened:
            opened.refresh()
        warm = scanned(wiki, opened)
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / f"cold-{step}"))
        assert warm == scanned(wiki)
        change_one_file(wiki, chance)


@pytest.mark.parametrize("seed", range(10))
def test_every_file_is_checked_or_named_with_a_cause(tmp_path, seed):
    wiki = random_wiki(tmp_path, random.Random(seed))
    wiki.write("wiki/build/plan.txt", GLAZE)
    form = wiki.auditor().format
    catalog = form.catalog
    read = [file.location for file in (*catalog.articles.values(), *catalog.sources.values())]
    named = [each.place for each in (*catalog.problems, *catalog.notes, *form.files_left_out()) if each.cause]
    files = {path for top in ("raw", "wiki") for path in (tmp_path / top).rglob("*") if path.is_file()}
    assert files <= {tmp_path / place for place in (*read, *named, *catalog.leftovers)}


@pytest.mark.parametrize(
    ("home", "cited"), [("wiki", "^[kiln.md:6]"), ("notes", "^[kiln.md:6]"), ("notes", "[it](../shelf/kiln.md#L6)")]
)
def test_findings_do_not_depend_on_how_many_other_pages_there_are(tmp_path, home, cited):
    wiki = LlmWiki.of(tmp_path, {"raw/dyes.md": DYES, "shelf/kiln.md": KILN, f"{home}/m.md": f"{WRONG} {cited}"})
    alone = scanned(wiki)[0][f"{home}/m"]
    for number in range(120):
        wiki.write(f"{home}/{'az'[number % 2]}{number}.md", f"Page {number}.")
    assert [each.issue_type for each in alone[0]] == ["WRONG_NUMBER"]
    assert scanned(wiki)[0][f"{home}/m"] == alone


@pytest.mark.parametrize("seed", range(10))
def test_nothing_outside_the_wiki_is_read(tmp_path, monkeypatch, seed):
    chance = random.Random(seed)
    outside = LlmWiki.of(tmp_path / "outside", {f"{stem}.md": SECRET for stem in STEMS}).root
    wiki = random_wiki(tmp_path / "wiki", chance)
    links = [f"{folder}/{name}" for folder in ("raw", "papers", "wiki") for name in ("kiln.md", "owls.md", "far")]
    for link in (wiki.root / link for link in chance.sample([*links, ".gitignore"], 6)):
        link.parent.mkdir(exist_ok=True)
        link.unlink(missing_ok=True)
        link.symlink_to(outside if link.name == "far" else outside / "kiln.md")
    names = ["../../outside/kiln.md", outside / "kiln.md", "raw/far/dyes.md", "papers/far/dyes.md", "papers/owls.md"]
    wiki.write("wiki/keep.md", "\n\n".join(f"{GLAZE} ^[{name}]" for name in names))
    opened, real_open = [], Path.open
    monkeypatch.setattr(Path, "open", lambda path, *rest, **more: opened.append(path) or real_open(path, *rest, **more))
    assert "marzipan" not in repr(scanned(wiki))
    assert opened and not any(Path(os.path.realpath(path)).is_relative_to(outside) for path in opened)


@pytest.mark.parametrize("folder", ["wiki", "raw"])
def test_a_folder_that_is_a_link_out_of_the_wiki_is_refused(tmp_path, folder):
    wiki = LlmWiki.of(tmp_path / "top", {"raw/kiln.md": KILN, "wiki/p.md": f"{GLAZE} ^[kiln.md]"})
    (wiki.root / folder).symlink_to(shutil.move(wiki.root / folder, tmp_path / "outside"))
    with pytest.raises(HarnessError, match=f"{folder}: is a link that leads out of the wiki"):
        wiki.auditor()


def test_a_source_that_cannot_be_read_is_named_and_stops_nothing_else(wiki):
    wiki.write("sources/scan.pdf", b"%PDF-1.4")
    wiki.write("wiki/p.md", f"{GLAZE} ^[kiln.md:8]\n\n{LOGBOOK} ^[scan.pdf]")
    done = wiki.run("scan")
    assert (done.returncode, "scan.pdf: is damaged" in done.stderr) == (0, True)
    assert "wiki/p rests on" in (shown := wiki.run("doctor").stdout) and "not read: sources/scan.pdf" in shown
    wiki.write("sources/dyes.md", b"Caf\xe9")
    wiki.write("wiki/r.md", f"{GLAZE} ^[kiln.md:8]\n\n{LOGBOOK} ^[dyes.md]")
    done = wiki.run("scan", "wiki/r")
    assert (done.returncode, "dyes.md: not UTF-8" in done.stderr) == (2, True)
    assert wiki.run("scan", "wiki/p").returncode == 0
