import json
import re
import shlex
import stat
import sys

import pytest

from tests.brains import Brain, page
from tests.browser import CHROMIUM, chromium
from tests.wikis import ENGLISH, Wiki, harness

SOUND = "> The villagers afterwards raised money for a stone bridge with five arches. (AB-001-005)"
MISPLACED = SOUND.replace("AB-001-005", "AB-002-002")
ALTERED = SOUND.replace("five", "seven")
MERGED = "The ferry was built in 1874 and carried 240 passengers a day (AB-001-001, AB-001-002)."
INVENTED = "> Purple elephants audited the quarterly marmalade accounts on Neptune. (AB-001-001)"
DOUBTFUL = "Distant lenders grudgingly financed several cheap crossings near that stone bridge (AB-001-005)."
# Under this rule, every claim that is not word for word is uncertain.
DOUBT_ALL = [f"--set=scan.{each}" for each in ("rule=coverage", "coverage_certain_below=0", "coverage_fine_from=1")]


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        pytest.skip("Chromium is not installed")
    with chromium() as browser:
        yield browser


@pytest.fixture
def wiki(tmp_path):
    return Wiki.create(tmp_path / "wiki")


def report_of(wiki, *arguments, status=0):
    path = wiki.root.parent / "report.html"
    done = wiki.run("report", "-o", path, *arguments)
    assert (done.returncode, done.stdout) == (status, f"{path}\n"), done.stderr
    return path


def assert_self_contained(browser, path):
    assert [sent["request"]["url"] for sent in browser.seen("Network.requestWillBeSent")] == [path.as_uri()]
    assert browser.seen("Runtime.exceptionThrown") == browser.seen("Log.entryAdded") == []


def test_it_shows_the_share_the_kinds_the_pages_and_the_evidence(wiki, browser):
    wiki.write("bridge", f"{ALTERED}\n\n{MISPLACED}")
    wiki.write("ferry", f"{MERGED}\n\n{SOUND}")
    wiki.write("elephants", INVENTED)
    browser.open(path := report_of(wiki))

    assert_self_contained(browser, path)
    # A citation that is only malformed is not a failing one.
    assert (browser.texts("#share"), browser.texts("#tally b")) == (["40%"], ["5", "2", "0", "3"])
    assert browser.texts("#issues b") == ["4", "3", "1"]
    assert browser.texts("#severities") == ["= 1 critical + 3 warning"]
    assert browser.texts(".headline") == ["40% of citations: no fault found"]
    assert browser.texts(".bars [data-page]") == [
        "elephantsQuote not in the source1",
        "bridgeAltered quote2",
        "ferryMalformed citation1",
    ]
    assert "Altered quote1" in browser.texts(".bars [data-kind]")
    assert browser.texts("[data-kind=NEAR_MATCH] del") == ["seven"]
    assert browser.texts("[data-kind=NEAR_MATCH] .cited ins") == ["five"]
    assert "Honey was sold" in browser.texts("[data-kind=WRONG_PN] .cited")[0]
    assert browser.texts("[data-kind=WRONG_PN] .suggested .excerpt") == [f"AB-001-005{SOUND[2:-13]}"]
    assert browser.texts("[data-kind=FORMAT_ERROR] ins") == ["(AB-001-001) (AB-001-002)"]


@pytest.fixture
def mixed(wiki):
    wiki.write("bridge", f"{ALTERED}\n\n{MISPLACED}")
    wiki.write("arches", ALTERED)
    wiki.write("elephants", INVENTED)
    return report_of(wiki)


def shown(browser):
    return list(zip(browser.texts(".finding h3 button"), browser.texts(".badge .text"), strict=True))


def test_a_view_outlives_reloading_going_back_and_sharing(mixed, browser):
    browser.open(mixed)
    browser.click(".bars [data-page=bridge]")
    of_page = shown(browser)
    browser.type("#search", "honey")
    assert (len(of_page), shown(browser)) == (2, [("bridge", "Wrong place cited")])
    address = browser.evaluate("location.hash")

    browser.reload()
    assert (shown(browser), browser.evaluate("search.value")) == ([("bridge", "Wrong place cited")], "honey")
    browser.back()
    assert (shown(browser), browser.evaluate("search.value")) == (of_page, "")
    browser.open(mixed, address=address)
    assert shown(browser) == [("bridge", "Wrong place cited")]


def test_each_finding_has_an_address_even_a_hidden_one(wiki, browser):
    wiki.write("bridge", f"{DOUBTFUL}\n\n{INVENTED}")
    browser.open(path := report_of(wiki, *DOUBT_ALL))
    assert shown(browser) == [("bridge", "Quote not in the source")]
    browser.open(path, address=browser.evaluate("document.querySelector('[data-level=uncertain] .link').hash"))
    assert shown(browser) == [("bridge", "Uncertain claim")]


