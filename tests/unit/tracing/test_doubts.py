"""What looks like a proven fault and is not. Each stands beside a like case that is one."""

import pytest

from tests.llm_wikis import INVENTED, LlmWiki

WORKS = """---
title: Every good harvest begins with a cartload of lime
---
# The works

Martha Quill opened the quarry beside the old coast road.[^deed]

She keeps the lower kiln burning through the whole of the winter.

You've carried more lime over the moor than any carter in the county.

The foreman at Dunmere weighs every load on the iron bridge.

我们把烧好的石灰装进木桶，然后用马车运到海边的码头。

Consider Putty instead when the mortar has to stay soft for several days on the site.

The kiln was relined by Martha Quill with firebrick from the coast.

The moisture of the crushed stone must be lower than 0.25 before it is loaded.

The weekly report from the Dunmere works was posted on Friday 4 1 Share Print Comment

The correlation between draught and yield is 0.64 while the correlation with hours in the cooling shed is 0.70. \
For fuel, the correlation with yield is 0.63 and with hours in the cooling shed is 0.83.

The takings of the Dunmere lime works rose by 4.2% to £57.9m (1874: £55.5m), with new orders from the county.

Step 5 — Slaking tank.

The heat lost by the lower kiln each hour is given by q = 4 t + 2 w in the old handbook.

Currently only 4 of 21 kilns on the estate have iron doors.

The weighbridge clerk writes the daily totals into ledger-12.csv before the gates are shut.

| Grade of lime from the works | Price |
| --- | --- |
| Finely ground white lime for plaster and mortar | 45 |

[^deed]: The county's register.
"""
FLEET = "The harbour fleet landed 340 barrels of salted herring at the north quay during the long spring season."


@pytest.fixture(scope="module")
def issues(tmp_path_factory):
    fleet = f"{FLEET}\n\nThe quay has 14 iron cranes for the boats.\n\n" + "Gulls follow every trawler home.\n\n" * 100
    files = {"raw/works.md": WORKS, "raw/fleet.md": fleet}
    wiki = LlmWiki.of(tmp_path_factory.mktemp("wiki"), {**files, "wiki/index.md": ""})

    def of(body, sources="works.md"):
        return [each.issue_type for each in wiki.findings(f"---\nsources: [{sources}]\n---\n{body}\n") if each.rank]

    return of


@pytest.mark.parametrize(
    ("quote", "tidied", "changed"),
    [
        ("She keeps the {} kiln burning through the whole of the winter.", "lower quarry", "lower regimental"),
        ("{} carried more lime over the moor than any carter in the county.", "I've", "Nobody has"),
        ("The foreman at {} weighs every load on the iron bridge.", "Dunmore", "Ashby"),
        ("我们把烧好的石灰装进木桶，{}运到海边的码头。", "就用马车", "然后用轮船"),
    ],
)
def test_a_quote_that_was_only_tidied_is_left_to_the_judge(issues, quote, tidied, changed):
    assert issues(f'## Quotes\n\n> "{quote.format(tidied)}"') == []
    assert issues(f'## Quotes\n\n> "{quote.format(changed)}"') == ["NEAR_MATCH"]


@pytest.mark.parametrize(
    "body",
    [
        '## Quotes\n\n> "Every good harvest begins with a cartload of lime."',
        "## Quotes\n\n> 2.我们把烧好的石灰装进木桶，然后用马车运到海边的码头。",
        'The foreman says "polish the bronze telescopes every morning" and the like.',
        f'The user says, "{INVENTED}"',
        f'A passing visitor says, "{INVENTED}"',
    ],
)
def test_a_title_an_item_number_a_gloss_or_an_example_is_no_false_quote(issues, body):
    assert issues(body) == []
    assert issues(f'{body}\n\nThe foreman says, "{INVENTED}"') == ["FABRICATED_QUOTE"]


def test_a_page_that_follows_its_sources_nowhere_may_quote_what_we_lack(issues):
    page = f'{{}}\n\nThe foreman says, "{INVENTED}"'
    assert issues(page.format(f"{FLEET} " * 24), "fleet.md") == ["FABRICATED_QUOTE"]
    assert issues(page.format("Sailors sighted a comet over the southern ice in that year. " * 24), "fleet.md") == []


