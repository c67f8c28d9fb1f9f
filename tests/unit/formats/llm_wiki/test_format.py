import hashlib

import pytest

from memex_harness.errors import HarnessError
from memex_harness.formats.discovery import find_layout
from memex_harness.settings import Settings
from tests.llm_wikis import AIRING, BISQUE, DYES, FRYING, GLAZE, INVENTED, KILN, LOGBOOK, TEA, LlmWiki

WRONG = BISQUE.replace("950", "1200")
HASH = hashlib.sha256(b"clay/my kiln.md").hexdigest()[:8]
PDF = b"%PDF-1.4\0"


def cited(mark):
    return f"{GLAZE} {mark}\n\n{WRONG} {mark}\n"


LAYOUTS = {
    "compiler": {".llmwiki/state.json": "{}", "sources/kiln.md": KILN, "wiki/queries/p.md": cited("^[kiln.md:6-8]")},
    "export": {
        f"references/clay__my_kiln-{HASH}.md": KILN,
        "concepts/p.md": f"---\nx-llmwiki:\n  schemaVersion: '0.1'\n---\n{cited('^[clay/my kiln.md]')}\n"
        f"# Citations\n\n1. [clay/my kiln.md](/references/clay__my_kiln-{HASH}.md)\n",
    },
    "synthadoc": {
        ".synthadoc/config.toml": "",
        ".synthadoc/extracted/kiln.txt": KILN,
        "raw_sources/kiln.pdf": PDF,
        "wiki/candidates/draft.md": f"{INVENTED} ^[kiln.pdf:6-8]",
        "wiki/p.md": f"---\nsources:\n- file: raw_sources/kiln.pdf\n---\n{WRONG} {GLAZE} ^[kiln.pdf:6-8]",
    },
    "synthadoc without its extracted text": {
        ".synthadoc/config.toml": "",
        "raw_sources/kiln.md": KILN,
        "wiki/p.md": cited("^[kiln.md:90-92]"),
    },
    "wiki-skills": {
        "SCHEMA.md": "",
        "raw/kiln.md": KILN,
        "wiki/pages/handbook.md": "# Handbook\n\n**Source:** `raw/kiln.md`\n",
        "wiki/pages/p.md": f"---\nsources: [handbook]\n---\n{LOGBOOK}[^1]\n\n{WRONG}[^2]\n\n"
        '[^1]: raw/kiln.md §2 — "who unloaded each batch"\n[^2]: [[handbook]] §1 [synthesis] — firing advice\n',
    },
    "llmwiki": {
        ".llmwiki/index.db": b"\0",
        "books/Kiln.md": KILN,
        "wiki/p.md": f"{GLAZE}[^1]\n\n{WRONG}[^2]\n\n[^1]: kiln.pdf, p.4\n[^2]: Kiln Handbook, p.1\n",
    },
    "nvk, by its header": {
        "config.md": "",
        "raw/notes/2024-05-01-kiln.md": KILN,
        "wiki/topics/p.md": f"---\nsources: [kiln]\n---\n{cited('')}\n## See also\n\n{INVENTED}\n",
    },
    "nvk, by its links": {
        "raw/notes/My Kiln.md": KILN,
        "wiki/topics/p.md": f"{cited('')}\n## Sources\n\n- [Kiln](<../../raw/notes/My Kiln.md>) — {INVENTED}\n",
    },
    "llm_wiki": {
        ".llm-wiki/project.json": "{}",
        "raw/sources/kiln.pdf": PDF,
        "raw/sources/.cache/kiln.pdf.txt": KILN,
        "wiki/p.md": f'---\nsources: ["kiln.pdf"]\n---\n{cited("")}',
    },
    "home-made": {"01_sources/my kiln.md": KILN, "03_wiki/a/p.md": cited("^[01_sources/my kiln.md:6-8]")},
    "home-made, in one folder": {"docs/in/kiln.txt": KILN, "docs/out/p.md": cited("^[kiln.txt]"), "src/a.py": ""},
    "home-made, with several of each": {
        "papers/kiln.md": KILN,
        "talks/dyes.md": DYES,
        "people/q.md": "Madder root gives a brick red on wool. ^[talks/dyes.md:3]",
        "topics/p.md": cited("^[papers/kiln.md]"),
    },
    "home-made, with sources at the top": {"kiln.md": KILN, "notes/p.md": cited("^[kiln.md]")},
    "home-made, with pages at the top": {"stuff/kiln.md": KILN, "p.md": cited("^[stuff/kiln.md]")},
    "home-made, with links": {"inbox/my kiln.md": KILN, "notes/p.md": cited("([handbook](../inbox/my%20kiln.md))")},
    "home-made, with loose links": {"in/my kiln.md": KILN, "out/p.md": cited('[it](../in/my kiln.md "Kiln")')},
    "home-made, with defined links": {"in/kiln.md": KILN, "out/p.md": cited("[it][1]") + "\n[1]: ../in/kiln.md"},
    "home-made, with wikilinks": {"raw/kiln.md": KILN, "wiki/p.md": cited("[[kiln]]")},
    "home-made, with remarks": {"a/kiln.md": KILN, "b/p.md": cited("(source: a/kiln.md)")},
    "home-made, naming no source": {"vault/raw/kiln.md": KILN, "vault/log.md": "", "vault/topics/p.md": cited("")},
    "home-made, in Chinese": {
        "资料/制茶 笔记.md": TEA,
        "条目/p.md": f"{AIRING}^[资料/制茶 笔记.md:6]\n\n{FRYING.replace('220', '180')}^[资料/制茶 笔记.md:8]",
    },
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_is_found_and_checked(tmp_path, layout):
    wiki = LlmWiki.of(tmp_path, LAYOUTS[layout])
    (page,) = (name for name in LAYOUTS[layout] if name.endswith("p.md"))
    top = wiki.auditor().layout.pages_dir
    for generated in ("index.md", "_index.md", "MOC.md", "log.md", "dashboard.md", "overview.md"):
        wiki.write(top / generated, f"{INVENTED} ^[gone.md]")
    # Our own folder must not make a brain of it.
    (tmp_path / ".harness").mkdir()
    assert [(each.page, each.issue_type) for each in wiki.findings()] == [(page[:-3], "WRONG_NUMBER")]
    assert wiki.auditor().layout.harness_dir.is_relative_to(tmp_path / ".harness")


def test_the_quote_in_a_footnote_is_checked(wiki):
    (finding,) = wiki.findings(f'{GLAZE}[^a]\n\n[^a]: sources/kiln.md p.4 — "{INVENTED}"')
    assert (finding.issue_type, finding.line_no, finding.cited_pn) == ("FABRICATED_QUOTE", 3, "^a")


@pytest.mark.parametrize("other", ["https://example.org/a", "A Book Title", "summary.md"])
def test_a_page_may_rest_on_a_listed_source_that_cannot_be_checked(wiki, other):
    wiki.write("wiki/summary.md", "Notes.")
    found = wiki.findings(f"---\nsources: [kiln.md, {other}]\n---\n{INVENTED}")
    assert "UNCHECKED_SOURCE" in {each.issue_type for each in found}
    assert {each.severity for each in found} == {"info"}


def test_settings_name_the_folders(tmp_path):
    wiki = LlmWiki.of(tmp_path, {"a/in/kiln.md": KILN, "a/p.md": cited("^[kiln.md]"), "b/q.md": cited("^[kiln.md]")})
    assert [each.page for each in wiki.findings(pages_dir="a", sources_dir="a/in")] == ["a/p"]
    with pytest.raises(HarnessError, match="outside the wiki"):
        wiki.auditor(sources_dir="..")


@pytest.mark.parametrize(
    "files",
    [
        {"guide/one.md": "[two](../reference/two.md)", "reference/two.md": "[one](../guide/one.md)"},
        {"docs/one.md": "[the code](../src/one.py)", "src/one.py": "x = 1"},
    ],
)
def test_other_folders_with_links_are_no_wiki(tmp_path, files):
    LlmWiki.of(tmp_path, files)
    with pytest.raises(HarnessError, match="not a wiki"):
        find_layout(tmp_path, Settings())


def test_a_brain_with_a_sources_folder_stays_a_brain(tmp_path):
    page = "[Notes](../sources/n.md)\n\n<!-- timeline -->\n\n## Timeline\n\n- **2024-01-02** | call — Met.\n"
    LlmWiki.of(tmp_path, {"wiki/ann.md": page, "sources/n.md": "Notes."})
    assert find_layout(tmp_path, Settings()).kind == "brain"


def test_it_is_found_from_a_folder_inside(wiki, monkeypatch):
    monkeypatch.chdir(wiki.write("wiki/concepts/page.md", "").parent)
    assert find_layout(None, Settings()).root == wiki.root


def test_a_home_made_wiki_is_found_from_among_its_pages(tmp_path, monkeypatch):
    LlmWiki.of(tmp_path, LAYOUTS["home-made"])
    monkeypatch.chdir(tmp_path / "03_wiki/a")
    assert find_layout(None, Settings()).root == tmp_path


def test_a_citation_names_its_passages(wiki):
    found = wiki.auditor().format.paragraphs_at("kiln.md:6,12-13, dyes.md#L3,gone.md:1")
    assert [paragraph.pn for paragraph in found] == ["kiln.md:6-6", "kiln.md:12-13", "dyes.md:3-3"]


@pytest.mark.parametrize("more", [{}, {"papers/dyes.md": KILN, "all/c/p.md": cited("(source: papers/dyes.md)")}])
def test_a_folder_beside_wikis_is_not_taken_for_part_of_them(tmp_path, monkeypatch, more):
    files = {f"all/{wiki}/{name}": text for wiki in "ab" for name, text in LAYOUTS["home-made, with remarks"].items()}
    LlmWiki.of(tmp_path, {**files, **more, "all/diary/monday.md": INVENTED})
    monkeypatch.chdir(tmp_path / "all/diary")
    with pytest.raises(HarnessError, match="diary: not a wiki"):
        find_layout(None, Settings())