def test_filters_combine_and_clear_together(mixed, browser):
    browser.open(mixed)
    everything = shown(browser)
    assert (len(everything), browser.texts("#clear"), browser.texts("#none")) == (4, [], [])
    browser.click(".bars [data-page=bridge]")
    browser.click(".bars [data-kind=NEAR_MATCH]")
    assert (shown(browser), browser.texts("#count")) == ([("bridge", "Altered quote")], ["1 of 4 findings"])
    browser.click("#page")
    assert len(shown(browser)) == 2
    browser.click("[name=level][value=warning]")
    assert (shown(browser), browser.texts("#none")) == ([], ["No finding matches."])
    browser.click("#clear")
    assert shown(browser) == everything


@pytest.mark.parametrize(
    ("query", "pages", "marked"),
    [
        ("Ted Land", ["harpooner"], ["Ted", "Land"]),
        ('"land of"', [], []),
        ('"ted   land"', ["harpooner"], ["Ted Land"]),
        ("ＡＮＤＲＥ", ["andes"], ["André"]),
        ("harpo", ["harpooner"], ["harpo"]),
        ("紫色大象審計", ["象"], ["紫色大象审计"]),
        ("cited says", [], []),
    ],
)
def test_search_matches_folded_words_and_phrases_and_marks_them(wiki, browser, query, pages, marked):
    wiki.write("harpooner", INVENTED.replace("Purple elephants", "Ted Land"))
    wiki.write("andes", INVENTED.replace("Purple elephants", "André on his island"))
    wiki.write("象", "> 紫色大象审计了海王星上每个季度的果酱账目。(AB-001-001)")
    browser.open(report_of(wiki))
    browser.type("#search", query)
    assert browser.texts(".finding h3 button") == pages
    assert browser.evaluate("[...CSS.highlights.get('found')].map(String)") == marked


def test_search_counts_the_matches_that_a_filter_hides(wiki, browser):
    wiki.write("bridge", f"{DOUBTFUL}\n\n{INVENTED}")
    browser.open(report_of(wiki, *DOUBT_ALL))
    browser.type("#search", "lenders")
    assert (shown(browser), browser.texts("#reveal")) == ([], ["Show 1 more that the filters hide"])
    browser.click("#reveal")
    assert (shown(browser), browser.texts("#reveal")) == ([("bridge", "Uncertain claim")], [])


def run_as_shown(wiki, command, *options):
    done = harness(*shlex.split(command)[1:], *options, cwd=wiki.root)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_each_card_s_command_dismisses_it_before_any_tick(wiki, browser):
    wiki.write("bridge", f"{DOUBTFUL}\n\n{INVENTED}")
    browser.open(report_of(wiki, *DOUBT_ALL))
    browser.click("[name=level][value=uncertain]")
    commands = browser.texts(".dismiss")
    assert len(commands) == 2
    for command in commands:
        run_as_shown(wiki, command, *DOUBT_ALL)
    assert wiki.scan(*DOUBT_ALL) == []


def test_a_card_shows_the_text_that_its_command_gives(wiki, browser):
    wiki.write("stone's bridge", ALTERED)
    wiki.write("-ferry", MISPLACED)
    browser.open(report_of(wiki))
    offers = list(zip(browser.texts(".repair"), browser.texts(".repaired p"), strict=True))
    assert sorted("--likely" in command for command, _ in offers) == [False, True]
    for command, text in offers:
        assert (text, f"\n+{text}\n" in run_as_shown(wiki, command)) == (SOUND, True)


def test_a_repair_that_fix_would_not_make_is_not_offered(wiki, browser):
    wiki.write("bridge", MISPLACED)
    objection = json.dumps({"issue_type": "ODD", "content": "type", "detail": "No.", "line_no": 2})
    program = f"import sys; print({objection!r}) if 'AB-001-005' in sys.stdin.read() else None"
    command = json.dumps([sys.executable, "-c", program])
    browser.open(report_of(wiki, "--set", f"scan.commands=[{{name='odd', command={command}}}]"))
    assert (shown(browser), browser.texts(".repair")) == ([("bridge", "Wrong place cited")], [])


def test_paragraphs_stand_apart_and_a_long_one_unfolds(tmp_path, browser):
    filler = "Nothing else happened in the valley during that long wet year. " * 20
    long = f"Gulls nested early. {filler}{ENGLISH['AB-001-005']} {filler}Swallows left late."
    wiki = Wiki.create(tmp_path / "wiki", paragraphs=ENGLISH | {"AB-001-005": long})
    wiki.write("bridge", f"{MISPLACED} (AB-002-004)")
    browser.open(path := report_of(wiki))

    assert browser.texts(".cited .excerpt code") == ["AB-002-002", "AB-002-004"]
    folded = browser.read(".suggested p")
    assert (ENGLISH["AB-001-005"] in folded, "Gulls" in folded) == (True, False)
    browser.click(".unfold")
    assert browser.read(".suggested p") == long
    browser.open(path, address="#q=swallows")
    assert browser.read(".suggested p") == long


