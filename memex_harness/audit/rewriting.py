"""Puts a judge's plain words in place of a claim's, and keeps the links, markup and citations around and among them."""

import bisect
import difflib
import re
from collections.abc import Iterator
from typing import NamedTuple

from rapidfuzz import fuzz

from memex_harness import languages
from memex_harness.audit.checked_claims import SIGNED, CheckedClaim
from memex_harness.audit.page_shape import harm_to_shape
from memex_harness.findings import Edit
from memex_harness.formats.claims import Claim
from memex_harness.formats.markdown import parse_blocks
from memex_harness.formats.markup import CODE_SPAN, WIKILINK, plain_text
from memex_harness.formats.page import Page
from memex_harness.regex import regex
from memex_harness.text.language import HAN
from memex_harness.text.normalise import has_words, size_in_words, units

_STOPS, _PAUSES = (languages.characters(f"punctuation.{name}") for name in ("STOPS", "PAUSES"))
_CLOSING_QUOTES, _GAP = languages.characters("punctuation.CLOSING_QUOTES"), " … "
_QUOTE_OPENS = f"(?<=[{re.escape(languages.characters('punctuation.OPENING_QUOTES'))}])"
# Out of 100. With less likeness to the sentence around a quote, a rewrite is of the quote alone.
_OF_THE_SENTENCE = 50
# In characters: how far emphasis may grow beyond twice its length.
_EMPHASIS_SLACK = 8
_TOKEN = regex(rf"\s+|[^\W_{HAN}]+|.")
_LINK = regex(r"\[([^\[\]\n]{1,500})\]\((?:[^()\n]|\([^()\n]*\))*+\)")
_EMPHASIS = regex(r"(\*{1,3}|(?<!\w)_{1,2})(?![\s*_])((?:.|\n(?!\n)){1,1000}?)(?<![\s*_])\1")
# What would be read as markup in the judge's words. A pair of backticks is let through.
_MARKUP = regex(r"`[^`]+`|([\[\]`\\]|(?<! )\*|\*(?! )|<(?=[\w!/?])|(?<!\w)_|_(?!\w)|&(?=#?\w+;))")
_MARGIN = regex(r"[ \t>]*(?:(?:[-*+]|\d+[.)]) +(?:\[[ xX]\] +)?)?")
_HEADING = regex(r"(#+) ")
_SIGNATURE = regex(r"[\s>]*[—―–-]")
_COLON_AT_END = regex(r"[:\uff1a][*_ ]*$")
_POINTS_BACK = regex(languages.pattern("judging.POINTS_BACK"))
_LEADS_ON = regex(rf"(?:{languages.pattern('judging.LEADS_ON')})[*_ ]*$")
_OPENS_LIST = regex(r"\s*(?:[-*+] |\d+[.)] |[>|]|```.*\n?)")
# In words. A longer lead-in states something of its own, and so does not go with its list.
_LONGEST_LABEL = 6


class _Wrapper(NamedTuple):
    """Markup around some words, by its offsets in the page."""

    start: int
    words: range
    end: int
    # A link or code, which names one thing and is wrong around any other words.
    is_name: bool

    @property
    def marks(self) -> list[int]:
        return [*range(self.start, self.words.start), *range(self.words.stop, self.end)]


def marking(claim: CheckedClaim) -> Edit | None:
    """The edit that marks the sentence as the writer's own."""
    assert claim.page
    words = claim.text.rstrip(_STOPS + _PAUSES)
    words += "." * (words.rpartition(" ")[2] == "etc")
    return rewriting(claim, words + languages.known(claim.page.language, "judging.OWN_MARK"))


def says_the_same(claim: CheckedClaim, rewrite: str) -> bool:
    return units(rewrite) == units(claim.text)


def leaning_on(claim: CheckedClaim) -> tuple[int, int] | None:
    """Where the line starts and ends that needs the claim: what its colon brings in, or a sentence that points back."""
    if not (claim.page and claim.sourced) or claim.kind != "claim":
        return None
    end = claim.sourced.claim.span[1]
    blocks = claim.page.prose[bisect.bisect(claim.page.prose, end - 1, key=lambda block: block.offset(0)) - 1 :][:2]
    if not blocks or blocks[0].kind == "row":
        return None
    following = next((each for each in claim.page.sentences_of(blocks[0]) if each.span[0] >= end), None)
    if not following:
        line, _, below = claim.page.text[end - 1 :].partition("\n")
        listed = _OPENS_LIST.match(below) if _COLON_AT_END.search(line) else None
        start = end + len(line) + (listed.end() if listed else 0)
        return (start, (claim.page.text + "\n").find("\n", start)) if listed else None
    pointer = _POINTS_BACK.search(following.text)
    # If both open alike, they point to the same thing.
    return following.span if pointer and not claim.text.startswith(pointer[0]) else None


