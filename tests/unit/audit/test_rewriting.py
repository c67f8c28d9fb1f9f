"""A judge's plain words go into the page, and its markup stays."""

import random
import re

import pyromark
import pytest

from memex_harness import open_wiki
from memex_harness.audit.rewriting import marking, rewriting
from memex_harness.formats.markup import plain_text
from memex_harness.text.language import has_han
from tests.wikis import Wiki

HEAD = "---\ntype: concept\n---\n"


@pytest.fixture(scope="module")
def edited(tmp_path_factory):
    """The body once the claim that holds `words` is rewritten; None if no edit is offered.

    For a list of functions, each of which makes a rewrite of a text, it gives a list, for every claim.
    """
    roots = {language: Wiki.create(tmp_path_factory.mktemp(language), language).root for language in ("en", "zh")}

    def edited(body, words, rewrite):
        auditor, text = open_wiki(roots["zh" if has_han(body) else "en"]).auditor, f"{HEAD}{body}\n"
        claims = [each for each in auditor.checked_claims(auditor.scan_text("page", text)) if each.sourced]

        def after(edit):
            return edit and f"{text[: edit.start]}{edit.new}{text[edit.end :]}".removeprefix(HEAD).removesuffix("\n")

        if isinstance(rewrite, list):
            return [after(rewriting(claim, make(claim.text))) for claim in claims for make in rewrite]
        claim = [each for each in claims if words in each.text][-1]
        return after(marking(claim) if rewrite is None else rewriting(claim, rewrite))

    return edited