def test_a_kind_has_one_count_and_its_notes_stand_apart(wiki, browser):
    wiki.write("bridge", SOUND)
    findings = [
        {"issue_type": "ODD", "content": word, "detail": word, "severity": severity}
        for word, severity in [("stone", "warning"), ("money", "info"), ("arches", "info")]
    ]
    command = json.dumps([sys.executable, "-c", f"print({chr(10).join(map(json.dumps, findings))!r})"])
    browser.open(report_of(wiki, "--set", f"scan.commands=[{{name='odd', command={command}}}]"))
    assert browser.texts(".bars [data-kind]") == ["Odd1"]
    assert browser.evaluate("kind.options[1].text") == "Odd (1, and 2 as notes)"


def test_it_says_what_it_covers(wiki, mixed, browser):
    browser.open(mixed)
    assert browser.texts("#scope") == ["The whole wiki. Pages: 3"]
    browser.open(report_of(wiki, "bridge"))
    assert browser.texts("#scope") == ["Only 1 of the wiki's 3 pages: bridge"]


FOCUS_IS_SEEN = """(() => {
  const box = document.activeElement.getBoundingClientRect();
  const there = document.elementFromPoint(box.left + 3, box.top + box.height / 2);
  return document.activeElement !== document.body && document.activeElement.contains(there);
})()"""


def test_the_keyboard_s_focus_stays_in_sight(wiki, browser):
    wiki.write("many", "\n".join(f"- Item {number} (AB-001-???)" for number in range(20)))
    browser.open(report_of(wiki), height=400)
    browser.evaluate("document.querySelector('.bars [data-page]').focus()")
    browser.press("Enter")
    assert browser.evaluate("document.activeElement.id") == "count"
    for _ in range(12):
        assert browser.evaluate(FOCUS_IS_SEEN)
        browser.press("Tab")
    browser.press("Enter")
    assert (len(shown(browser)), browser.evaluate(FOCUS_IS_SEEN)) == (1, True)


# Paints the backgrounds from the outside in, as they may be translucent, and then takes WCAG's ratio.
LEAST_CONTRAST = """(() => {
  const paint = new OffscreenCanvas(1, 1).getContext("2d");
  const luminance = (colours) => {
    for (const colour of colours) { paint.fillStyle = colour; paint.fillRect(0, 0, 1, 1) }
    const linear = (part) => (part <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4);
    const [red, green, blue] = [...paint.getImageData(0, 0, 1, 1).data].map((part) => linear(part / 255));
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05;
  };
  const behind = (each) => (each ? [...behind(each.parentElement), getComputedStyle(each).backgroundColor] : []);
  const hasText = (each) => [...each.childNodes].some((node) => node.nodeType === 3 && node.data.trim());
  return Math.min(...[...document.body.querySelectorAll("*")].filter((each) => each.checkVisibility() && hasText(each))
    .map((each) => luminance(behind(each)) / luminance([getComputedStyle(each).color]))
    .map((ratio) => Math.max(ratio, 1 / ratio)));
})()"""


@pytest.mark.parametrize("dark", [False, True])
def test_all_text_is_legible_and_none_is_cut_or_told_by_colour_alone(wiki, browser, dark):
    wiki.write("A-page-with-a-very-long-name-" * 5, f"{INVENTED}\n\n{ALTERED}\n\n{MISPLACED}\n\n{DOUBTFUL}")
    browser.open(report_of(wiki, *DOUBT_ALL), dark=dark, address="#show=critical,warning,uncertain")
    assert browser.evaluate(LEAST_CONTRAST) >= 4.5
    assert [badge.partition(":")[0] for badge in browser.texts(".badge")] == [
        *["Critical", "Warning", "Warning", "Uncertain claim"]
    ]
    assert browser.evaluate("[...document.querySelectorAll('.name')].every(it => it.scrollWidth <= it.clientWidth)")


def test_page_text_stays_text(wiki, browser):
    markup = "</p></script><img src=x onerror=document.title=1> {{ 7 * 7 }}"
    slug = "a\"'><img src=x onerror=document.title=1>"
    wiki.write(slug, SOUND)
    finding = json.dumps({"issue_type": "ODD", "content": markup, "detail": markup, "evidence": f"{markup}!"})
    command = json.dumps([sys.executable, "-c", f"print({finding!r})"])
    browser.open(path := report_of(wiki, "--set", f"scan.commands=[{{name='odd', command={command}}}]"))

    assert_self_contained(browser, path)
    assert browser.evaluate("document.images.length") == 0
    assert browser.texts(".detail") == browser.texts(".page p") == [markup]
    browser.click(".finding button")
    assert browser.texts("#page") == browser.texts(".finding button") == [slug]