def rewriting(claim: CheckedClaim, rewrite: str) -> Edit | None:
    """With no words, the claim is taken out. None if the page would not then read as the judge meant."""
    return edit if isinstance(edit := edit_or_hindrance(claim, rewrite), Edit) else None


def edit_or_hindrance(claim: CheckedClaim, rewrite: str) -> Edit | str:
    """As `rewriting`, but says why there is no edit."""
    assert claim.page and claim.sourced
    page, whole = claim.page, claim.sourced.claim
    if not (rewrite := " ".join(rewrite.split())):
        edit = None if whole.span[0] < page.body_start or leaning_on(claim) else _removal(page, whole)
        return (harm_to_shape(page, edit, may_drop_blocks=True) or edit) if edit else "the text around it needs it"
    words, speaker = claim.text, whole.quotes[0].after if claim.kind == "blockquote" else ""
    new_speaker = speaker
    if speaker:
        words = words.removesuffix(SIGNED + speaker)
        rewrite, new_speaker = rewrite.rsplit(SIGNED, 1) if SIGNED in rewrite else (rewrite, speaker)
    sentence, words = " ".join(whole.text.split()), " ".join(words.split())
    # The rewrite of a quote may be of its words alone, or of the sentence that holds it.
    is_of_the_sentence = fuzz.ratio(rewrite, sentence) > max(fuzz.ratio(rewrite, words), _OF_THE_SENTENCE)
    if words != sentence and not is_of_the_sentence and not (rewrite := _requoted(sentence, words, rewrite)):
        return f"it must have as many parts as the quote, with `{_GAP}` between them"
    edit = _reworded(page, whole, _ending_as(sentence, rewrite))
    if edit and new_speaker != speaker:
        at = page.text.find(speaker, edit.end, edit.end + 300)
        signed = f"{edit.new}{page.text[edit.end : at]}{_as_text(new_speaker)}"
        edit = Edit(edit.start, at + len(speaker), signed, certain=False, judged=True) if at >= 0 else None
    if not edit:
        return "its words cannot be told from the markup among them"
    return "it changes nothing" if edit.new == page.text[edit.start : edit.end] else harm_to_shape(page, edit) or edit


def _requoted(sentence: str, quote: str, rewrite: str) -> str:
    """A quote that narration interrupts is shown in parts, and the narration stays. Empty if the parts do not match."""
    olds, news = ([quote], [rewrite]) if quote in sentence else (quote.split(_GAP), rewrite.split(_GAP))
    if len(olds) != len(news):
        return ""
    written, done = "", 0
    for old, new in zip(olds, news, strict=True):
        found = (re.compile(before + re.escape(old)).search(sentence, done) for before in (_QUOTE_OPENS, ""))
        if not (place := next(filter(None, found), None)):
            return ""
        written, done = written + sentence[done : place.start()] + _ending_as(old, new), place.end()
    return written + sentence[done:]


def _ending_as(old: str, new: str) -> str:
    """A sentence's stop may stand after its citation, and so outside its words. An ellipsis takes no stop."""
    words, stop = new.rstrip(_STOPS + _PAUSES), old[len(old.rstrip(_STOPS + _PAUSES)) :]
    if new.endswith("..."):
        return new
    stop = "." if stop == "..." else stop
    is_ended = words.endswith("…") or (words == new and words.rstrip(_CLOSING_QUOTES).endswith((*_STOPS, "…")))
    return words if is_ended and stop in _STOPS else words + stop