@pytest.mark.parametrize(
    ("body", "rewrite", "expected"),
    [
        (
            "The ferry's site strips `<script>` tags, `_id` fields and old cookies.",
            "The ferry's site strips <script> tags and _id fields.",
            "The ferry's site strips `<script>` tags and `_id` fields.",
        ),
        (
            "The ferry's clerk runs `fares list --all` each night.",
            "The ferry's clerk runs fares list each night.",
            "The ferry's clerk runs `fares list` each night.",
        ),
        (
            "The ferry's site strips `<script src>` tags from every page.",
            "The ferry's site strips <script> tags from every page.",
            "The ferry's site strips \\<script> tags from every page.",
        ),
        (
            "[[Edwin Thorne]] built the **old** [ferry](ferry.md) in 1880 (AB-001-001).",
            "Edwin Thorne built the old ferry in 1874.",
            "[[Edwin Thorne]] built the **old** [ferry](ferry.md) in 1874 (AB-001-001).",
        ),
        (
            "[[hale|Captain Hale]] built the ferry of oak (AB-001-001).",
            "Edwin Thorne built the ferry of oak",
            "Edwin Thorne built the ferry of oak (AB-001-001).",
        ),
        (
            "The ferry carried **900 horses** a day (AB-001-002).",
            "The ferry carried 240 passengers a day",
            "The ferry carried **240 passengers** a day (AB-001-002).",
        ),
        (
            "The ferry was a *very famous* boat of oak (AB-001-001).",
            "The ferry was a boat of oak",
            "The ferry was a boat of oak (AB-001-001).",
        ),
        (
            "- The [[ferry]] was sold\n  to a circus in 1911 (AB-001-004).",
            "In 1911 the ferry stopped",
            "- In 1911 the [[ferry]] stopped (AB-001-004).",
        ),
        (
            "| a | b |\n|-|-|\n| [[ferry]] | built in 1880 (AB-001-001) |",
            "ferry | built in 1874",
            "| a | b |\n|-|-|\n| [[ferry]] | built in 1874 (AB-001-001) |",
        ),
        (
            "In 1880 a [wooden ferry](ferry.md) was sold by **Edwin Thorne** to a circus (AB-001-001).",
            "Wooden ferry boats were what Edwin Thorne built in 1874",
            "[Wooden ferry](ferry.md) boats were what **Edwin Thorne** built in 1874 (AB-001-001).",
        ),
        ("| a | b |\n|-|-|\n| ferry | built in 1880 (AB-001-001) |", "ferry | built | 1874", None),
        ("The ferry's mode is `auto` at night.", "The ferry's mode is auto-set.", "The ferry's mode is auto-set."),
        (
            "The ferry's rules were **retired in rev 1.21** and **removed in 1.25**.",
            "The ferry's rules were retired.",
            "The ferry's rules were **retired**.",
        ),
        (
            "The ferry was sold to a circus (AB-001-004).",
            "The ferry [stopped](http://x) <b>for good",
            r"The ferry \[stopped\](http://x) \<b>for good (AB-001-004).",
        ),
        (
            "The ferry ran `old_bell` at noon.",
            "The ferry ran `new_bell *` at noon",
            "The ferry ran `new_bell *` at noon.",
        ),
        ("| a | b | c |\n|-|-|-|\n| ferry | of pine | 1880 (AB-001-001) |", "ferry |", None),
        (
            "| a | b | c |\n|-|-|-|\n| the old ferry boat | | |\n| d | e | f |",
            "the old ferry boat | oak | 1874 | fog",
            None,
        ),
        (
            "**The ferry is the best boat** on the river, as the monks say (AB-001-002).",
            "The ferry is a boat that did not sail in the fog of the river",
            "**The ferry is a boat** that did not sail in the fog of the river (AB-001-002).",
        ),
        ("> 这条渡船虽然破旧，却很快。\n> （001-003）", "这条船虽然破旧……", "> 这条船虽然破旧……\n> （001-003）"),
        (
            '> "It is a poor sort of boat," said Captain Hale, "but the ferry has never lost a man." (AB-001-003)',
            "It is a poor sort of boat, … but it has never drowned a man.",
            '> "It is a poor sort of boat," said Captain Hale, "but it has never drowned a man." (AB-001-003)',
        ),
        ("> 这条渡船虽然破旧，却很快。\n> （001-003）", "这条船虽然破旧……。", "> 这条船虽然破旧……\n> （001-003）"),
        (
            '> "It is a poor sort of boat," said Captain Hale, "but the ferry has never lost a man." (AB-001-003)',
            "It is a poor sort of boat, but it has never drowned a man.",
            None,
        ),
        ("a | b\n-|-\nthe old ferry | built in 1880 (AB-001-001)", "the old ferry | built | 1874", None),
        (
            "**The ferry was the finest vessel** afloat anywhere on earth (AB-001-001).",
            "The ferry was built of oak by a shipwright",
            "The ferry was built of oak by a shipwright (AB-001-001).",
        ),
        ("The ferry (a boat of pine) was built in 1880 (AB-001-001).", "The ferry (of oak was built in 1874", None),
        ("The ferry was sold to a circus (AB-001-004).", "# The ferry stopped", None),
        (
            'Of the ferry Hale said, "a wretched old tub that leaks" (AB-001-003).',
            "a poor sort of boat",
            'Of the ferry Hale said, "a poor sort of boat" (AB-001-003).',
        ),
        (
            "> It is a poor sort of ferry. — Thorne (AB-001-003)",
            "It is a poor sort of boat. — Hale",
            "> It is a poor sort of boat. — Hale (AB-001-003)",
        ),
        (
            "[[沈万山]]在1880年用**铁皮**造了渡船（001-001）。",
            "沈万山在1874年用樟木造了渡船。",
            "[[沈万山]]在1874年用**樟木**造了渡船（001-001）。",
        ),
    ],
)
def test_a_rewrite_keeps_what_it_does_not_change(edited, body, rewrite, expected):
    assert edited(body, next(word for word in ("wretched", "ferry", "渡船") if word in body), rewrite) == expected


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (
            "Ice came (AB-001-004). A [[dragon]] ate the ferry (AB-001-004). Spring followed.",
            "Ice came (AB-001-004). Spring followed.",
        ),
        ("Ice came (AB-001-004). A dragon ate the ferry (AB-001-004). It was green.", None),
        ("A dragon ate two boats (AB-001-004). Nobody missed these boats.", None),
        ("Ice came. It woke a dragon (AB-001-004). It melted.", "Ice came. It melted."),
        ("In 1880 the dragon ate these three boats:\n\n- The ferry", None),
        ("One.\n\n## Beasts\n\n**Seen there:**\n- A dragon ate the ferry.\n\n## End", "One.\n\n## End"),
        ("The ferry is known to have been eaten by:\n\n- A dragon of the river\n\nTwo.", None),
        ("- A wolf ate the oars, or\n- A dragon ate the ferry.\n\nTwo.", None),
        ("- A wolf came, or\n- A dragon ate the ferry, or\n- It sank", "- A wolf came, or\n- It sank"),
        ("- Beasts:\n  - A dragon ate the ferry.\n- Boats", None),
        ("Beasts:\n\n- A dragon ate the ferry.\n- A wolf", "Beasts:\n\n- A wolf"),
        ("One.\n\n| a | b |\n|-|-|\n| dragon | ate the ferry (AB-001-004) |\n\nTwo.", "One.\n\nTwo."),
        (
            "The ice crushed it all (AB-001-004), and a dragon ate the ferry (AB-001-005).",
            "The ice crushed it all (AB-001-004).",
        ),
        (
            "A dragon ate the ferry (AB-001-005), and the ice crushed it (AB-001-004).",
            "And the ice crushed it (AB-001-004).",
        ),
        ("- One\n- **A dragon ate the ferry.**\n- Three", "- One\n- Three"),
        ("A dragon ate the ferry (AB-001-004). 1874. That was the year.", None),
        ("- A dragon ate the ferry.\n  - It was green.", None),
        ("One.\n\n## Beasts\n\nA dragon ate the ferry (AB-001-004).\n\n## End\n\nTwo.", "One.\n\n## End\n\nTwo."),
        ("Hale spoke of it:\n\n> A dragon ate my ferry.\n>\n> (AB-001-003)\n\nTwo.", "Hale spoke of it.\n\nTwo."),
        ("| a | b |\n|-|-|\n| dragon | ate the ferry (AB-001-004) |\n| c | d |", "| a | b |\n|-|-|\n| c | d |"),
    ],
)
def test_a_sentence_goes_with_its_citation_and_leaves_nothing_hanging(edited, body, expected):
    assert edited(body, "dragon", "") == expected


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("The ferry had a [[brass bell]]. It sank.", "The ferry had a [[brass bell]] (unsourced). It sank."),
        ("- **The ferry had a brass bell**", "- **The ferry had a brass bell** (unsourced)"),
        ('The ferry was "a boat of brass."', 'The ferry was "a boat of brass." (unsourced)'),
        ("`bell_1` rang on the ferry at `noon`", "`bell_1` rang on the ferry at `noon` (unsourced)"),
        ("渡船上挂着一口[[铜钟]]。", "渡船上挂着一口[[铜钟]]（无出处）。"),
    ],
)
def test_the_mark_goes_at_the_end_of_the_sentence(edited, body, expected):
    assert edited(body, "ferry" if "ferry" in body else "渡船", None) == expected


