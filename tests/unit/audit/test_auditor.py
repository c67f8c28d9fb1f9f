import json
import os
import shutil
import unicodedata

import pytest

from memex_harness.audit.auditor import Auditor
from memex_harness.errors import HarnessError
from memex_harness.formats.discovery import find_layout
from memex_harness.settings import Settings
from tests.scanning import auditor_of
from tests.wikis import CHINESE, Wiki

TRUE = "> It carried 240 passengers a day across the river (AB-001-002)"
FALSE = TRUE.replace("240", "940")


@pytest.fixture
def wiki(tmp_path):
    wiki = Wiki.create(tmp_path / "wiki")
    wiki.write("ferry", FALSE)
    return wiki


def found(wiki, *assignments):
    return [finding for result in auditor_of(wiki, *assignments).scan() for finding in result.findings]


def kinds(wiki, *assignments):
    return [finding.issue_type for finding in found(wiki, *assignments)]


def test_the_older_layout_and_its_language_are_found_from_any_folder_within(tmp_path, monkeypatch):
    wiki = Wiki.create(tmp_path / "wiki", "zh")
    wiki.write("渡口", "渡口从此停航(001-004)。")
    (wiki.root / "wiki/public").mkdir(parents=True)
    (wiki.root / "docs/wiki/pages/xx").rename(wiki.root / "wiki/public/pages")
    shutil.rmtree(wiki.root / "docs")
    shutil.rmtree(wiki.root / "local")
    monkeypatch.chdir(wiki.root / "wiki/public")
    layout = find_layout(None, Settings())
    assert (layout.root, layout.queue_file) == (wiki.root, wiki.root / "wiki/logs/butler/queue.md")
    assert [finding.replacement for finding in found(wiki)] == ["（001-004）"]


def test_the_stated_language_wins_over_the_text_and_the_operator_over_both(wiki):
    (wiki.root / "local/config.md").write_bytes(b"\xef\xbb\xbf# Config\r\n```\r\nWIKI_LANG=zh\r\n```\r\n")
    assert auditor_of(wiki).language == "zh"
    assert auditor_of(wiki, "wiki.language=en").language == "en"


def test_a_folder_that_is_no_wiki_or_has_no_corpus_is_one_error(tmp_path, wiki):
    (tmp_path / "empty").mkdir()
    with pytest.raises(HarnessError, match="not a wiki"):
        find_layout(tmp_path / "empty", Settings())
    for chapter in wiki.root.rglob("chAB*"):
        chapter.unlink()
    with pytest.raises(HarnessError, match="no corpus"):
        auditor_of(wiki)


def test_pn_source_is_the_corpus_only_where_there_are_no_chapters(tmp_path):
    wiki = Wiki.create(tmp_path, "zh")
    wiki.write("渡口", "> 渡口从此停航。（001-004）")
    source = wiki.root / "data/pn-source.json"
    source.parent.mkdir()
    source.write_text(json.dumps(CHINESE | {"001-004": "渡口从此通航。"}))
    assert kinds(wiki) == []
    for chapter in wiki.root.rglob("ch0*"):
        chapter.unlink()
    assert kinds(wiki) == ["NEAR_MATCH"]
    source.write_text('{"001-004": {"text": "渡口"}}', encoding="utf-8")
    with pytest.raises(HarnessError, match=r'pn-source.json: expected .* but found {"001-004":{"text":"渡口"}}'):
        kinds(wiki)


@pytest.mark.parametrize("kind", ["redirect", "deleted", "skill", "Preface"])
def test_pages_that_are_not_articles_are_not_scanned(wiki, kind):
    wiki.write("ferry", FALSE, kind=kind)
    assert kinds(wiki) == []


@pytest.mark.parametrize(
    "saved",
    [lambda data: b"\xef\xbb\xbf" + data, lambda data: data.replace(b"\n", b"\r\n"), lambda data: data.rstrip()],
)
def test_files_read_the_same_however_they_were_saved(wiki, saved):
    clean = found(wiki)
    for path in wiki.root.rglob("*.md"):
        path.write_bytes(saved(path.read_bytes()))
    assert found(wiki) == clean != []


def test_a_slug_is_the_same_in_either_unicode_form(wiki):
    wiki.path("ferry").rename(wiki.path(unicodedata.normalize("NFD", "café")))
    assert [finding.page for finding in found(wiki)] == ["café"]


