"""What is noted of an open issue's surroundings, and how its words are found by that after an edit."""

from collections import Counter
from collections.abc import Iterator, Sequence

from memex_harness.audit.following.pieces import (
    ALIKE,
    FEWEST_WORDS,
    SAME,
    PagePieces,
    Piece,
    content_terms,
    share_of,
)
from memex_harness.cache import digest
from memex_harness.findings import Finding, IssueType
from memex_harness.scanners.rules import RULES
from memex_harness.store.issue import Issue
from memex_harness.store.records import Record

# These fault no sentence. Nor is it known what a plug-in's own kinds fault.
_OF_THE_PAGE = {IssueType.TIMELINE_EDITED, IssueType.HIDDEN_TEXT}
_MOST_LOOKALIKES = 40
# Stands for the neighbour of a page's first or last piece.
_EDGE = "-"


def is_followed(found: Finding | Issue) -> bool:
    return bool(found.rank) and found.issue_type in RULES and found.issue_type not in _OF_THE_PAGE


def faulted_terms(finding: Finding) -> set[str]:
    """Those that the source lacks; and of those, just the ones that the message names, such as a wrong number."""
    lacking = content_terms(" ".join(finding.missing))
    named = lacking & content_terms(finding.detail)
    return named or lacking or content_terms(finding.content) - content_terms(finding.evidence)


def bearings_of(pieces: PagePieces, own: Sequence[Piece], words: str) -> Record:
    """The other pieces that might later be taken for these words, and the two that they stand between."""
    wanted, keys = frozenset(content_terms(words)), set(map(_key_of, own))
    # A twin is told apart by its own finding.
    keyed = map(_key_of, pieces.most_like(wanted)[: 2 * _MOST_LOOKALIKES])
    others = [key for key in keyed if key not in keys]
    noted = {"lookalikes": " ".join(others[:_MOST_LOOKALIKES])}
    if not own or not own[0].trace:
        return noted
    before, after = pieces.place_of(own[0]) - 1, pieces.place_of(own[-1]) + 1
    return noted | {"between": " ".join(_digest_at(pieces, at) for at in (before, after))}


class WordFinder:
    """For one text of one page. Two issues of one kind with the same words cannot both live on in one piece."""

    def __init__(self, pieces: PagePieces, still_flagged: Sequence[Finding] = ()) -> None:
        self._pieces = pieces
        self._taken: dict[tuple[str, frozenset[str]], set[Piece]] = {}
        # How many pieces at the head of each ranking are taken, so that twins are not walked over again.
        self._passed: Counter[tuple[str, frozenset[str]]] = Counter()
        for finding in filter(is_followed, still_flagged):
            taken = self._taken.setdefault((finding.issue_type, frozenset(content_terms(finding.content))), set())
            taken.update(pieces.under(finding))

    def run_of(self, issue: Issue, barred: frozenset[Piece] = frozenset()) -> list[Piece]:
        """The pieces in which the issue's words live on, or that were written in their place. None if it is gone."""
        wanted = frozenset(content_terms(issue.words))
        taken = self._taken.setdefault(key := (issue.issue_type, wanted), set())
        ranking, old = self._pieces.most_like(wanted), self._lookalikes(issue, taken) | barred
        while self._passed[key] < len(ranking) and ranking[self._passed[key]] in taken:
            self._passed[key] += 1
        untaken = (ranking[at] for at in range(self._passed[key], len(ranking)))
        best = next((piece for piece in untaken if piece not in old and piece not in taken), None)
        run = self._grown(best, wanted, old, taken) if best else []
        if not _is_what_became_of(run, wanted, issue):
            run = [piece for piece in self._in_its_place(issue) if piece not in old and piece not in taken]
        taken.update(run)
        return run

    def _lookalikes(self, issue: Issue, taken: set[Piece]) -> set[Piece]:
        """Of pieces with the same words, the lookalike is the one that is cited as it was."""
        found: set[Piece] = set()
        for key in str(issue.bearings.get("lookalikes", "")).split():
            same = (piece for piece in self._pieces.by_digest.get(key[:-2], ()) if piece not in found)
            if likeliest := min(same, key=lambda piece: (_key_of(piece) != key, piece not in taken), default=None):
                found.add(likeliest)
        return found

    def _grown(self, best: Piece, wanted: frozenset[str], old: set[Piece], taken: set[Piece]) -> list[Piece]:
        """With the neighbours that hold the rest, since the sentence may have been split."""
        run, lacking, shown, at = [best], set(wanted - best.terms), self._pieces.shown, self._pieces.place_of(best)
        for places in (range(at + 1, len(shown)), range(at - 1, -1, -1)) if best.trace else ():
            for piece in map(shown.__getitem__, places):
                gained = piece.terms & lacking
                is_part = share_of(wanted, gained) >= ALIKE or share_of(piece.terms, wanted) >= SAME
                if not (gained and is_part) or piece in old or piece in taken:
                    break
                run.append(piece)
                lacking -= gained
        return sorted(run, key=lambda piece: piece.span)

    def _in_its_place(self, issue: Issue) -> Iterator[Piece]:
        """The one piece that now stands between the issue's neighbours, if these stand so just once."""
        before, _, after = str(issue.bearings.get("between", "")).partition(" ")
        pieces = self._pieces
        starts = [-1] if before == _EDGE else [pieces.place_of(each) for each in pieces.by_digest.get(before, ())[:2]]
        if len(starts) == 1 and _digest_at(pieces, starts[0] + 2) == after != _digest_at(pieces, starts[0] + 1):
            yield from pieces.shown[starts[0] + 1 : starts[0] + 2]


def _is_what_became_of(run: Sequence[Piece], wanted: frozenset[str], issue: Issue) -> bool:
    held = set().union(*(piece.terms for piece in run))
    # What an earlier edit left of the words may be too little to be found by them.
    if issue.survives and held == content_terms(issue.record["content"]):
        return True
    if len(wanted & held) < min(len(wanted), FEWEST_WORDS):
        return False
    # A looser likeness says something only if every piece that had one before is known.
    is_new = "between" in issue.bearings and len(issue.bearings["lookalikes"].split()) < _MOST_LOOKALIKES
    return share_of(wanted, held) >= SAME or (is_new and share_of(faulted_in(issue), held) >= ALIKE)


def faulted_in(issue: Issue) -> set[str]:
    """The message of an issue that has outlived an edit no longer names them."""
    noted = issue.bearings.get("faulted")
    return faulted_terms(issue.finding) if noted is None else set(str(noted).split())


def _digest_at(pieces: PagePieces, at: int) -> str:
    return pieces.shown[at].digest if 0 <= at < len(pieces.shown) else _EDGE


def _key_of(piece: Piece) -> str:
    return piece.digest + digest(piece.cited)[:2]
