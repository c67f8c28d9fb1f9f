"""What the report shows, in Chromium. `test_report_review.py` works through one."""

import json
import re
import stat
import sys

import pytest

from tests.brains import Brain, page
from tests.llm_wikis import BISQUE, LlmWiki
from tests.reports import ALTERED, DOUBT_ALL, DOUBTFUL, INVENTED, MISPLACED, SOUND, cards, report_of
from tests.wikis import ENGLISH, Wiki, harness

MERGED = "The ferry was built in 1874 and carried 240 passengers a day (AB-001-001, AB-001-002)."
FINDINGS = "#view=findings"


@pytest.fixture
def browser(chromium):
    yield chromium
    chromium.look()


@pytest.fixture
def wiki(tmp_path):
    return Wiki.create(tmp_path / "wiki")


def plug_in(*findings):
    program = f"print({chr(10).join(map(json.dumps, findings))!r})"
    return "--set", f"scan.commands=[{{name='odd', command={json.dumps([sys.executable, '-c', program])}}}]"


def assert_self_contained(browser, path):
    assert [sent["request"]["url"] for sent in browser.seen("Network.requestWillBeSent")] == [path.as_uri()]
    assert browser.seen("Log.entryAdded") == []


def test_it_shows_the_shares_the_kinds_the_pages_and_the_evidence(wiki, browser):
    wiki.write("bridge", f"{ALTERED}\n\n{MISPLACED}")
    wiki.write("ferry", f"{MERGED}\n\n{SOUND}")
    wiki.write("elephants", INVENTED)
    browser.open(path := report_of(wiki))

    assert_self_contained(browser, path)
    assert browser.texts("#scope") == ["The whole wiki. Pages: 3"]
    # A citation that is only malformed still backs its sentence.
    assert browser.texts(".headline") == ["40% of facts are traced to a source"]
    assert browser.texts("#shares dt") == ["Traced", "Uncertain", "Unbacked", "Unchecked"]
    assert browser.texts("#shares b") == ["40%", "0%", "60%", "0%"]
    assert browser.texts("#by-page a")[:3] == ["elephants1", "bridge2", "ferry1"]
    assert "Altered quote1" in browser.texts("#by-kind a")
    browser.click(".work a")
    assert browser.texts("[data-kind=NEAR_MATCH] .panel :is(del, ins, mark)") == ["seven", "five"]
    assert "Honey was sold" in browser.texts("[data-kind=WRONG_PN] .cited")[0]
    assert browser.texts("[data-kind=WRONG_PN] .suggested") == [f"Suggested AB-001-005{SOUND[2:-13]}"]
    assert browser.texts("[data-kind=FORMAT_ERROR] .repaired b") == ["(AB-001-001) (AB-001-002)"]
    browser.open(report_of(wiki, "bridge"))
    assert browser.texts("#scope") == ["Only 1 of the wiki's 3 pages: bridge"]


def test_it_says_why_facts_are_unchecked(tmp_path, browser):
    wiki = LlmWiki.compiled(tmp_path / "wiki")
    wiki.write("wiki/firing.md", f"{BISQUE} ^[kiln.md:6]")
    wiki.write("sources/sea.pdf", b"%PDF-1.4 cut off")
    wiki.write("wiki/sea.md", "---\nsources: [sources/sea.pdf]\n---\nSailors polish their bronze telescopes.")
    browser.open(report_of(wiki))
    assert browser.texts("#shares b") == ["50%", "0%", "0%", "50%"]
    assert re.fullmatch(r"1 .*sea\.pdf: .*", *browser.texts("#causes li"))


def test_search_counts_the_matches_that_a_filter_hides(wiki, browser):
    wiki.write("bridge", INVENTED)
    wiki.write("lenders", DOUBTFUL)
    browser.open(report_of(wiki, *DOUBT_ALL), "#q=grudgingly")
    assert (cards(browser), browser.texts("#reveal")) == ([], ["Show 1 more that the filters hide"])
    browser.click("#reveal")
    assert (cards(browser), browser.texts("#reveal")) == ([("lenders", "Uncertain claim")], [])


