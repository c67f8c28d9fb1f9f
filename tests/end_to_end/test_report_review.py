"""A reviewer works through a report, in each browser that is installed."""

import shlex
from types import SimpleNamespace

import pytest

from tests.llm_wikis import BISQUE, GLAZE, LlmWiki
from tests.reports import ALTERED, DOUBTFUL, INVENTED, MISPLACED, SOUND, cards, report_of
from tests.wikis import CHINESE, ENGLISH, Wiki, harness

FINDINGS = "#view=findings"
CURRENT = "document.activeElement.dataset.id"
TOLD = "new Promise(function look(done) { toast.textContent ? done(toast.textContent) : setTimeout(look, 10, done) })"
SCHOOL = f"""# The school

{ENGLISH["AB-002-004"]} It hired eleven Lisbon astronomers (AB-002-099). This page needs more work.

- The pupils wrote on slates balanced upon their knees, as her school had no desks.
- Sailors gossiped about Italian queens."""


@pytest.fixture(params=["chromium", "firefox"])
def browser(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="module")
def reports(tmp_path_factory):
    """No test changes these wikis or leaves marks in their reports."""
    memex = Wiki.create(tmp_path_factory.mktemp("en") / "wiki")
    memex.write("bridge", f"{ALTERED}\n\n{MISPLACED}")
    memex.write("arches", ALTERED)
    memex.write("school", SCHOOL)
    memex.write("harpooner", INVENTED.replace("Purple elephants", "Ted Land"))
    memex.write("andes", INVENTED.replace("Purple elephants", "André on his island"))
    memex.write("many", "\n".join(f"- Item {number} (AB-001-???)" for number in range(300)))
    chinese = Wiki.create(tmp_path_factory.mktemp("zh") / "wiki", "zh")
    chinese.write("象", "> 约翰·史密斯审计了海王星上每个季度的果酱账目。（001-001）")
    chinese.write("渡口", f"{CHINESE['001-004']}老周说过“这条船虽然华丽，却从来没有淹死过一个人”（001-003）。")
    lines = LlmWiki.compiled(tmp_path_factory.mktemp("lines") / "wiki")
    lines.write("wiki/blank.md", f"{BISQUE} ^[kiln.md:7]")
    lines.write("wiki/wide.md", f"{GLAZE} ^[kiln.md:11-13]")
    lines.write("wiki/hotter.md", f"{BISQUE.replace('950', '980')} ^[kiln.md:6]")
    lines.write("wiki/listed.md", "- Dragons guard every pottery\n- Wizards sell purple hats\n\n^[kiln.md:6]")
    lines.write("wiki/uncited.md", BISQUE.replace("950", "980"))
    lines.write("wiki/timed.md", "The controller soaks the load and runs its vent fan for 60 seconds. ^[kiln.md:21-22]")
    with pytest.MonkeyPatch.context() as patch:
        for name in ("XDG_CACHE_HOME", "XDG_CONFIG_HOME"):
            patch.setenv(name, str(tmp_path_factory.mktemp("home")))
        return SimpleNamespace(memex=report_of(memex), chinese=report_of(chinese), lines=report_of(lines))


def run_as_shown(command):
    done = harness(*shlex.split(command)[1:])
    assert done.returncode == 0, done.stderr
    return done.stdout


def top_of(browser, finding_id):
    return round(browser.evaluate(f"document.querySelector('[data-id=\"{finding_id}\"]').getBoundingClientRect().top"))


def test_a_page_shows_each_sentence_s_status_and_the_chosen_one_s_source(reports, browser):
    browser.open(reports.memex, "#view=page&page=school")
    signs = "[...document.querySelectorAll('#text .sign')]"
    statuses = browser.evaluate(f"{signs}.map(sign => sign.getAttribute('aria-label'))")
    assert statuses == ["Traced", "Unbacked", "Comment", "Traced", "Uncertain"]
    assert len(set(browser.evaluate(f"{signs}.map(sign => getComputedStyle(sign, '::before').content)"))) == 4
    assert (browser.texts("#text h3"), len(browser.texts("#text li"))) == (["The school"], 2)
    assert browser.texts("#evidence .status") == ["Unbacked"]

    browser.press("j", "j")
    assert browser.texts("#evidence .source h4") == ["Source AB-002-005"]
    assert browser.texts("#evidence .source mark") == ["school", "desks", "pupils wrote", "slates balanced", "knees"]
    browser.reload()
    assert browser.texts("[aria-current].sentence")[0].startswith("The pupils wrote")
    browser.click(".sentence")
    assert browser.texts("#evidence .source h4") == ["Source AB-002-004"]