def test_chinese_in_the_dark_on_a_phone(tmp_path, browser):
    wiki = Wiki.create(tmp_path / "wiki", "zh")
    wiki.write("石桥", "> 后来村民集资修建了一座七孔石桥。（001-005）")
    browser.open(report_of(wiki), dark=True, width=360)

    def brightness(of):
        colour = browser.evaluate(f"getComputedStyle(document.body).{of}")
        return sum(map(int, re.findall(r"\d+", colour)[:3])) / 3

    assert browser.texts(".badge") == ["警告：引文有改动"]
    assert (browser.texts(".page del"), browser.texts(".cited ins")) == (["七"], ["五"])
    assert browser.evaluate("document.documentElement.scrollWidth") <= 360
    assert brightness("backgroundColor") < 50 < 200 < brightness("color")
    browser.click("#theme")
    assert brightness("color") < 50 < 200 < brightness("backgroundColor")


def test_thousands_of_findings_are_all_searched_and_laid_out_a_few_at_a_time(wiki, browser):
    wiki.write("many", "\n".join(f"- Item {number} (AB-001-???)" for number in range(5000)))
    browser.open(report_of(wiki, "--set", "scan.disabled=['support', 'facts', 'time', 'entities', 'structure']"))
    first = len(browser.texts(".finding"))
    assert browser.texts("#count") == ["5,000 of 5,000 findings"]
    assert 0 < first <= 100
    browser.click("#more")
    assert len(browser.texts(".finding")) > first
    browser.type("#search", browser.evaluate("document.querySelector('.finding:last-child').dataset.id"))
    assert browser.texts(".finding h3 small") == ["line 5003"]


def test_history_comes_from_the_ledger(wiki, browser):
    wiki.write("bridge", f"{ALTERED}\n\n{INVENTED}")
    wiki.run("tick")
    wiki.write("bridge", f"{SOUND}\n\n{INVENTED}")
    wiki.run("tick")
    browser.open(report_of(wiki))
    assert browser.texts(".axis + .legend li") == ["2 opened", "1 fixed", "1 open"]
    assert browser.texts("#endings li")[1:] == ["1 reworded"]


def test_a_judged_sample_takes_the_headline(wiki, browser):
    for number in range(10):
        wiki.write(f"page-{number}", DOUBTFUL.replace("several", f"{number + 2}"))
    assert wiki.run("sample").returncode == 0
    items = json.loads(wiki.run("skill", "claims", "--sample", "--limit", "10").stdout)["items"]
    answers = [{"id": item["id"], "answer": "cleared", "evidence": item["passage"]} for item in items[:8]]
    answers += [{"id": item["id"], "answer": "confirmed"} for item in items[8:]]
    assert (
        wiki.run(
            "skill", "answer", input=json.dumps({"answers": [answer | {"confidence": 0.99} for answer in answers]})
        ).returncode
        == 0
    )
    browser.open(report_of(wiki))
    assert browser.texts(".headline") == ["80% of citations hold"]
    assert browser.texts("#interval")[0].endswith("The 95% interval is 49% to 94%.")


def test_a_brain_counts_its_sentences(tmp_path, browser):
    brain = Brain(tmp_path / "brain")
    brain.write("people/maren", page())
    brain.write("people/wrong", page("Maren Holt employs 40 bakers."))
    brain.write("people/essay", page("Maren Holt collects violins. She sails to Iceland. Her dog won a medal."))
    browser.open(report_of(brain))
    assert browser.texts("#loose") == ["Pages left out, as their timeline is not their evidence: 1"]
    assert browser.texts(".headline") == ["66.6% of citations: no fault found"]
    assert "12 bakers" in browser.texts(".evidence")[0]


def test_what_was_not_checked_is_said_in_the_report(wiki, browser):
    wiki.path("broken").write_bytes(b"\xff")
    browser.open(path := report_of(wiki, status=2))
    assert_self_contained(browser, path)
    assert browser.texts("#share") == []
    assert browser.texts(".problems li")[0].startswith("docs/wiki/pages/xx/broken.md: not UTF-8")


def test_it_replaces_only_html_and_keeps_a_private_wiki_private(wiki, tmp_path):
    page = wiki.write("bridge", SOUND)
    refused = wiki.run("report", "-o", page)
    assert (refused.returncode, SOUND in page.read_text()) == (2, True)
    assert harness("report", "--wiki", wiki.root, "--set", "wiki.private=true", cwd=tmp_path).returncode == 0
    assert stat.S_IMODE((tmp_path / "harness-report.html").stat().st_mode) == 0o600
    page.chmod(0o600)
    assert stat.S_IMODE(report_of(wiki).stat().st_mode) == 0o600
