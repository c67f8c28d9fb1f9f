import json

import pytest

from memex_harness.errors import HarnessError
from memex_harness.formats.base import Grounds
from memex_harness.formats.llm_wiki import wiki_sources
from tests.llm_wikis import BISQUE, DYES, GLAZE, KILN, LlmWiki, pdf_of

PAGE = "wiki/concepts/p.md"
ESSAY = "Iron, and the many colours of wood ash glazes.md"
FILES = {
    "raw/put files here.md": "",
    f"raw/{ESSAY}": "Ash runs green.",
    "raw/kiln.md": KILN.replace("title:", "url: https://www.example.org/guides/firing/\ntitle:"),
    "raw/dyes.md": DYES,
    "raw/letters/1.txt": "The clay has come.",
    "raw/letters/2.txt": "The glaze has not.",
    "raw/Clay Notes v1.2": "Ball clay is plastic and fires white.",
    "raw/2405.01234v2.txt": "Celadon owes its green to iron.",
    "wiki/sources/src-visit.md": "Raw source: `raw/kiln.md`\n\nAnd see [[src-vats]].",
    "wiki/sources/src-vats.md": "---\nraw_paths:\n  - raw/dyes.md\nsource_url: https://example.org/vats\n---\n",
    "wiki/sources/dyes.md": "It is known only by its name.",
    "wiki/sources/handbook.md": "---\ntitle: Kiln Handbook\n---\nIt is known only by its title.",
    "wiki/concepts/colour.md": "---\nsources: [src-vats, p]\n---\n",
}
KILN_ONLY, DYES_ONLY = ("raw/kiln.md",), ("raw/dyes.md",)


def grounds_of(wiki, path=PAGE):
    form = wiki.auditor().format
    return form.grounds(form.page(path[:-3], (wiki.root / path).read_text()))


def header(fields):
    return f"---\n{fields}\n---\n{GLAZE}\n"


@pytest.mark.parametrize(
    ("text", "sources"),
    [
        (header("sources: [kiln.md, dyes]"), (*KILN_ONLY, *DYES_ONLY)),
        (header("parsed_text: ../../raw/kiln.md"), KILN_ONLY),
        (header("pdf: inbox/kiln.pdf"), KILN_ONLY),
        (header("来源: Kiln Handbook"), KILN_ONLY),
        (header("source: raw/Clay Notes v1.2.md"), ("raw/Clay Notes v1.2",)),
        (header("sources:\n  - id: a\n    title: Anything\n    resource: raw/kiln.md"), KILN_ONLY),
        (header("sources:\n  - http://example.org/guides/firing#top (retrieved in May)"), KILN_ONLY),
        (header("sources: [https://arxiv.org/abs/2405.01234]"), ("raw/2405.01234v2.txt",)),
        (header('related: ["[[src-visit]]", "[[colour]]"]'), KILN_ONLY),
        (header("source: raw/letters/"), ("raw/letters/1.txt", "raw/letters/2.txt")),
        (header("sources:\n  - letters/*.txt"), ("raw/letters/1.txt", "raw/letters/2.txt")),
        (f"{GLAZE} (source: letters/*.txt — two letters)", ("raw/letters/1.txt", "raw/letters/2.txt")),
        (header("sources: [colour]"), DYES_ONLY),
        (header("tags: [kiln]\ntitle: dyes\nsource_count: 1\ntopic: the-many-colours-of-wood-ash-glazes"), None),
        (header("sources: [the many colours of wood ash glazes.md]"), (f"raw/{ESSAY}",)),
        (header("sources: [Iron and the many colours of wood ash]"), (f"raw/{ESSAY}",)),
        (header("type: source\ntitle: The Many Colours of Wood Ash Glazes"), (f"raw/{ESSAY}",)),
        (header("sources: 3"), None),
        (f"{GLAZE}\n\n## Sources informing this page\n\n- [[src-vats|Vats]], of 2024", DYES_ONLY),
        (f"{GLAZE}\n\n## 相关来源\n\n- **原始文件**: raw/kiln.md\n- **日期**: 2031-01-05", KILN_ONLY),
        (f"{GLAZE} ([[sources/dyes]])", DYES_ONLY),
        (f"{GLAZE} `[[handbook]]`", KILN_ONLY),
        (f"{GLAZE} [It](../../raw/kiln.md?plain=1#L8)", KILN_ONLY),
        (f"{GLAZE} See [[colour]].\n\n```\nsource: raw/kiln.md\n```", None),
    ],
)
def test_a_page_rests_on_whatever_its_names_lead_to(tmp_path, text, sources):
    grounds = grounds_of(LlmWiki.of(tmp_path, {**FILES, PAGE: text}))
    is_summary = "type: source" in text
    assert grounds == Grounds(sources, is_guess=not sources, is_summary=is_summary, named=None if sources else ())


