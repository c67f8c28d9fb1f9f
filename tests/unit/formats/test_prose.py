from memex_harness.formats.brain.page import BrainPage
from tests.llm_wikis import LlmWiki
from tests.unit.formats.test_page import english


def stated(page):
    sentences = [sentence for block in page.prose for sentence in page.sentences_of(block)]
    assert all(page.text[each.span[0]] == each.text[0] for each in sentences)
    return [each.text for each in sentences]


def llm_page(tmp_path, text):
    return LlmWiki.compiled(tmp_path).auditor().format.page("wiki/page", text)


def test_a_memex_page_states_its_words_and_code_without_citations():
    text = (
        "---\ntitle: Ferry\n---\n<think>\nLet me see.\n</think>\n\n# Ferry\n\n"
        "It ran `daily`. (AB-004-012) to (AB-004-015) Fog stopped it.[^1]\n\n"
        "| Year | Event |\n|-|-|\n| 1911 | Ice. Snow. (AB-004-013) |\n\n[^1]: A note.\n\n## Sources\n\n- The log\n"
    )
    assert stated(english(text)) == ["It ran `daily`.", "Fog stopped it.", "1911 | Ice. Snow."]


def test_a_brain_page_states_its_compiled_truth():
    text = "Ann bakes. [Source: Ann, 2031-01-02]\n\n<!-- timeline -->\n\n- **2031-01-02** | Ann — She bakes.\n"
    assert stated(BrainPage("ann", text)) == ["Ann bakes."]


def test_a_line_that_names_a_file_lists_sources_and_one_that_names_a_spring_does_not(tmp_path):
    text = "Raw source: `sources/kiln.md`\n\nSource: a spring in the hills.\n\n**Sources:**\n\n- The log\n\nIt flows."
    assert stated(llm_page(tmp_path, text)) == ["Source: a spring in the hills.", "It flows."]


def test_a_claim_says_what_it_rests_on(tmp_path):
    text = "Clay dries slowly. Pots crack when wet. ^[kiln.md:6]\n\nWool takes dye well. ^[dyes.md, gone.md]"
    page = llm_page(tmp_path, text)
    lines, whole = page.claims
    assert (lines.names_places, lines.grounds.sources, lines.covers[0]) == (True, ("kiln.md",), 0)
    assert (whole.names_places, whole.grounds.sources, len(whole.grounds.unread)) == (False, ("dyes.md",), 1)
    assert stated(page) == ["Clay dries slowly.", "Pots crack when wet.", "Wool takes dye well."]


def test_labelled_lines_and_an_alert_s_title_are_sentences_of_their_own():
    text = "**Role:** baker\n**Town:** Ely, where\nshe lives\n\n> [!NOTE] Opening hours\n> It opens at six."
    assert stated(english(text)) == ["Role: baker", "Town: Ely, where she lives", "Opening hours", "It opens at six."]
