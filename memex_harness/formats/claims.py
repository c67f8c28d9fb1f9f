"""Claims, their citations, and the passages that they are held to. They are the same in every format."""

import copy
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Literal, NamedTuple, Self

from memex_harness.findings import QuoteType
from memex_harness.formats.base import Grounds
from memex_harness.index.corpus import Corpus, Paragraph, text_of
from memex_harness.index.weighted_terms import Statement, TermTable, WeightedTerms
from memex_harness.text.framing import without_framing
from memex_harness.text.normalise import size_in_words
from memex_harness.text.quantities import quantities
from memex_harness.text.quantity import Quantity
from memex_harness.text.quantity_comparison import is_given, respelt
from memex_harness.text.reversal import reversed_clause
from memex_harness.text.roles import swapped_roles
from memex_harness.text.sentences import Span
from memex_harness.text.terms import terms
from memex_harness.traces import Status

# How many paragraphs on each side of a cited one are its neighbours.
NEIGHBOURS = 2
Malformation = Literal["placeholder", "merged", "range", "extra", "brackets", "spelling", "unclosed"]


@dataclass(frozen=True, slots=True)
class Citation:
    """One pair of brackets, or one bare PN."""

    # Where it stands in its block, and in the page.
    start: int
    end: int
    span: Span
    written: str
    pns: tuple[str, ...]
    # The PNs that end a range, which starts at the PN written before them.
    range_ends: frozenset[str] = frozenset()
    paraphrase: bool = False
    fault: Malformation | None = None
    # The page's text for `span` with the fault mended; None if that needs a person.
    corrected: str | None = None


@dataclass(frozen=True, slots=True)
class Quote:
    text: str
    kind: QuoteType
    span: Span
    # The words on each side of it, which may name a speaker.
    before: str
    after: str


@dataclass(eq=False, slots=True)
class Claim:
    """Never changed once made. It is not frozen only because that makes each of thousands slow to build."""

    # The sentence, clause, table row or blockquote that the citations stand after.
    text: str
    span: Span
    # Empty for a sentence that is held to its page's timeline.
    citations: tuple[Citation, ...] = ()
    quotes: tuple[Quote, ...] = ()
    # The uncited sentences between the previous citation and `text`, which these citations may also cover.
    lead: str = ""
    # The block before `text`, cited or not.
    preceding: str = ""
    # The sources that its citations name. None where they name paragraphs of the one source that all pages share.
    grounds: Grounds | None = None
    # Whether its citations name places (PNs, lines or a PDF's pages), and not just whole sources.
    names_places: bool = True
    # Whether they are only links, which may merely mention a source.
    is_mention: bool = False
    # Where the text that its citations cover starts in the page, if that is before `span`.
    covered_from: int | None = None

    @property
    def covers(self) -> Span:
        """What rests on its `grounds`: its own words, and any sentences that share its citations."""
        return self.span if self.covered_from is None else (self.covered_from, self.span[1])

    @property
    def pns(self) -> tuple[str, ...]:
        """As written: of a range, only its ends."""
        return tuple(dict.fromkeys(pn for citation in self.citations for pn in citation.pns))

    @property
    def offset(self) -> int:
        """The place in the page whose line a finding names."""
        return self.citations[0].span[0] if self.citations else self.span[0]

    @property
    def cited_pn(self) -> str:
        return ",".join(self.pns) if self.citations else ""

    @property
    def own_words(self) -> str:
        """The text with a comma in place of each quote of more than a word or two."""
        text = self.text
        for quote in self.quotes:
            text = text.replace(quote.text, ",") if size_in_words(quote.text) > 2 else text
        return text

    @property
    def is_blockquote(self) -> bool:
        return any(quote.kind == "blockquote" for quote in self.quotes)


class NewCitation(NamedTuple):
    """Places that could be cited at this offset of a page: by a new citation, or by those that stand there."""

    offset: int
    runs: list[range]
    citations: tuple[Citation, ...] = ()