def _reworded(page: Page, claim: Claim, new: str) -> Edit | None:
    # Where the claim's text has its backticks, they are words like any other.
    wrappers = [
        each for each in _wrappers(page.text, *claim.span) if page.text[each.start] != "`" or "`" not in claim.text
    ]
    if not (old := _placed_tokens(page, claim, wrappers)):
        return None
    new = _with_code_of(claim.text, new)
    start = min([claim.span[0], old[0][1][0], *(wrapper.start for wrapper in wrappers)])
    end = max([claim.span[1], *(wrapper.end for wrapper in wrappers)])
    # What becomes of each of the page's characters, and what is put in before it.
    kept, put = {at: page.text[at] for at in range(start, end)}, dict.fromkeys(range(start, end + 1), "")
    marks = {found.start() for found in _MARKUP.finditer(new) if found[1]}
    written = ["\\" * (token.start() in marks) + token[0] for token in _TOKEN.finditer(new)]
    before, after = map(_tokens_in_their_roles, (claim.text, new))
    matcher = difflib.SequenceMatcher(None, before, after, autojunk=False)
    replaced: set[int] = set()
    for change, first, last, *theirs in matcher.get_opcodes():
        if change != "equal":
            gone = [at for _, places in old[first:last] for at in places]
            kept |= dict.fromkeys(gone, "")
            put[gone[0] if gone else _gap_before(old, first, wrappers)] += "".join(written[slice(*theirs)])
            replaced.update(gone if change == "replace" else ())
    characters = [at for token, places in old if token != " " for at in places]
    for wrapper in wrappers:
        if not wrapper.is_name and _has_lost_its_bounds(wrapper, characters, replaced, put):
            kept |= dict.fromkeys(wrapper.marks, "")
        else:
            _settle(wrapper, page.text, kept, put)
    text = "".join(put[at] + kept.get(at, "") for at in range(start, end + 1))
    for wrapper in wrappers:
        text = text if kept[wrapper.start] else _wrapped_again(text, wrapper, page.text)
    return Edit(start, end, text, certain=False, judged=True)


def _with_code_of(old: str, new: str) -> str:
    """What was code stays code, though the judge writes it bare or drops its last words."""
    for code in CODE_SPAN.finditer(old):
        words, ticks = code[0].strip("`").split(" "), code["ticks"]
        for kept in range(len(words), min(2, len(words)) - 1, -1) if code[0] not in new else ():
            bare = re.escape(" ".join(words[:kept]))
            found = re.finditer(rf"`[^`]+`|(?<![\w-])({bare})(?![\w-])", new, re.ASCII)
            if place := next((each for each in found if each[1]), None):
                new = f"{new[: place.start()]}{ticks}{place[1]}{ticks}{new[place.end() :]}"
                break
    return new


def _tokens_in_their_roles(text: str) -> list[tuple[str, bool, bool]]:
    """One that leaves code is a new one, since it may then need an escape. The last stop matches no point within."""
    text = " ".join(text.split())
    code = {at for found in CODE_SPAN.finditer(text) for at in range(*found.span())}
    return [
        (token[0], token.start() in code, token.end() == len(text) and token[0] in _STOPS)
        for token in _TOKEN.finditer(text)
    ]


def _wrapped_again(new: str, lost: _Wrapper, text: str) -> str:
    """Puts markup back around its words, wherever they have moved."""
    opening, closing = text[lost.start : lost.words.start], text[lost.words.stop : lost.end]
    words = r"\s+".join(map(re.escape, text[lost.words.start : lost.words.stop].split()))
    # A bare link's words are its target, and code is to be typed as it stands.
    flags = re.ASCII | (0 if opening == "[[" or "`" in opening else re.IGNORECASE)
    names = [each for each in _wrappers(new, 0, len(new)) if each.is_name]
    for found in re.finditer(rf"(?<![\w\\-]){words}(?![\w-])", new, flags):
        if not any(each.start < found.end() and found.start() < each.end for each in names):
            return f"{new[: found.start()]}{opening}{found[0]}{closing}{new[found.end() :]}"
    return new


def _has_lost_its_bounds(emphasis: _Wrapper, characters: list[int], replaced: set[int], put: dict[int, str]) -> bool:
    """Whether it would start or end by chance: the words on both sides of an edge are new, or it has swollen."""
    edges = (bisect.bisect_left(characters, edge) for edge in (emphasis.words.start, emphasis.words.stop))
    inner = [characters[at - 1 : at + 1] for at in edges if 0 < at < len(characters)]
    added = sum(len(put[at]) - (at in replaced) for at in emphasis.words)
    return any(map(replaced.issuperset, inner)) or (bool(inner) and added > len(emphasis.words) + _EMPHASIS_SLACK)


