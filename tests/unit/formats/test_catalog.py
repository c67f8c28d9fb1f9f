import pytest

from memex_harness.formats.frontmatter import page_types
from tests.llm_wikis import DYES, GLAZE, KILN, LlmWiki
from tests.wikis import Wiki


@pytest.mark.parametrize(
    "copy", ["Kiln 2", "Kiln (1)", "Kiln-DESKTOP-AB12CD3", "Kiln copy", "Kiln 的副本", "Kiln-MacBook-Pro"]
)
@pytest.mark.parametrize(
    ("text", "is_page"),
    [(KILN + GLAZE, False), (KILN.replace("Kiln Handbook", "Kiln Handbook 2"), True), (DYES, True)],
    ids=["near copy", "another title", "another text"],
)
def test_a_page_that_is_named_like_a_copy_is_one_only_if_its_text_is(tmp_path, copy, text, is_page):
    files = {"raw/a.md": DYES, "wiki/Kiln.md": KILN, f"wiki/{copy}.md": text, "wiki/Apollo 13.md": KILN}
    catalog = LlmWiki.of(tmp_path, files).auditor().catalog
    assert set(catalog.articles) == {"wiki/Kiln", "wiki/Apollo 13", *[f"wiki/{copy}"] * is_page}
    assert catalog.leftovers == [str(tmp_path / f"wiki/{copy}.md")] * (not is_page)


def test_a_chapter_in_utf_16_with_no_mark_is_named(tmp_path):
    wiki = Wiki.create(tmp_path / "wiki", "en")
    chapter = wiki.path("chAB-001")
    chapter.write_bytes(chapter.read_text().encode("ascii", "ignore").decode().encode("utf-16-le"))
    done = wiki.run("scan")
    assert (done.returncode, "chAB-001.md: not UTF-8" in done.stderr) == (2, True)


@pytest.mark.parametrize("written", ["!!str chapter", "&kind chapter", ">-\n  chapter"])
def test_a_chapter_is_known_by_any_spelling_of_its_type_though_its_header_is_invalid(written):
    assert page_types(f"type: {written}\ntitle: Part I: The Tower\n") == ["chapter"]