@pytest.mark.parametrize(
    ("sound", "false"),
    [
        (
            "The moisture of the crushed stone must be lower than 0...",
            "The moisture of the crushed stone must be lower than 0.45 before it is loaded.",
        ),
        (
            "The weekly report from the Dunmere works was posted on Friday 5 1 Share Print Comment",
            "The moisture of the crushed stone must be lower than 5 before it is loaded.",
        ),
        (
            "| Grade | Tonnes |\n| --- | --- |\n| Finely ground white lime for plaster and mortar | 38 |",
            "| Grade | Price |\n| --- | --- |\n| Finely ground white lime for plaster and mortar | 38 |",
        ),
        (
            "The takings of the Dunmere lime works rose by 4.2% to £57.9m in 1875, with new orders from the county.",
            "The takings of the Dunmere lime works rose by 4.2% to £67.3m (1874: £55.5m), with new orders.",
        ),
        (
            "Draught correlates 0.64 with yield and 0.70 with hours in the cooling shed.",
            "For fuel, the correlation with yield is 0.63 and with hours in the cooling shed is 0.52.",
        ),
        ("Step 6 — Slaking tank.", "Currently only 9 of 21 kilns on the estate have iron doors."),
        (
            "The heat lost by the lower kiln each hour is given by $q = 4 t + 3 w$ in the old handbook.",
            "The heat lost by the lower kiln each hour is given by q = 4 t + 3 w in the old handbook.",
        ),
        (
            "Prefer Putty when the mortar has to stay soft for several days on the site.",
            "The kiln was relined by Edith Crane with firebrick from the coast.",
        ),
    ],
)
def test_a_number_or_name_that_may_be_of_another_thing_proves_nothing(issues, sound, false):
    assert issues(sound) == []
    assert issues(false) in (["WRONG_NUMBER"], ["WRONG_NAME"])


def test_a_number_in_a_file_name_is_part_of_the_name(issues):
    assert issues("The weighbridge clerk writes the daily totals into ledger-15.csv before the gates are shut.") == []


def test_a_source_that_the_page_does_not_name_disproves_only_a_long_copy(issues):
    assert issues("The quay has 18 iron cranes for the boats.", "fleet.md") == ["WRONG_NUMBER"]
    assert issues("The quay has 18 iron cranes for the boats.", " ") == []
    assert issues(FLEET.replace("340", "520"), " ") == ["WRONG_NUMBER"]


def test_a_footnote_mark_that_was_copied_from_a_source_is_no_broken_citation(issues):
    assert issues("Martha Quill opened the quarry beside the old coast road.[^deed]") == []
    assert "FORMAT_ERROR" in issues("Martha Quill opened the quarry beside the old coast road.[^will]")


def test_an_unclosed_fence_is_only_a_note_where_it_may_show_a_template(issues):
    page = "A page of this kind looks like this.\n\n```{}\n# Title\n\nSome words about the works go here.\n"
    assert issues(page.format("markdown")) == []
    assert issues(page.format("toml")) == ["HIDDEN_TEXT"]


@pytest.mark.parametrize("header", ["```markdown\n---\n{}\n---", "```yaml\n---\n{}\n---\n```"])
def test_a_page_whose_header_a_model_put_in_a_fence_is_checked(tmp_path, header):
    page = f"{header.format('sources: [fleet.md]')}\n\nThe quay has 18 iron cranes for the boats.\n"
    wiki = LlmWiki.of(tmp_path, {"raw/fleet.md": "The quay has 14 iron cranes for the boats.\n", "wiki/index.md": ""})
    assert [each.issue_type for each in wiki.findings(page) if each.rank] == ["WRONG_NUMBER"]


def test_the_rest_of_a_whole_is_worked_out(issues):
    assert issues("Currently only 17 of 21 kilns on the estate have iron doors.") == []
    assert issues("Currently only 9 of 21 kilns on the estate have iron doors.") == ["WRONG_NUMBER"]


def test_a_pattern_is_no_missing_file(issues):
    assert issues(f"{INVENTED} (source: yard/*.md)") == []
    assert issues(f"{INVENTED} (source: yard/notes.md)") == ["WRONG_PN"]


@pytest.mark.parametrize(("cited", "is_a_slip"), [("troubleshot-nas.md", True), ("troubleshoot-nat.md", False)])
def test_a_file_that_differs_in_an_abbreviation_is_another_file(tmp_path, cited, is_a_slip):
    wiki = LlmWiki.of(tmp_path, {"raw/troubleshoot-nas.md": FLEET, "wiki/index.md": ""})
    (missing,) = (each for each in wiki.findings(f"{INVENTED} (source: {cited})") if each.issue_type == "WRONG_PN")
    assert ("troubleshoot-nas.md" in missing.detail) == is_a_slip


def test_a_quote_with_a_formula_is_left_to_the_judge(issues):
    quote = '## Quotes\n\n> "The heat lost by the lower kiln each hour is given by {} in the old handbook."'
    assert issues(quote.format("$q$ $=$ $4$ t $+$ $2$ w")) == []
    assert issues(quote.format("q = 4 t + 3 w")) == ["NEAR_MATCH"]