def _settle(wrapper: _Wrapper, text: str, kept: dict[int, str], put: dict[int, str]) -> None:
    """Keeps the markup where it still fits its words."""
    old = text[wrapper.words.start : wrapper.words.stop]
    new = "".join(put[at] + kept[at] for at in wrapper.words)
    if new == old:
        return
    is_code = text[wrapper.start] == "`"
    if not new.strip() or (wrapper.is_name and not (is_code and new.count(" ") <= old.count(" "))):
        kept |= dict.fromkeys(wrapper.marks, "")
    else:
        # Emphasis neither opens nor closes beside a space.
        kept |= dict.fromkeys(wrapper.words, "")
        put |= dict.fromkeys(wrapper.words, "")
        kept[wrapper.words.start] = re.sub(r"\\(.)", r"\1", new.strip()) if is_code else new.strip()
        put[wrapper.start] += " " * new.startswith(" ")
        put[wrapper.end] = " " * new.endswith(" ") + put[wrapper.end]


def _wrappers(text: str, start: int, end: int) -> list[_Wrapper]:
    """Those that touch this span, the inner ones first."""
    first, last = max(0, text.rfind("\n\n", 0, start)), (text + "\n\n").find("\n\n", end)
    names = [
        _Wrapper(each.start(), range(*each.span(2)), each.end(), True) for each in WIKILINK.finditer(text, first, last)
    ]
    names += [
        _Wrapper(each.start(), range(*each.span(1)), each.end(), True) for each in _LINK.finditer(text, first, last)
    ]
    for code in CODE_SPAN.finditer(text, first, last):
        ticks = len(code["ticks"])
        names.append(_Wrapper(code.start(), range(code.start() + ticks, code.end() - ticks), code.end(), True))
    within = {at for name in names for at in range(name.start, name.end)}
    stressed = (each for each in _EMPHASIS.finditer(text, first, last) if each.start() not in within)
    found = names + [_Wrapper(each.start(), range(*each.span(2)), each.end(), False) for each in stressed]
    return sorted(
        (each for each in found if each.words.start < end and start < each.words.stop), key=lambda w: len(w.words)
    )


def _placed_tokens(page: Page, claim: Claim, wrappers: list[_Wrapper]) -> list[tuple[str, list[int]]]:
    """Each word, mark and space of the claim, with where its characters stand in the page. Empty if that is unclear."""
    cited = {at for citation in claim.citations for at in range(*citation.span)}
    hidden = cited.union(*(wrapper.marks for wrapper in wrappers))
    shown = _shown_characters(page, claim, hidden)
    placed: list[tuple[str, list[int]]] = []
    for token in _TOKEN.findall(" ".join(claim.text.split())):
        places = [next((at for at, found in shown if found == wanted), -1) for wanted in token.strip()]
        if -1 in places:
            return []
        placed.append((token, places))
    for index, (token, places) in enumerate(placed):
        if token == " ":
            gap = range(placed[index - 1][1][-1] + 1, placed[index + 1][1][0])
            places += (at for at in gap if page.text[at] in " \t\n>" and at not in hidden)
        elif page.text[places[0] - 1 : places[0] + 1] == f"\\{token}":
            places.insert(0, places[0] - 1)
    return placed


def _shown_characters(page: Page, claim: Claim, hidden: set[int]) -> Iterator[tuple[int, str]]:
    start, end = claim.span
    for block in parse_blocks(page.text, page.body_start, keep_code=True) if "<" in page.text[start:end] else ():
        shown = ((block.offset(index), character) for index, character in enumerate(block.text))
        yield from (each for each in shown if start <= each[0] < end and each[0] not in hidden)
    yield from ((at, page.text[at]) for at in range(start, end) if at not in hidden)


def _gap_before(old: list[tuple[str, list[int]]], index: int, wrappers: list[_Wrapper]) -> int:
    """Where new words go between two that are kept: outside any markup that ends or starts there."""
    before = next((places for _, places in reversed(old[:index]) if places), None)
    at = before[-1] + 1 if before else old[0][1][0]
    for wrapper in wrappers:
        if at == (wrapper.words.stop if before else wrapper.words.start):
            at = wrapper.end if before else wrapper.start
    return at


def _as_text(words: str) -> str:
    return _MARKUP.sub(lambda found: f"\\{found[1]}" if found[1] else found[0], words)