def test_an_uncited_sentence_s_card_has_its_closest_passage_and_offers_the_next(wiki, browser):
    wiki.write("monks", "Monks hauled the slates to the bridge.")
    browser.open(report_of(wiki), FINDINGS)
    assert (len(browser.texts(".closest .excerpt")), browser.texts(".others summary")) == (1, ["Other places: 2"])
    browser.press("j", "e")
    browser.evaluate("new Promise(done => setTimeout(done))")
    assert (len(browser.texts(".closest .excerpt")), "monks" in browser.texts(".closest mark")) == (3, True)


def test_a_repair_that_fix_would_not_make_is_not_offered(wiki, browser):
    wiki.write("bridge", MISPLACED)
    objection = json.dumps({"issue_type": "ODD", "content": "type", "detail": "No.", "line_no": 2})
    program = f"import sys; print({objection!r}) if 'AB-001-005' in sys.stdin.read() else None"
    command = json.dumps([sys.executable, "-c", program])
    browser.open(report_of(wiki, "--set", f"scan.commands=[{{name='odd', command={command}}}]"), FINDINGS)
    assert (cards(browser), browser.texts(".command")) == ([("bridge", "Wrong place cited")], [])


def test_paragraphs_stand_apart_and_a_long_one_unfolds(tmp_path, browser):
    filler = "Nothing else happened in the valley during that long wet year. " * 20
    long = f"Gulls nested early. {filler}{ENGLISH['AB-001-005']} {filler}Swallows left late."
    wiki = Wiki.create(tmp_path / "wiki", paragraphs=ENGLISH | {"AB-001-005": long})
    wiki.write("bridge", f"{MISPLACED} (AB-002-004)")
    browser.open(path := report_of(wiki), FINDINGS)

    assert browser.texts(".cited .excerpt code") == ["AB-002-002", "AB-002-004"]
    folded = browser.read(".suggested p")
    assert (ENGLISH["AB-001-005"] in folded, "Gulls" in folded) == (True, False)
    browser.press("j", "e")
    assert browser.read(".suggested p") == long
    browser.open(path, "#q=swallows")
    assert browser.read(".suggested p") == long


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


def test_every_view_is_legible_in_light_and_dark_and_fits_a_phone(wiki, browser):
    slug = "A-page-with-a-very-long-name-" * 5
    wiki.write(slug, f"{INVENTED}\n\n{ALTERED}\n\n{MISPLACED}\n\n{DOUBTFUL}")
    browser.open(report_of(wiki, *DOUBT_ALL), FINDINGS)
    browser.press("j", "r", "f")
    for dark, width in ((False, 1200), (True, 360)):
        browser.look(width, dark=dark)
        for address in ("view=overview", "show=critical,warning,uncertain", "view=pages", f"view=page&page={slug}"):
            browser.paste_address(address)
            assert browser.evaluate(LEAST_CONTRAST) >= 4.5, (address, dark)
            assert browser.evaluate("document.documentElement.scrollWidth") <= width, address


def test_page_text_stays_text(wiki, browser):
    markup = "</p></script><img src=x onerror=document.title=1> {{ 7 * 7 }} {line}"
    slug = "a\"'><img src=x onerror=document.title=1>&b=#"
    sentence = "The villagers raised money for `<img src=x onerror=document.title=1>` with five arches."
    wiki.write(slug, f"# `<img src=x>`\n\n{sentence}\n\n{SOUND}")
    finding = {"issue_type": "ODD", "content": markup, "detail": markup, "evidence": f"{markup}!"}
    browser.open(path := report_of(wiki, *plug_in(finding)))

    browser.click("#by-page a")
    assert (browser.texts("#title"), "<img src=x" in browser.texts(".sentence")[0]) == ([slug], True)
    browser.press("3", "2")
    assert browser.texts("[data-kind=ODD] .detail") == browser.texts("[data-kind=ODD] .claim") == [markup]
    assert browser.evaluate("document.images.length") == 0
    assert_self_contained(browser, path)