def test_all_pages_are_listed_with_the_most_critical_first_and_can_be_sorted(reports, browser):
    browser.open(reports.memex, "#view=pages")
    assert browser.texts("#rows .in-page") == ["andes", "harpooner", "many", "bridge", "arches", "school"]
    browser.click("[data-sort=name] button")
    assert browser.texts("#rows .in-page")[:3] == ["andes", "arches", "bridge"]
    browser.click("[data-sort=name] button")
    browser.press("j", "Enter")
    assert browser.texts("#title") == ["school"]


def test_twenty_decisions_take_a_key_each_and_one_command(tmp_path, browser):
    wiki = Wiki.create(tmp_path / "wiki")
    for number in range(18):
        wiki.write(f"fake-{number:02}", INVENTED)
    wiki.write("lenders", "Monks hauled the slates to the bridge.\n\nSailors gossiped about Italian queens.")
    browser.open(report_of(wiki), "#show=critical,uncertain")
    browser.press("f")
    assert browser.texts("#done") == ["0 of 20 decided"]
    browser.press(*"f" * 9)
    browser.reload()
    assert (browser.texts("#done"), len(browser.texts(".false[aria-pressed=true]"))) == (["9 of 20 decided"], 9)
    browser.press(*"r" * 10, "f", "w")
    assert browser.texts("#decided") == ["Real faults: 10 · False alarms: 10"]

    command = browser.evaluate("getSelection().toString()")
    assert run_as_shown(command) == "Recorded 10 real faults and 10 false alarms (9 dismissed, 1 cleared).\n"
    left = [(finding["page"], finding["issue_type"]) for finding in wiki.scan()]
    assert left == [
        *((f"fake-{number:02}", "FABRICATED_QUOTE") for number in range(9, 18)),
        ("lenders", "UNSOURCED_CLAIM"),
    ]


def test_a_card_s_command_is_copied_by_key_and_makes_that_repair_alone(tmp_path, browser):
    wiki = Wiki.create(tmp_path / "it's a wiki")
    page = wiki.write("-bridge", f"{ALTERED}\n\n{DOUBTFUL}\n\n{MISPLACED}")
    before = page.read_text()
    browser.open(report_of(wiki), "#kind=NEAR_MATCH")
    browser.press("j", "c")
    assert browser.evaluate(TOLD).startswith("Copied")
    assert browser.texts(".repaired p.text") == [SOUND]
    run_as_shown(browser.evaluate("getSelection().toString()"))
    assert page.read_text() == before.replace(ALTERED, SOUND)


def test_a_card_gives_the_citation_as_written_and_what_is_there(reports, browser):
    browser.open(reports.lines, "#page=wiki/blank")
    assert browser.texts(".cited") == ["Cited kiln.md:7It is blank: no text stands there."]
    browser.paste_address("page=wiki/wide")
    assert browser.texts(".cited h4") == ["Cited kiln.md:11-13"]
    assert browser.texts(".cited p")[0].startswith("Brush every shelf")
    browser.paste_address("page=wiki/listed&show=critical,warning,uncertain")
    assert browser.read(".claim") == "Dragons guard every pottery\nWizards sell purple hats"


def test_a_card_gives_the_words_around_its_own(reports, browser):
    browser.open(reports.memex, "#page=school&show=critical,warning,uncertain")
    assert browser.texts(".claim")[0].startswith("It hired")
    assert browser.texts(".context")[0].strip() == ENGLISH["AB-002-004"]
    browser.open(reports.chinese, "#page=渡口")
    assert browser.texts(".claim") == ["这条船虽然华丽，却从来没有淹死过一个人"]
    assert browser.texts(".context")[0] == f"{CHINESE['001-004']}老周说过“"


def test_marks_agree_with_their_legend(reports, browser):
    browser.open(reports.lines, "#page=wiki/hotter")
    assert browser.texts(".panel :is(del, ins, mark)") == ["980", "950"]
    assert browser.texts(".marks > *") == ["at fault", "the source's wording"]
    browser.paste_address("page=wiki/uncited")
    assert [words.split()[0] for words in browser.texts(".panel :is(del, ins)")] == ["980", "950"]
    browser.paste_address("page=wiki/timed&show=critical,warning,uncertain")
    assert ("60" in browser.texts(".panel del")[0], browser.texts(".panel ins")) == (True, [])
    browser.paste_address("page=wiki/wide")
    lacking, in_both = (set(" ".join(browser.texts(f".panel {tag}")).split()) for tag in ("del", "mark"))
    assert "welds" in lacking - in_both and not lacking & in_both
    assert "welds" in " ".join(browser.texts(".suggested ins"))
    assert browser.texts(".marks > *")[:2] == ["not in the cited text", "in the suggested text"]


