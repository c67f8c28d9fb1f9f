"""Whether an edit of some words leaves the Markdown around them as it was."""

import re
from collections import Counter
from typing import Any, NamedTuple

import pyromark

from memex_harness import languages
from memex_harness.findings import Edit
from memex_harness.formats.frontmatter import split_frontmatter, yaml_fields
from memex_harness.formats.markup import WIKILINK
from memex_harness.formats.page import Page
from memex_harness.regex import regex

_OPTIONS = pyromark.Options.ENABLE_TABLES | pyromark.Options.ENABLE_FOOTNOTES | pyromark.Options.ENABLE_STRIKETHROUGH
_INLINE = {"Emphasis", "Strong", "Strikethrough", "Link", "Image"}
# Marks that stand for themselves.
_LITERAL = regex(r"\\[^\w\s]|\\_|(?<=\S )\*(?= )")
_STRAY = regex(r"[*`]|~~|(?<!\w)_|_(?!\w)")
_PAIRS = [pair for language in ("en", "zh") for pair in languages.known(language, "punctuation.PAIRS").split()]
_STOPS = re.escape(languages.characters("punctuation.STOPS") + languages.characters("punctuation.PAUSES"))
# Not the points of an ellipsis, nor an abbreviation's before a comma.
_DOUBLED_STOP = regex(rf"(?!\.[.,;:]|[!?]{{2}}|::|…,)[{_STOPS}…][{_STOPS}]")


class _Shape(NamedTuple):
    # Each block as it opens, and each row with its number of cells.
    blocks: list[str]
    # What a reader would take for a slip: stray marks of markup, unpaired quotes and brackets, doubled stops.
    slips: Counter[str]


def harm_to_shape(page: Page, edit: Edit, *, may_drop_blocks: bool = False) -> str:
    """Empty if the paragraphs that it touches have the same blocks afterwards, and no new slip."""
    text = page.text
    if edit.start < page.body_start:
        return "" if _keeps_header(text, edit) else "YAML would misread it; add no colon, # or quotation mark"
    start, end = max(page.body_start, text.rfind("\n\n", 0, edit.start)), (text + "\n\n").find("\n\n", edit.end)
    old, new = _shape_of(text[start:end]), _shape_of(f"{text[start : edit.start]}{edit.new}{text[edit.end : end]}")
    remaining = iter(old.blocks)
    is_alike = all(block in remaining for block in new.blocks) if may_drop_blocks else old.blocks == new.blocks
    if not is_alike:
        is_in_table = "Table" in old.blocks
        return "it changes the cells of its row" if is_in_table else "it changes the paragraph or list around it"
    return next((f"it leaves {slip}" for slip in new.slips - old.slips), "")


def _keeps_header(text: str, edit: Edit) -> bool:
    """YAML must read the new words as they are written, and every other field as before."""
    edited = f"{text[: edit.start]}{edit.new}{text[edit.end :]}"
    old, new = (yaml_fields(split_frontmatter(each)[0]) or {} for each in (text, edited))
    changed = [" ".join(str(new.get(key)).split()) for key in old | new if old.get(key) != new.get(key)]
    return not old or (len(changed) == 1 and " ".join(edit.new.split()) in changed[0])


def _shape_of(markdown: str) -> _Shape:
    source = _LITERAL.sub("%", WIKILINK.sub("link", markdown.lstrip())).encode()
    events: Any = pyromark.events_with_range(source.decode(), options=_OPTIONS)
    blocks, shown = [], []
    for event, place in events:
        name, value = (event, "") if isinstance(event, str) else next(iter(event.items()))
        tag = next(iter(value)) if isinstance(value, dict) else value
        if name == "Start" and tag in ("TableHead", "TableRow"):
            # The parser fills a short row, and cuts a long one.
            row = source[place["start"] : place["end"]].strip()
            blocks.append(f"{tag} {row.count(b'|')} {row.startswith(b'|')} {row.endswith(b'|')}")
        elif name == "Rule" or (name == "Start" and tag not in _INLINE):
            blocks.append(tag or name)
        if name == "Text":
            shown.append(value)
        elif name == "Code" or (name in ("Start", "End") and tag not in _INLINE):
            shown.append(" code " if name == "Code" else " ")
    words = "".join(shown)
    slips = Counter(f"a stray {mark}" for mark in _STRAY.findall(words))
    slips["two stops in a row"] = len(_DOUBLED_STOP.findall(words))
    for opening, closing in _PAIRS:
        unpaired = words.count(opening) % 2 if opening == closing else words.count(opening) - words.count(closing)
        slips[f"an unpaired {opening if unpaired > 0 else closing}"] = abs(unpaired)
    return _Shape(blocks, slips)