@dataclass(eq=False)
class SourcedClaim:
    """A claim with the passages that it is held to."""

    claim: Claim
    # What its page is about: the title and aliases.
    subject: tuple[str, ...]
    # Those that exist, in the source's order.
    paragraphs: list[Paragraph]
    # Where their neighbours and rivals are.
    corpus: Corpus
    # What it cites that does not exist, and its ranges that cannot be read.
    unknown: tuple[str, ...] = ()
    unsound_ranges: tuple[tuple[str, str], ...] = ()
    # Whether we picked the paragraphs for their words, where the writer cited none.
    is_picked: ClassVar[bool] = False
    # Whether any paragraph of the corpus may be the one meant.
    has_rivals: ClassVar[bool] = True

    def held_to(self, paragraphs: list[Paragraph]) -> Self:
        """As if it cited these instead."""
        moved = copy.copy(self)
        moved.paragraphs = paragraphs
        return moved

    @property
    def if_unproven(self) -> Status:
        """Its status where the paragraphs that we picked do not back it."""
        return "uncertain"

    @cached_property
    def weighted(self) -> WeightedTerms:
        """The words that its evidence should hold."""
        return WeightedTerms(Statement(respelt(self.claim.text, self.given), self.subject), self.corpus)

    @cached_property
    def lead_terms(self) -> TermTable | None:
        """Of the uncited sentences before it."""
        return TermTable(terms(without_framing(self.claim.lead)), self.corpus) if self.claim.lead else None

    @property
    def stated(self) -> str:
        """The text whose numbers and dates are checked."""
        return self._as_written

    @cached_property
    def _as_written(self) -> str:
        """Without its framing, and with its own spelling of each number."""
        text = self.claim.text
        is_respelt = self.weighted.statement.text != text
        return without_framing(text, self.corpus.headings.works_in(text)) if is_respelt else self.weighted.text

    @property
    def given(self) -> str:
        """The text that should give them."""
        return text_of(self.paragraphs)

    def excuses(self, quantity: Quantity) -> bool:
        """Whether the surroundings give a number that the passages neither give nor contradict."""
        # A number in the name of the page's subject or of a work is no claim.
        named = [*self.subject, *self.corpus.headings.numbered_in(self.stated)]
        nearby = text_of(self.corpus.with_neighbours(self.paragraphs, NEIGHBOURS))
        return is_given(quantity, "\n".join([*named, nearby])) or self._is_story_time(quantity)

    def reversal_of(self, sentence: str) -> tuple[str, str] | None:
        """A clause of the claim, and the clause of this sentence of its passages that it reverses."""
        return reversed_clause(self.claim.own_words, sentence)

    def roles_swapped_in(self, sentence: str) -> tuple[str, str] | None:
        """Two parties of the claim that stand the other way round in this sentence of its passages."""
        return swapped_roles(self.claim.own_words, sentence)

    def _is_story_time(self, quantity: Quantity) -> bool:
        """A chapter gives its year once, and a paragraph with no year of its own is taken to be in it."""
        if quantity.kind != "year" or any(given.kind == "year" for given in quantities(self.given)):
            return False
        chapter = self.corpus.around(self.paragraphs[0].position, len(self.corpus))
        return any(at in chapter for at in self.corpus.holding(f"{quantity.values[0]:g}").tolist())


class Slip(NamedTuple):
    """One mistake that may have put many citations out: the lines meant are in this source, so far down."""

    source: str
    shift: int


class RangeClaim(SourcedClaim):
    """It cites ranges of lines or pages. Its rivals are in the files that its page names: its writer had those open."""

    has_rivals = False
    # Of its page, and the other sources which that names.
    slug: str
    other_sources: tuple[str, ...]
    # The positions of the paragraphs in each range.
    runs: list[range]
    # Prose about a program has few of its words, and those stand wherever a name is used.
    cites_code: bool

    def passage(self, run: range) -> Paragraph:
        """These paragraphs as one, under the name by which the page would cite them."""
        raise NotImplementedError

    def slips_to(self, run: range) -> set[Slip]:
        """Those that would make the start or the end of its range that of these paragraphs."""
        raise NotImplementedError

    def meant_by(self, slip: Slip) -> list[tuple[range, Paragraph]]:
        """Each of its ranges without the slip. Empty if it cites several files, or there are no such lines."""
        raise NotImplementedError