def test_chinese_and_the_switch_between_dark_and_light(tmp_path, browser):
    wiki = Wiki.create(tmp_path / "wiki", "zh")
    wiki.write("石桥", "> 后来村民集资修建了一座七孔石桥。（001-005）")
    browser.look(dark=True)
    browser.open(report_of(wiki), FINDINGS)

    def brightness(of):
        colour = browser.evaluate(f"getComputedStyle(document.body).{of}")
        return sum(map(int, re.findall(r"\d+", colour)[:3])) / 3

    assert browser.texts(".badge") == ["警告：引文有改动"]
    assert (browser.texts(".page del"), browser.texts(".cited ins")) == (["七"], ["五"])
    assert brightness("backgroundColor") < 50 < 200 < brightness("color")
    browser.click("#theme")
    assert brightness("color") < 50 < 200 < brightness("backgroundColor")


def test_history_endings_and_dismissed_critical_issues_come_from_the_ledger(wiki, browser):
    wiki.write("bridge", f"{ALTERED}\n\n{MISPLACED}\n\n{INVENTED}")
    ids = {finding["issue_type"]: finding["id"] for finding in wiki.scan()}
    wiki.run("tick")
    wiki.write("bridge", f"{SOUND}\n\n{MISPLACED}\n\n{INVENTED}")
    wiki.run("tick")
    wiki.run("dismiss", ids["FABRICATED_QUOTE"], "--reason", "It is <b>a joke</b>")
    browser.open(report_of(wiki))
    assert browser.texts(".axis + .legend li") == ["2 opened", "1 fixed", "1 open"]
    assert sorted(browser.texts("#endings li")[1:]) == ["1 dismissed", "1 reworded"]
    (dismissed,) = browser.texts("#dismissed li")
    assert "Purple elephants" in dismissed and "Reason: It is <b>a joke</b>" in dismissed
    browser.paste_address(f"finding={ids['NEAR_MATCH']}")
    assert browser.texts("#gone") == [f"Finding {ids['NEAR_MATCH']} has ended: reworded."]


def test_a_judged_sample_is_given_with_its_interval(wiki, browser):
    for number in range(10):
        wiki.write(f"page-{number}", DOUBTFUL.replace("several", f"{number + 2}"))
    assert wiki.run("sample").returncode == 0
    items = json.loads(wiki.run("skill", "claims", "--sample", "--limit", "10").stdout)["items"]
    answers = [{"id": item["id"], "answer": "cleared", "evidence": ENGLISH["AB-001-005"]} for item in items[:8]]
    answers += [{"id": item["id"], "answer": "confirmed"} for item in items[8:]]
    reply = json.dumps({"answers": [answer | {"confidence": 0.99} for answer in answers]})
    assert wiki.run("skill", "answer", input=reply).returncode == 0
    browser.open(report_of(wiki))
    assert re.fullmatch(r"80% of facts hold, .* \(95% interval: 49% to 94%\)\.", *browser.texts("#sample"))


def test_a_brain_s_sentences_stand_beside_their_entries(tmp_path, browser):
    brain = Brain(tmp_path / "brain")
    brain.write("people/wrong", page("Maren Holt employs 40 bakers."))
    browser.open(report_of(brain), "#view=page&page=people/wrong")
    assert browser.texts(".sentence.unbacked") == ["Maren Holt employs 40 bakers."]
    assert "12 bakers" in browser.read("#evidence")


def test_what_was_not_checked_is_said_in_the_report(wiki, browser):
    wiki.path("broken").write_bytes(b"\xff")
    browser.open(path := report_of(wiki, status=2))
    assert browser.texts(".headline") == ["Nothing was checked: no sentence states a fact."]
    assert browser.texts(".problems li")[0].startswith("docs/wiki/pages/xx/broken.md: not UTF-8")
    browser.press("3", "j", "2", "j", "r", "w")
    assert_self_contained(browser, path)


def test_it_replaces_only_html_and_keeps_a_private_wiki_private(wiki, tmp_path):
    page = wiki.write("bridge", SOUND)
    refused = wiki.run("report", "-o", page)
    assert (refused.returncode, SOUND in page.read_text()) == (2, True)
    assert harness("report", "--wiki", wiki.root, "--set", "wiki.private=true", cwd=tmp_path).returncode == 0
    assert stat.S_IMODE((tmp_path / "harness-report.html").stat().st_mode) == 0o600
    page.chmod(0o600)
    assert stat.S_IMODE(report_of(wiki).stat().st_mode) == 0o600