def _removal(page: Page, claim: Claim) -> Edit | None:
    """Takes out the words with their own citations and stop, and their lines if nothing else stands on those."""
    text, (start, end) = page.text, claim.span
    for wrapper in _wrappers(text, start, end):
        if start <= wrapper.words.start and wrapper.words.stop <= end + 1:
            start, end = min(start, wrapper.start), max(end, wrapper.end)
        elif wrapper.start < start < wrapper.end <= end or start <= wrapper.start < end < wrapper.words.stop:
            return None
    # A citation stays while it covers other words.
    is_alone_cited = claim.names_places and claim.covers == claim.span
    is_alone_cited |= not has_words(_MARGIN.sub("", text[_line_start(text, start) : start], count=1))
    for citation in claim.citations:
        is_next = is_alone_cited and not has_words(text[end : citation.span[0]])
        if end <= citation.span[0] and (claim.is_blockquote or is_next):
            end = citation.span[1]
    line_start, line_end = _line_start(text, start), (text + "\n").find("\n", end)
    margin = _MARGIN.match(text, line_start)
    assert margin
    head, tail = text[margin.end() : start], text[end:line_end]
    is_row = any(each.kind == "row" and line_start <= each.offset(0) < line_end for each in page.blocks)
    if is_row and (has_words(head) or has_words(tail)):
        # Its other cells are not the judge's to delete.
        return None
    if not has_words(head) and (not has_words(tail) or _SIGNATURE.match(tail)):
        return _without_lines(page, line_start, line_end, is_quote=claim.is_blockquote)
    rest, before = tail.lstrip(" "), head.rstrip(" ")
    is_ended = text[claim.span[1] - 1] in _STOPS
    if before.endswith(tuple(_PAUSES)) and (is_ended or not has_words(rest) or rest[0] in _STOPS):
        # It was the last clause of its sentence, whose stop stays.
        stop = text[claim.span[1] - 1] * is_ended
        return Edit(start - len(head) + len(before) - 1, end, stop, certain=False, judged=True)
    after = rest.lstrip(_STOPS + _PAUSES)
    if not has_words(after) or after.lstrip(" ").startswith(("^[", "[^")):
        return Edit(start - len(head) + len(before), line_end - len(after), "", certain=False, judged=True)
    words = after.lstrip(" ")
    opening = words[0].upper() if text[start].isupper() and rest[0] in _PAUSES else words[0]
    return Edit(start, line_end - len(words) + 1, opening, certain=False, judged=True)


def _without_lines(page: Page, start: int, end: int, *, is_quote: bool) -> Edit | None:
    """Also takes what would be left hanging: a quote's signature, a table's head, a list's label, an empty heading."""
    above, below = page.text[page.body_start : start].split("\n")[:-1], page.text[end + 1 :].split("\n")
    own = page.text[start:end]
    if below[0].strip() and _indent(below[0]) > _indent(own):
        return None
    while is_quote and below[0].startswith(">") and (not has_words(below[0]) or _SIGNATURE.match(below[0])):
        end += len(below.pop(0)) + 1
        below = below or [""]
    following, count, stop = next((line for line in below if line.strip()), ""), len(above), ""
    if "|" in own and "|" not in below[0] and above[1:] and "|" in above[-1] and not has_words(above[-1]):
        del above[-2:]
    lead_in = next((line for line in reversed(above) if line.strip()), "")
    goes_on = _OPENS_LIST.match(following) and _indent(following) >= _indent(own)
    if _OPENS_LIST.match(lead_in) and not goes_on and _LEADS_ON.search(lead_in):
        return None
    if _COLON_AT_END.search(lead_in) and not (goes_on or _HEADING.match(lead_in)):
        if is_quote:
            stop = languages.known(page.language, "punctuation.STOPS")[0]
        elif size_in_words(plain_text(lead_in)) > _LONGEST_LABEL or _OPENS_LIST.match(lead_in):
            return None
        else:
            del above[len(above) - 1 - above[::-1].index(lead_in) :]
    if not below[0].strip() or len(above) < count:
        _drop_blank_lines(above)
        heading, next_heading = _HEADING.match(above[-1] if above else ""), _HEADING.match(following)
        if heading and len(heading[1]) > 1 and (not following or (next_heading and next_heading[1] <= heading[1])):
            above.pop()
            _drop_blank_lines(above)
    start, new = page.body_start + sum(len(line) + 1 for line in above), ""
    if stop and (colon := _COLON_AT_END.search(above[-1])):
        start, new = start - len(colon[0]) - 1, f"{stop}{colon[0][1:]}\n"
    return Edit(start, min(end + 1, len(page.text)), new, certain=False, judged=True)


def _drop_blank_lines(lines: list[str]) -> None:
    while lines and not lines[-1].strip():
        lines.pop()


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(" "))


def _line_start(text: str, at: int) -> int:
    return text.rfind("\n", 0, at) + 1
