import pytest

from tests.llm_wikis import AIRING, BISQUE, FRYING, GLAZE, INVENTED, INVENTED_ZH, KILN, LIME, LOGBOOK, STILTS


@pytest.mark.parametrize(
    "text",
    [
        f"{BISQUE} ^[kiln.md:6]",
        f"{BISQUE} {STILTS} {LOGBOOK}^[kiln.md]",
        f"{GLAZE} ^[dyes.md, kiln.md#L8-L9]",
        f"{GLAZE}\n\n^[kiln.md:8]",
        'The controller\'s `soak_minutes` is 45, and its `vent_fan` is `"automatic"`. ^[kiln.md:19-23]',
        "Cone six is for stoneware mugs and dinner plates. ^[kiln.md:15-17]",
        f'The handbook says: "{LOGBOOK}" ^[kiln.md]',
        f"> {LOGBOOK}\n> ^[kiln.md]",
        f"{AIRING}^[制茶.md:6]{FRYING}^[制茶.md:8]",
        f"成品装进锡罐，放在远离灶台的阴凉阁楼里。{LIME}^[制茶.md]",
        f'{GLAZE}[^1]\n\n[^1]: kiln.md, "Notes on Loading Shelves", p.4',
    ],
)
def test_sound_pages_have_no_findings(wiki, text):
    assert wiki.findings(text) == []


@pytest.mark.parametrize(
    ("claim", "cited", "right", "word"),
    [
        (GLAZE, "kiln.md:12-13", "kiln.md:8-8", "passage"),
        (GLAZE, "kiln.md#L1-L3", "kiln.md:8-8", "passage"),
        (GLAZE, "kiln.md:90-95", "kiln.md:8-8", "passage"),
        (GLAZE, "dyes.md:1", "kiln.md:8-8", "passage"),
        (LIME, "制茶.md:6", "制茶.md:13-13", "原文"),
    ],
)
def test_wrong_lines_are_given_the_right_ones(wiki, claim, cited, right, word):
    (finding,) = wiki.findings(f"# Title\n\n{claim} ^[{cited}]")
    assert (finding.page, finding.line_no, finding.issue_type) == ("wiki/concepts/page", 3, "WRONG_PN")
    assert (finding.cited_pn, finding.correct_pn) == (cited, right)
    assert word in finding.detail


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        (f"{INVENTED} ^[kiln.md:6]", "NOT_IN_CORPUS"),
        (f"{INVENTED_ZH}^[制茶.md:6]", "NOT_IN_CORPUS"),
        (f"{BISQUE.replace('950', '1200')} ^[kiln.md:6]", "WRONG_NUMBER"),
        (f"{BISQUE.replace('950', '1200')} {GLAZE} ^[kiln.md]", "WRONG_NUMBER"),
        (f"{FRYING.replace('220', '180')}^[制茶.md:8]", "WRONG_NUMBER"),
        (f'The handbook says: "{INVENTED}" ^[kiln.md]', "FABRICATED_QUOTE"),
        (f'{GLAZE}[^1]\n\n[^1]: kiln.md, "{INVENTED}", p.4', "FABRICATED_QUOTE"),
        (f'The handbook says: "{LOGBOOK}" ^[kiln.md:6]', "WRONG_PN"),
        ("书中写道：“老茶客喜欢用山泉水冲泡，第一道茶汤通常倒掉不喝。”^[制茶.md:6]", "WRONG_PN"),
        (f"{BISQUE} {GLAZE} {STILTS} {INVENTED} ^[kiln.md]", "UNCERTAIN"),
    ],
)
def test_the_usual_findings_speak_of_no_paragraph(wiki, text, kind):
    (finding,) = wiki.findings(text)
    assert finding.issue_type == kind
    assert not any(word in finding.detail for word in ("PN", "paragraph", "段落", "段号", "lines does", "lines says"))


def test_lines_cover_a_sentence_and_a_file_its_paragraph(wiki):
    page = wiki.auditor().format.page("wiki/page", f"{BISQUE} {GLAZE} ^[kiln.md:8]\n\n{BISQUE} {GLAZE} ^[kiln.md]")
    assert [claim.text for claim in page.claims] == [GLAZE, f"{BISQUE} {GLAZE}"]


@pytest.mark.parametrize(
    ("above", "covered"),
    [
        ("Intro.\n\n- one thing\n- another thing", "one thing another thing"),
        ("| a | b |\n| - | - |\n| one | two |\n| three | four |", "one | two three | four"),
        ("Intro.\n\n```\nsoak = 45\n```", "soak = 45"),
        ("Set the soak time like this:\n\n```\nsoak = 45\n```", "Set the soak time like this:"),
        ("## Sources", ""),
    ],
)
def test_a_citation_alone_covers_what_is_above_it(wiki, above, covered):
    (claim,) = wiki.auditor().format.page("wiki/page", f"{above}\n\n^[kiln.md]\n").claims
    assert claim.text == covered


def test_a_claim_in_another_language_goes_to_the_judge(wiki):
    wiki.write("sources/ko.md", "업로드한 파일은 삼십 분이 지나면 자동으로 삭제됩니다.\n")
    claim = "Uploaded documents are removed automatically after half an hour."
    assert wiki.kinds(f"{claim} ^[ko.md:1]\n\n{claim} ^[制茶.md]\n\n{INVENTED_ZH}^[kiln.md:6]") == ["UNCERTAIN"] * 3


def test_a_byte_order_mark_and_line_endings_move_no_line(wiki):
    wiki.write("sources/kiln.md", "\ufeff" + KILN.replace("\n", "\r\n"))
    (finding,) = wiki.findings(f"\ufeff{BISQUE} ^[KILN.md:6]\r\n\r\n{GLAZE} ^[kiln.md:25]\r\n")
    assert (finding.line_no, finding.correct_pn) == (3, "kiln.md:8-8")


def test_a_very_long_range_is_read_as_a_whole_file_is(wiki):
    wiki.write("sources/long.md", "".join(f"Batch {number} was fired.\n" for number in range(500)) + GLAZE)
    (sourced,) = wiki.auditor().format.page("wiki/page", f"{GLAZE} ^[long.md:1-501]").sourced_claims
    assert sourced.paragraphs[-1].pn == "long.md:501-501" and len(sourced.paragraphs) < 20


def test_words_that_are_scattered_over_a_long_file_do_not_back_a_claim(wiki):
    filler = "The kiln was loaded.\n" * 6
    wiki.write("sources/long.md", "".join(f"{filler}It was about {word}.\n" for word in INVENTED.split()))
    assert wiki.kinds(f"{INVENTED} ^[long.md]") == ["UNCERTAIN"]
