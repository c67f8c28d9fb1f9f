import pytest
from hypothesis import given
from hypothesis import strategies as st

from memex_harness.formats.brain.folder import looks_like_brain
from memex_harness.formats.timeline.entries import parse_timeline_page, parts_of
from memex_harness.formats.timeline.page_names import is_page, slug_of
from memex_harness.formats.timeline.zones import has_timeline, split_zones
from tests.brains import HIRED, OPENED, TRUTH, Brain, page


def entries(timeline):
    found = parse_timeline_page(f"{TRUTH}\n\n<!-- timeline -->\n\n{timeline}\n").entries
    return [(entry.date, entry.source, entry.summary, entry.detail) for entry in found]


@pytest.mark.parametrize("sentinel", ["<!-- timeline -->", "<!--timeline-->", "  --- TimeLine ---", "---"])
@pytest.mark.parametrize("save", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n"), lambda text: "\n" + text])
def test_each_sentinel_splits_the_page_however_it_was_saved(sentinel, save):
    zones = split_zones(save(page().replace("<!-- timeline -->", sentinel)))
    assert zones.compiled_truth == TRUTH
    assert zones.timeline.splitlines() == ["## Timeline", "", OPENED, HIRED]


@pytest.mark.parametrize(
    "body",
    [
        "Rye.\n\n---\n\nWheat.",
        "Rye.\n\n<!-- Timeline -->\n\nWheat.",
        "Rye.\n\n~~~\n<!-- timeline -->\n~~~",
        "Rye.\n\n---\n\n## History of rye\nIt came from the east.",
        f"Rye.\n\n## Timeline\nSome prose.\n{OPENED}",
        f"## Timeline\n{OPENED}",
    ],
)
def test_what_only_resembles_a_timeline_is_compiled_truth(body):
    assert split_zones(body).compiled_truth == body
    assert not has_timeline(body)


def test_a_dated_list_is_the_timeline_of_a_page_with_no_sentinel():
    zones = split_zones(f"Rye.\n\n## History\n{OPENED}\n  In snow.\n\n## Address\nMill Lane.\n")
    assert zones.compiled_truth == "Rye.\n\n## Address\nMill Lane."
    assert zones.timeline == f"## History\n{OPENED}\n  In snow."


def test_a_fence_left_open_does_not_hide_the_timeline():
    assert split_zones(page("Rye.\n```")).timeline.endswith(HIRED)


@pytest.mark.parametrize("header", ["---\ntags: [rye\n---\n", "---\ntitle: Rye\n\n"])
def test_broken_frontmatter_is_neither_truth_nor_a_sentinel(header):
    zones = split_zones(f"{header}Rye is sour.\n\n---\n\n## Timeline\n{OPENED}\n")
    assert (zones.compiled_truth, zones.timeline) == ("Rye is sour.", f"## Timeline\n{OPENED}")


@pytest.mark.parametrize(
    "opening",
    [
        "- **2030-02-11** |",
        "- 2030-02-11 |",
        "* **2030-2-11**:",
        "- 2030/02/11 —",
        "- **2030-02-11 14:05** |",
        "- **2030年2月11日** ｜",
        "- ２０３０-02-11：",
        "- Feb 11, 2030 -",
        "1. 11 February 2030:",
        "**2030-02-11** |",
    ],
)
def test_dates_are_read_as_people_type_them(opening):
    assert entries(f"{opening} Ledger — Lit the oven") == [("2030-02-11", "Ledger", "Lit the oven", "")]


@pytest.mark.parametrize(
    ("text", "source", "summary"),
    [
        ("Lit the oven", "markdown", "Lit the oven"),
        ("[Fair - 2](fair.md) – Won (rye - dark)", "[Fair - 2](fair.md)", "Won (rye - dark)"),
        ("Correction: nine bakers", "markdown", "Correction: nine bakers"),
        ("Shut - no flour [Source: Ann, 2030-02-12]", "Ann", "Shut - no flour [Source: Ann, 2030-02-12]"),
    ],
)
def test_a_bullets_source_ends_at_the_first_dash_outside_brackets(text, source, summary):
    assert entries(f"- **2030-02-11** | {text}") == [("2030-02-11", source, summary, "")]


def test_detail_belongs_to_its_entry_and_its_citation_makes_no_second_one():
    assert entries(
        "- **2030-02-11** |\n- **2030-02-12** | Ann — Baked\n  Forty loaves.\n  [Source: Ann, 2030-02-13]\n\n"
        "### 2030-03-01 — Flood\nThe cellar filled.\n\nIt dried. [Source: Ann, 2030-03-02]\n## Links\nNone."
    ) == [
        ("2030-02-12", "Ann", "Baked", "Forty loaves. [Source: Ann, 2030-02-13]"),
        ("2030-03-01", "markdown", "Flood", "The cellar filled.\n\nIt dried. [Source: Ann, 2030-03-02]"),
    ]


@pytest.mark.parametrize(
    ("citation", "expected"),
    [
        ("[Source: Ann, by post, 2030-02-11 2:00 PM PT]", [("2030-02-11", "Ann, by post")]),
        ("[来源：账本，2030年2月11日]", [("2030-02-11", "账本")]),
        ("[Source: Ann, 2030-02-11; Bo, 2030-02-12]", [("2030-02-11", "Ann"), ("2030-02-12", "Bo")]),
        ("[Source: [Gazette, 2030-02-11](https://example.org/a)]", [("2030-02-11", "Gazette")]),
        ("[Source: Ann]", []),
        ("`[Source: Ann, 2030-02-11]`", []),
    ],
)
def test_a_dated_citation_makes_an_entry_of_its_paragraph(citation, expected):
    assert entries(f"Sold the\nold van. {citation}") == [(*cited, "Sold the old van.", "") for cited in expected]


def test_code_and_frontmatter_hold_no_entries():
    assert parse_timeline_page(f'---\nnote: "x [Source: Ann, 2030-02-11]"\n---\n```\n{OPENED}\n```\n').entries == ()


def test_a_date_that_is_impossible_or_ambiguous_is_set_apart():
    parts = parts_of(page(TRUTH, "- **2030-02-30** | a", "- 03/04/2030 | b", "- 25/04/2030 | c", "- 2029: d"))
    assert [entry["date"] for entry in parts["entries"]] == ["2030-04-25", "2029"]
    assert [entry["date"] for entry in parts["misdated_entries"]] == ["2030-02-30", "03/04/2030"]


def test_a_citation_in_compiled_truth_is_an_entry_but_no_evidence():
    read = parse_timeline_page(page("She sold the van. [Source: Ann, 2030-02-11]"))
    assert len(read.entries) == 3
    assert [entry.text for entry in read.timeline_entries] == [OPENED, HIRED]


PIECES = [
    "---",
    "<!-- timeline -->",
    "## Timeline",
    "```",
    "",
    " ",
    "\r",
    "a: b",
    OPENED,
    "### 2030-01-01",
    "  x",
    "\ufeff",
]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=5)).map("\n".join))
def test_any_text_can_be_read_and_every_offset_is_true(text):
    read = parse_timeline_page(text)
    assert has_timeline(text) == (read.zones.timeline_span is not None)
    assert all(entry.span.of(text) == entry.text for entry in read.entries)


@pytest.mark.parametrize(
    ("path", "slug"),
    [
        ("people/Zoë  O'Hara.MD", "people/zoe-ohara"),
        ("人物/林 秀英.mdx", "人物/林-秀英"),
        ("a/--b--/v1.2.md", "a/b/v1.2"),
    ],
)
def test_slugs_keep_their_folders(path, slug):
    assert is_page(path)
    assert slug_of(path) == slug


@pytest.mark.parametrize("path", [".harness/logs/butler/queue.md", "a.raw/b.md", "node_modules/b.md", "a/README.md"])
def test_what_gbrain_passes_over_is_no_page(path):
    assert not is_page(path)


def test_a_folder_is_a_brain_if_a_fair_share_of_its_pages_have_timelines(tmp_path):
    folder = Brain(tmp_path)
    assert not looks_like_brain(tmp_path)
    folder.write("people/maren", page())
    assert looks_like_brain(tmp_path)
    for number in range(20):
        folder.write(f"notes/{number}", "A note.")
    assert not looks_like_brain(tmp_path)