def test_the_place_outlives_following_a_link_and_reloading(reports, browser):
    browser.open(reports.memex, FINDINGS)
    assert 0 < len(cards(browser)) < 60
    browser.press(*"j" * 60)
    current = browser.evaluate(CURRENT)
    top = top_of(browser, current)
    browser.press("o")
    assert browser.texts("#title") == ["many"]
    for come_back in (browser.back, browser.reload, lambda: browser.press("1", "2")):
        come_back()
        assert (browser.evaluate(CURRENT), top_of(browser, current)) == (current, pytest.approx(top, abs=1))


@pytest.mark.parametrize(
    ("report", "searches"),
    [
        (
            "memex",
            [
                ("Ted Land", ["harpooner"], ["Ted", "Land"]),
                ('"land of"', [], []),
                ('"ted   land"', ["harpooner"], ["Ted Land"]),
                ("ＡＮＤＲＥ", ["andes"], ["André"]),
                ("marmal André", [], []),
                ("André marmal", ["andes"], ["André", "marmal"]),
                ("error", [], []),
                ("near", [], []),
                ("cited says", [], []),
            ],
        ),
        (
            "chinese",
            [("約翰・史密斯", ["象"], ["约翰·史密斯"]), ("(001-003)", ["渡口"], ["001-003"] * 3)],
        ),
    ],
)
def test_search_finds_what_the_cards_show_and_marks_it(reports, browser, report, searches):
    browser.open(getattr(reports, report), FINDINGS)
    for query, pages, marked in searches:
        browser.enter("#search", query)
        assert [page for page, _ in cards(browser)] == pages, query
        assert browser.evaluate("Array.from(CSS.highlights.get('found'), String)") == marked


def test_the_counts_follow_the_filters_which_outlive_reloading_and_going_back(reports, browser):
    def choices(name):
        return browser.evaluate(f"Array.from(document.getElementById('{name}').options, each => each.text).slice(1)")

    browser.open(reports.memex, FINDINGS)
    browser.enter("#page", "bridge")
    assert choices("kind") == ["Altered quote (1)", "Wrong place cited (1)"]
    assert browser.texts("#filters small") == ["0", "2", "0", "0"]
    browser.enter("#kind", "NEAR_MATCH")
    browser.reload()
    assert (cards(browser), choices("page")) == ([("bridge", "Altered quote")], ["bridge (1)", "arches (1)"])
    browser.click("[name=level][value=warning]")
    assert (cards(browser), browser.texts("#none")) == ([], ["No finding matches."])
    browser.back()
    browser.back()
    assert len(cards(browser)) == 2
    browser.click("#clear")
    assert (browser.texts("#clear"), cards(browser)[0][0]) == ([], "andes")


def test_a_pasted_link_shows_its_finding_or_says_that_it_is_gone(reports, browser):
    browser.open(reports.memex, "#q=gossiped&show=uncertain")
    link = browser.evaluate("document.querySelector('.link').hash")
    for _ in range(2):
        browser.press("1")
        browser.paste_address(link)
        assert f"#finding={browser.evaluate(CURRENT)}" == link
        assert 0 < top_of(browser, link.removeprefix("#finding=")) < browser.evaluate("innerHeight") - 100
    browser.paste_address("finding=0123456789ab")
    assert browser.texts("#gone")[0].startswith("Finding 0123456789ab is not in this report. It has been repaired")


FOCUS_IS_SEEN = """(() => {
  const box = document.activeElement.getClientRects()[0];
  const there = document.elementFromPoint(box.left + 3, box.top + box.height / 2);
  return document.activeElement !== document.body && document.activeElement.contains(there);
})()"""


def test_the_keyboard_s_focus_stays_in_sight(reports, browser):
    browser.open(reports.memex, FINDINGS)
    browser.press("/", *"item", "Enter")
    assert {page for page, _ in cards(browser)} == {"many"}
    for _ in range(20):
        browser.press("Tab")
        assert browser.evaluate(FOCUS_IS_SEEN)