def test_each_page_that_cannot_be_read_is_named_and_the_rest_are_scanned(wiki, tmp_path):
    wiki.path("gbk").write_bytes("渡口停航".encode("gbk"))
    wiki.path("huge").write_bytes(b"word " * 2**19)
    wiki.write("deep", ">" * 100 + " quote")
    (tmp_path / "secret.md").write_text(FALSE)
    wiki.path("escape").symlink_to(tmp_path / "secret.md")
    os.mkfifo(wiki.path("pipe"))
    shutil.copy(wiki.write("twin", FALSE), wiki.path("twin").parent.parent)
    auditor = auditor_of(wiki)
    results = list(auditor.scan())
    problems = "\n".join(map(str, [*auditor.catalog.problems, *(p for result in results for p in result.problems)]))
    for cause in ("gbk.md: not UTF-8", "huge.md: larger than", "deep.md: quotes or lists are nested"):
        assert cause in problems
    for cause in ("escape.md: is a link that leads out", "pipe.md: is not a regular", "twin.md: has the same slug"):
        assert cause in problems
    assert [finding.page for result in results for finding in result.findings] == ["ferry"]


def keeping_size_and_time(path, old, new):
    before = path.stat()
    path.write_bytes(path.read_bytes().replace(old, new))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


@pytest.mark.parametrize("edited", ["ferry", "chAB-001"])
def test_the_cache_sees_an_edit_that_keeps_size_and_time(wiki, monkeypatch, edited):
    # Trusts the stamps of files however fresh, as it does those of old ones.
    monkeypatch.setattr("memex_harness.formats.file_facts._SETTLED_NS", -(10**12))
    assert kinds(wiki) == ["NEAR_MATCH"]
    keeping_size_and_time(wiki.path(edited), *((b"940", b"240") if edited == "ferry" else (b"240", b"940")))
    assert kinds(wiki) == []


def test_the_cache_follows_settings_and_the_program(wiki, monkeypatch):
    assert kinds(wiki) == ["NEAR_MATCH"]
    again = auditor_of(wiki)
    assert [result.findings for result in again.scan()] == [found(wiki)]
    assert "corpus" not in vars(again.format)
    assert kinds(wiki, 'scan.disabled=["citation"]') == []
    assert kinds(wiki) == ["NEAR_MATCH"]
    monkeypatch.setattr("memex_harness.cache.code_digest", lambda: "another release")
    upgraded = auditor_of(wiki)
    list(upgraded.scan())
    assert "corpus" in vars(upgraded.format)


@pytest.mark.parametrize("damage", [b"", b"\0" * 4096, b"[1, 2]" * 20])
def test_a_damaged_cache_changes_nothing(wiki, private_home, damage):
    clean = found(wiki)
    files = [path for path in (private_home / "cache").rglob("*") if path.is_file()]
    for path in files:
        path.write_bytes(damage)
    assert len(files) >= 3 and found(wiki) == clean


def test_a_cache_that_cannot_be_written_changes_nothing(wiki, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(wiki.path("ferry")))
    assert kinds(wiki) == ["NEAR_MATCH"]


def test_workers_give_what_one_process_gives(wiki):
    for number in range(100):
        wiki.write(f"page{number}", TRUE if number % 3 else FALSE)
    together = wiki.scan()
    auditor = auditor_of(wiki)
    alone = [auditor.scan_text(slug, file.path.read_text()) for slug, file in auditor.catalog.articles.items()]
    assert len(together) == 35
    assert [finding["id"] for finding in together] == [finding.id for result in alone for finding in result.findings]


def test_a_page_that_fails_leaves_the_others_of_its_batch_as_they_are(wiki):
    for number in range(20):
        wiki.write(f"page{number}", FALSE)
    wiki.write("page1", "> " * 1000 + FALSE)
    results = list(auditor_of(wiki).scan())
    assert [result.slug for result in results if result.problems] == ["page1"]
    assert [result.slug for result in results if not result.findings] == ["page1"]


def test_a_scorer_that_is_passed_in_gets_a_batch_and_its_own_results(tmp_path):
    batches = []

    class Doubting:
        version = "doubting"

        def support(self, claims):
            batches.append(len(claims))
            return [0.5] * len(claims)

    wiki = Wiki.create(tmp_path / "wiki")
    wiki.write("page", "The ferry stopped for good (AB-001-004). Honey was sold at the market (AB-002-002).")
    usual = auditor_of(wiki)
    assert [result.findings for result in usual.scan()] == [[]]
    (result,) = Auditor(usual.layout, usual.settings, scorer=Doubting()).scan()
    assert [finding.issue_type for finding in result.findings] == ["UNCERTAIN"] * 2 and 2 in batches
