import json
import re
import stat
import sys

import pytest

from tests.brains import Brain, page
from tests.browser import CHROMIUM, chromium
from tests.wikis import Wiki, harness

SOUND = "> The villagers afterwards raised money for a stone bridge with five arches. (AB-001-005)"
MISPLACED = SOUND.replace("AB-001-005", "AB-002-002")
ALTERED = SOUND.replace("five", "seven")
MERGED = "The ferry was built in 1874 and carried 240 passengers a day (AB-001-001, AB-001-002)."
INVENTED = "> Purple elephants audited the quarterly marmalade accounts on Neptune. (AB-001-001)"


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
    # A citation that is only malformed still holds.
    assert (browser.texts("#share"), browser.texts("#tally b")) == (["40%"], ["2", "0", "3"])
    assert browser.texts(".bars [data-page]") == ["elephants1", "bridge2", "ferry1"]
    assert "Altered quote1" in browser.texts(".bars [data-kind]")
    assert browser.texts("[data-kind=NEAR_MATCH] del") == ["seven"]
    assert browser.texts("[data-kind=NEAR_MATCH] ins") == ["five"]
    assert "Honey was sold" in browser.texts("[data-kind=WRONG_PN] .cited")[0]
    assert browser.texts("[data-kind=WRONG_PN] .suggested") == [f"Suggested AB-001-005{SOUND[2:-13]}"]
    assert browser.texts("[data-kind=FORMAT_ERROR] ins") == ["(AB-001-001) (AB-001-002)"]


def test_it_is_filtered_and_searched(wiki, browser):
    wiki.write("bridge", f"{ALTERED}\n\n{MISPLACED}")
    wiki.write("elephants", INVENTED)
    browser.open(report_of(wiki))

    def shown():
        return browser.texts(".finding .badge")

    assert shown() == ["Quote not in the source", "Altered quote", "Wrong paragraph"]
    browser.type("#search", "ＨＯＮＥＹ bridge")
    assert (shown(), browser.texts("#count")) == (["Wrong paragraph"], ["1 of 3 findings"])
    browser.click(".bars [data-page=bridge]")
    assert shown() == ["Altered quote", "Wrong paragraph"]
    browser.click("#page")
    browser.click("[name=severity][value=warning]")
    assert shown() == ["Quote not in the source"]
    browser.click(".bars [data-kind=NEAR_MATCH]")
    assert shown() == ["Altered quote"]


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

    assert browser.texts(".badge") == ["引文有改动"]
    assert (browser.texts(".finding del"), browser.texts(".finding ins")) == (["七"], ["五"])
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
    browser.type("#search", "5003")
    assert "line 5003" in browser.texts(".finding h3 small")


def test_history_comes_from_the_ledger(wiki, browser):
    wiki.write("bridge", f"{ALTERED}\n\n{MISPLACED}")
    wiki.run("tick")
    wiki.write("bridge", f"{SOUND}\n\n{MISPLACED}")
    wiki.run("tick")
    browser.open(report_of(wiki))
    assert browser.texts(".charts .legend li") == ["2 opened", "1 fixed", "1 open"]


def test_a_brain_counts_its_sentences(tmp_path, browser):
    brain = Brain(tmp_path / "brain")
    brain.write("people/maren", page())
    brain.write("people/wrong", page("Maren Holt employs 40 bakers."))
    browser.open(report_of(brain))
    assert browser.texts(".headline") == ["66.6% of citations hold"]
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