def test_whatever_the_markup_the_page_then_reads_as_the_rewrite(edited):
    dice, offered = random.Random(0), 0
    forms = ["{}", "{}", "{}", "**{}**", "_{}_", "[[{}]]", "[[other|{}]]", "[{}](other.md)"]
    for _ in range(40):
        phrases = ["The old ferry", "carried", "many grey horses", "over", "the wide river", "each day"]
        body = " ".join(dice.choice(forms).format(phrase) for phrase in phrases)
        words = " ".join(phrases).split()
        words[(at := dice.randrange(len(words))) : at + dice.randrange(4)] = dice.sample(
            ["oak", "fog", "ice"], dice.randrange(3)
        )
        if after := edited(f"{body} (AB-001-002).", "ferry", " ".join(words)):
            offered += 1
            assert re.sub(" +", " ", plain_text(after)) == f"{' '.join(words)} (AB-001-002).", body
    assert offered > 30


FRAMES = [
    "{a} {b} {c}{cited}{stop}",
    "- One\n- {a} {b}\n  {c}{cited}{stop}\n  - Under\n- Three",
    "1. {a}: {b} ({c}){cited}{stop} {other}{stop}\n2. Two",
    "| x | y | z |\n|-|-|-|\n| {a}   | {b} | {c}{cited} |\n| d | e | f |",
    "| x | y | z |\n|-|-|-|\n| {a} {b} | | |\n| d | e | f |",
    "x | y\n-|-\n{a} {b} | {c}{cited}\nd | e",
    "> “{a} {b},” {other}, “{c}{stop}”{cited}",
    "> {a} {b}\n> {c}{stop}\n>{cited}",
    "{other}: “{a} {b}” {c}{cited}{stop}",
    "**{other}{stop} {a}** {b} {c}{cited}{stop}",
]
PHRASES = [
    {"a": "The old ferry", "b": "carried grey horses", "c": "over the wide river", "other": "Hale told the town"},
    {"a": "那条旧渡船", "b": "载着许多灰马", "c": "渡过宽阔的大河", "other": "船长告诉全镇"},
]
NEW_WORDS = [
    "oak",
    "in fog",
    "樟木",
    "|",
    " | ",
    "“",
    "”",
    "(",
    "`",
    "*",
    "**",
    "_",
    "# ",
    "- ",
    "> ",
    "1. ",
    "……",
    "\n",
    "[[",
]


def structure(markdown):
    """The blocks as a browser gets them, the cells of each row, and the marks that are left unpaired."""
    markdown = re.sub(r"\\\W|\\_| \* ", "%", re.sub(r"\[\[[^][]+]]", "link", markdown))
    html = re.sub("<code>.*?</code>", "code", pyromark.html(markdown, options=pyromark.Options.ENABLE_TABLES))
    blocks = re.findall(r"</?(?:p|li|[ou]l|blockquote|h\d|hr|pre|table|tr)\b", html)
    cells = [line.count("|") for line in markdown.split("\n")] if "<table>" in html else []
    unpaired = [html.count(opening) - html.count(closing) for opening, closing in ("“”", "()", "[]")]
    return blocks, cells, unpaired, re.findall("[*`]|…[.。]|。。", html)


def test_no_accepted_rewrite_changes_the_blocks_or_unbalances_the_markup(edited):
    dice, offered = random.Random(0), 0
    forms = ["{}", "{}", "{}", "**{}**", "*{}*", "[[other|{}]]", "[{}](other.md)"]
    for frame in FRAMES * 4:
        phrases, cited, stop = dice.choice([(PHRASES[0], " (AB-001-002)", "."), (PHRASES[1], "（001-002）", "。")])
        dressed = {name: dice.choice(forms[: 3 if "**" in frame else None]).format(phrases[name]) for name in "abc"}
        body = frame.format(**phrases | dressed, cited=dice.choice([cited, ""]), stop=stop)

        def mangled(text):
            for _ in range(dice.randint(1, 3)):
                at = dice.randrange(len(text) + 1)
                text = text[:at] + dice.choice(NEW_WORDS[: dice.choice([3, None])]) + text[at + dice.randrange(9) :]
            return text.strip() or "oak"

        for after in filter(None, edited(body, "", [mangled] * 25)):
            offered += 1
            assert structure(after) == structure(body), (body, after)
    assert offered > 300