@pytest.mark.parametrize(
    ("files", "name", "sources", "cause"),
    [
        ({}, "raw/gone.md", None, "is not among the sources"),
        ({}, "https://example.org/far", None, "is on the web"),
        ({}, "../../../secret.md", (), "is outside the wiki"),
        ({"raw/a.docx": "PK"}, "a.docx", (), "is of a type"),
        ({"raw/a.md": b"Caf\xe9"}, "a.md", (), "not UTF-8"),
        ({"raw/a.md": "Kilns.".encode("utf-16-le")}, "a.md", (), "not UTF-8"),
        ({"raw/a.md": "# Kilns\n\n## Abstract\n\nWe fired one."}, "a.md", ("raw/a.md",), "is only a stub"),
        ({"raw/a.md": "Abstract: We fired one.\n\n## Findings\n\n- Heat"}, "a.md", ("raw/a.md",), "is only a stub"),
        ({"raw/a.txt": "so then we load the kiln\n" * 80}, "a.txt", ("raw/a.txt",), "may be misheard"),
        ({"raw/a.md": "# Untitled\n\n%PDF-1.4\n2 0 obj"}, "a.md", (), "a PDF that was saved as text"),
        ({".gitignore": "raw/books/\n"}, "raw/books/a.md", (), "git ignores it"),
        ({".gitmodules": "[submodule]\n\tpath = raw/code\n"}, "lib/a.py", (), "submodule"),
    ],
)
def test_what_cannot_be_read_is_named_with_its_cause(tmp_path, files, name, sources, cause):
    found = grounds_of(LlmWiki.of(tmp_path, {**FILES, **files, PAGE: header(f"sources: [{name}]")}))
    assert (found.sources, len(found.unread)) == (sources, 1)
    assert name in found.unread[0] and cause in found.unread[0]


def test_outside_the_source_folders_only_what_is_named_is_read(tmp_path):
    digest = "Notes on raw/kiln.md and raw/dyes.md."
    files = {"README.md": KILN, "private/accounts.txt": "Pay 40.", ".env": "KEY=1", "notes/digest.md": digest}
    files |= {".gitignore": "private/", "private/keys.json": "{}", ".tool/keys.json": "{}"}
    keys = "Keys go in `private/keys.json` or `.tool/keys.json`."
    text = f"{GLAZE} ^[README.md] ^[.env] {keys}\n\n## Sources\n\n- `notes/digest.md`"
    wiki = LlmWiki.of(tmp_path, {"raw/kiln.md": KILN, "raw/dyes.md": DYES, **files, PAGE: text})
    assert set(grounds_of(wiki).sources) == set(wiki.auditor().corpus.chapters) == {"README.md", *KILN_ONLY, *DYES_ONLY}


@pytest.mark.parametrize(
    "files",
    [
        {"openwiki/p.md": header("sources:\n  - resource: repo://src/kiln.py")},
        {
            "openwiki/p.md": GLAZE,
            "openwiki/.claims/p.json": json.dumps({"claims": [{"evidence": [{"resource": "repo://src/kiln.py#L1"}]}]}),
        },
        {"docs/p.md": f"{GLAZE}\n\nSources: [src/kiln.py:1-3]()"},
        {"docs/p.md": "<details>\n<summary>Relevant source files</summary>\n\n- [a](src/kiln.py)\n</details>"},
    ],
)
def test_a_wiki_about_code_rests_on_the_files_that_it_names(tmp_path, files):
    wiki = LlmWiki.of(tmp_path, {"src/kiln.py": f"# {GLAZE}\n", "src/other.py": "x = 1\n", **files})
    assert grounds_of(wiki, next(iter(files))) == Grounds(("src/kiln.py",))
    assert wiki.auditor().corpus.chapters == ["src/kiln.py"]


