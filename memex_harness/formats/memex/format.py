"""A memex wiki's source text and language."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from memex_harness import cache
from memex_harness.errors import HarnessError, cause_of
from memex_harness.formats.catalog import Catalog, PageFile, read_page_file
from memex_harness.formats.frontmatter import split_frontmatter
from memex_harness.formats.memex.chapters import headings_in, paragraphs_in, read_pn_source
from memex_harness.layout import Layout
from memex_harness.limits import CHAPTER_BYTES
from memex_harness.text.encoding import decode
from memex_harness.text.language import Language, language_of

if TYPE_CHECKING:
    from memex_harness.index.corpus import Corpus, Paragraph

_STATED_LANGUAGE = re.compile(rb"""^[^\w\n#]*(?:export )?WIKI_LANG *[=:] *["']?(zh|en)""", re.MULTILINE | re.IGNORECASE)
_SAMPLE_FILES, _SAMPLE_BYTES = 12, 8_000


def corpus_digest(layout: Layout, catalog: Catalog) -> str:
    """Raises if the wiki has no source text."""
    if catalog.sources:
        return cache.digest(
            layout.pn_pattern or "", *(f"{slug} {file.text_digest}" for slug, file in catalog.sources.items())
        )
    if catalog.sources_complete and layout.pn_source_file.is_file():
        return cache.digest(layout.pn_source_file.read_bytes())
    unread = f" ({catalog.problems[0]})" if catalog.problems else ""
    raise HarnessError(
        f"{layout.root}: no corpus: no `type: chapter` page under {layout.pages_dir} has [PN] paragraphs, "
        f"and there is no {layout.pn_source_file.relative_to(layout.root)}{unread}"
    )


def open_corpus(layout: Layout, catalog: Catalog, digest: str) -> "Corpus":
    from memex_harness.index.corpus import Corpus

    path = layout.cache_dir / "corpus"
    if stored := Corpus.load(path, digest):
        return stored
    headings: list[str] = []
    corpus = Corpus.of(_paragraphs(layout, catalog, headings), headings)
    corpus.save(path, digest)
    # The mapped file costs only the pages that are read.
    return Corpus.load(path, digest) or corpus


def wiki_language(layout: Layout, catalog: Catalog) -> Language:
    """As the operator set it, or as the wiki states it, or else that of its text."""
    if layout.language:
        return layout.language
    if layout.engine_config_file.is_file() and (
        stated := _STATED_LANGUAGE.search(layout.engine_config_file.read_bytes())
    ):
        return "zh" if stated[1].lower() == b"zh" else "en"
    if layout.kind == "memex" and not catalog.sources:
        return language_of(" ".join(list(read_pn_source(layout.pn_source_file).values())[:200]))
    files = list((catalog.sources or catalog.articles).values())
    return language_of(" ".join(map(_opening_of, files[:: max(1, len(files) // _SAMPLE_FILES)])))


def _opening_of(file: PageFile) -> str:
    try:
        with file.path.open(encoding="utf-8-sig") as opened:
            text = opened.read(_SAMPLE_BYTES)
    except (OSError, UnicodeDecodeError):
        # It has changed since it was listed; scanning it will say how.
        return ""
    return text[split_frontmatter(text)[1] :]


def _paragraphs(layout: Layout, catalog: Catalog, headings: list[str]) -> Iterator["Paragraph"]:
    from memex_harness.index.corpus import Paragraph

    if not catalog.sources:
        for pn, text in sorted(read_pn_source(layout.pn_source_file).items(), key=lambda entry: _in_order(entry[0])):
            yield Paragraph(pn, text, pn.rpartition("-")[0])
    for name, file in sorted(catalog.sources.items(), key=lambda entry: _in_order(entry[0])):
        try:
            data = read_page_file(file.path, CHAPTER_BYTES)
        except OSError as error:
            raise HarnessError(f"{file.path}: {cause_of(error)}") from None
        if cache.digest(data) != file.digest:
            raise HarnessError(f"{file.path}: changed while the corpus was being read; try again")
        text = decode(data)
        headings += headings_in(text)
        yield from (Paragraph(pn, words, name) for pn, words in paragraphs_in(text, layout.pn_pattern))


def _in_order(name: str) -> str:
    """Sorts `ch9` before `ch10`."""
    return re.sub(r"\d+", lambda number: number[0].zfill(8), name)
