"""Holds a claim to the lines, or the pages of a PDF, that it cites."""

from dataclasses import replace

from memex_harness import languages
from memex_harness.formats.claims import Claim, RangeClaim, Slip
from memex_harness.formats.llm_wiki.coverage import targets_of
from memex_harness.formats.llm_wiki.links import links_in, naming_digits
from memex_harness.formats.llm_wiki.references import Lines
from memex_harness.formats.llm_wiki.source_text import LineCorpus, joined, lines_of, locator
from memex_harness.formats.page import Page
from memex_harness.formats.readers import CODE, reader_of
from memex_harness.index.corpus import Paragraph, text_of
from memex_harness.index.places import find_places
from memex_harness.regex import regex
from memex_harness.text.quantity import Quantity
from memex_harness.text.quantity_comparison import is_given
from memex_harness.text.sentences import sentences

# In paragraphs. Enough lines hold the words of any claim, so only the best places of a longer range count.
_LONGEST_RANGE = 60
# In pages. A paper may have a cover, and a book a twentieth of its pages before the one that has 1 printed on it.
_MOST_FRONT_MATTER = 40
_ASIDE = regex(rf"(?:[(（][^()（）]*|{languages.pattern('citing.EXAMPLE')}(?:[^.。]|\.\S)*)\Z")


class FileClaim(RangeClaim):
    corpus: LineCorpus

    def __init__(self, claim: Claim, page: Page, corpus: LineCorpus, page_sources: tuple[str, ...]) -> None:
        targets = targets_of(*claim.citations)
        missing = tuple(target.reference.name for target in targets if target.is_missing)
        # With a source gone, nobody can say that a quote or a number is false.
        super().__init__(replace(claim, quotes=()) if missing else claim, page.names, [], corpus, missing)
        self._targets = {source.name: target for target in reversed(targets) if (source := target.readable)}
        self._ranges = [
            (each.readable.name, (min(at), max(at))) for each in targets for at in each.ranges if each.readable
        ]
        self.slug, self.other_sources = page.slug, tuple(name for name in page_sources if name not in self._targets)
        self._page_text = page.text
        self.cites_code = any(reader_of(corpus.sources[name].path) is CODE for name in self._targets)
        self.runs = [self._run_of(*cited) for cited in self._ranges]
        self._long = {at for run in self.runs if len(run) > _LONGEST_RANGE for at in run}
        runs = [run for run in self.runs if len(run) <= _LONGEST_RANGE]
        if claim.text and self._long:
            texts = [claim.text, *(part for quote in claim.quotes for part in sentences(quote.text))]
            files, long = list(map(corpus.positions_of, self._targets)), [run for run in self.runs if run not in runs]
            found = find_places(texts, corpus, files, [long] * len(texts))
            within = [run for each in found for best, run in each.places if best in self._long]
            runs += within or [long[0][:1]]
        self.paragraphs = [corpus[at] for at in sorted({at for run in runs for at in run})]

    def passage(self, run: range) -> Paragraph:
        paragraphs = [self.corpus[at] for at in run]
        return joined(paragraphs, self._name_of(paragraphs[0].chapter))

    def slips_to(self, run: range) -> set[Slip]:
        first, last = self.corpus[run[0]], self.corpus[run[-1]]
        own = (lines for name, lines in self._ranges if name == first.chapter)
        shifts = (shift for start, end in own for shift in (lines_of(first)[0] - start, lines_of(last)[1] - end))
        return {Slip(first.chapter, shift) for shift in shifts if shift}

    def meant_by(self, slip: Slip) -> list[tuple[range, Paragraph]]:
        source, meant = self.corpus.sources[slip.source], []
        # Only the cited file's lines move, and only another file is mistaken for it.
        is_possible = (
            slip.source in self._targets and len(self._ranges) == 1 if slip.shift else slip.source not in self._targets
        )
        if len(self._targets) != 1 or not is_possible:
            return []
        for first, last in ((first + slip.shift, last + slip.shift) for _, (first, last) in self._ranges):
            run = self.corpus.within(slip.source, (first, last))
            if first < 1 or last > source.line_count or not 0 < len(run) <= _LONGEST_RANGE:
                return []
            pn = self._name_of(slip.source) + locator(first, last, source.is_paged)
            meant.append((run, Paragraph(pn, text_of([self.corpus[at] for at in run]), slip.source, run.start)))
        return meant

    @property
    def stated(self) -> str:
        return "" if self.unknown else self._as_written

    def excuses(self, quantity: Quantity) -> bool:
        # The claim may start or end within a link.
        text = self._page_text[max(0, self.claim.span[0] - 2) : max(self.claim.span[1], self.claim.offset)]
        if any(quantity.written in text[slice(*span)] for link in links_in(text) for span in naming_digits(text, link)):
            return True
        if self.cites_code or _is_the_writers_own(self.stated[: quantity.start]) or super().excuses(quantity):
            return True
        return is_given(quantity, text_of([self.corpus[at] for at in sorted(self._long)]))

    def _name_of(self, source: str) -> str:
        target = self._targets.get(source)
        return target.reference.name if target and not target.meaning.is_misspelt else source

    def _run_of(self, name: str, lines: Lines) -> range:
        """A writer may mean the number that is printed on a PDF's page, which does not count its front matter."""
        source = self.corpus.sources[name]
        front_matter = min(_MOST_FRONT_MATTER, 1 + source.line_count // 20) if source.is_paged else 0
        return self.corpus.within(name, (lines[0], lines[1] + front_matter))


def _is_the_writers_own(before: str) -> bool:
    """Whether a number after these words stands in code, in brackets or in an example."""
    return before.count("`") % 2 == 1 or _ASIDE.search(before[-250:]) is not None