def test_the_lines_that_openwiki_notes_for_a_statement_are_preferred_for_the_sentence_that_makes_it(tmp_path):
    code = "def cool(kiln):\n    wait(kiln.hours)\n"
    page = header("sources: [repo://src/gas.py, repo://src/wood.py]").replace(GLAZE, "A kiln must wait some hours.")
    wiki = LlmWiki.of(tmp_path, {"src/gas.py": code, "src/wood.py": code, "openwiki/p.md": page})
    for file in ("src/wood.py", "src/gas.py"):
        claim = {"statement": "The kiln must wait for hours.", "evidence": [{"resource": f"repo://{file}#L1-L2"}]}
        wiki.write("openwiki/.claims/p.json", json.dumps({"claims": [claim]}))
        assert json.loads(wiki.run("trace", "--format", "jsonl").stdout)["evidence"][0].startswith(file)
    wiki.write("openwiki/.claims/p.json", '{"claims": [7]}')
    assert grounds_of(wiki, "openwiki/p.md") == Grounds(("src/gas.py", "src/wood.py"))


def test_summaries_whose_raw_files_are_absent_are_no_evidence(tmp_path):
    files = {
        "notes/sources/kiln.md": header("source_file: raw/kiln.pdf"),
        "notes/topics/p.md": header("sources: [kiln]"),
    }
    with pytest.raises(HarnessError, match=r"wiki\.pages_dir=DIR --set wiki\.sources_dir"):
        LlmWiki.of(tmp_path, files).auditor()


def test_of_vast_sources_only_those_that_pages_name_are_indexed(tmp_path, monkeypatch):
    monkeypatch.setattr(wiki_sources, "UNNAMED_SOURCES_BYTES", 100)
    files = {"raw/kiln.md": KILN, "raw/dyes.md": DYES, "wiki/q.md": header("source: kiln"), PAGE: GLAZE}
    wiki = LlmWiki.of(tmp_path, files)
    assert wiki.auditor().corpus.chapters == ["raw/kiln.md"]
    assert "raw/dyes.md: no page names it" in grounds_of(wiki).unread[0]


def test_a_place_has_the_path_of_its_file_and_leads_back_to_its_text(wiki):
    wiki.write("sources/long.txt", "".join(f"Line {number}.\n" for number in range(1, 61)))
    wiki.write("sources/report.pdf", pdf_of("The roof leaks.", BISQUE))
    form = wiki.auditor().format
    lines, pages = map(form.corpus.positions_of, ("long.txt", "report.pdf"))
    places = [form.corpus.place(lines, lines[-2]), form.corpus.place(pages, pages[-1])]
    assert places == ["sources/long.txt:41-60", "sources/report.pdf#page=2"]
    assert [form.paragraphs_at(place)[0].text.split("\n")[0] for place in places] == ["Line 41.", BISQUE]


def test_a_changed_source_is_new_evidence_only_for_the_pages_that_can_rest_on_it(tmp_path):
    pages = {"wiki/fired.md": header("sources: [src-visit]"), "wiki/dyed.md": header("source: dyes"), PAGE: GLAZE}
    wiki = LlmWiki.of(tmp_path, {**FILES, **pages})
    before = wiki.auditor().format
    wiki.write("raw/kiln.md", KILN + "More.\n")
    after = wiki.auditor().format
    changed = [path for path in pages if before.evidence_digest(path[:-3]) != after.evidence_digest(path[:-3])]
    assert changed == ["wiki/fired.md", PAGE]


def test_a_name_that_shares_only_a_long_ending_with_a_source_is_no_misspelling_of_it(tmp_path):
    files = {"raw/kiln-b-architecture-analysis.md": KILN, PAGE: header("sources: [akiln-architecture-analysis.md]")}
    assert grounds_of(LlmWiki.of(tmp_path, files)).sources is None
