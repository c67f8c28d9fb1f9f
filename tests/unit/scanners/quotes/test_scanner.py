import pytest

from memex_harness.scanners.rules import rule_for
from tests.scanning import Scanning


@pytest.mark.parametrize(
    "text",
    [
        "> It carried 240 passengers a day across the river, and it did not sail in fog. (AB-001-002)",
        "> it CARRIED **240 passengers** a [[day|day]] across the river (AB-001-002)",
        "> It carried 240 passengers ... and it didn't sail in fog. (AB-001-002)",
        "> [The ferry] carried 240 passengers a day (AB-001-002)",
        "> It is a poor sort of boat, but it has never drowned a man. (AB-001-003)",
        "> the ferry stopped for good. The villagers afterwards raised money (AB-001-004)",
        '> Hale: "It is a poor sort of boat" (AB-001-003)',
        'He calls it "a poor sort of boat" (AB-001-003), yet "it did not sail in fog" (AB-001-002).',
        'It had never "drowned a man," said Captain Hale (AB-001-003).',
        'The ferry, a so-called "floating bridge of the northern river folk", was built in 1874 (AB-001-001).',
        'The "Old Faithful" carried 240 passengers a day across the river (AB-001-002).',
        "> This page is a draft, and nothing in it has been checked.",
    ],
)
def test_sound_english_quotes(en, text):
    assert en.kinds(text) == []


@pytest.mark.parametrize(
    "text",
    [
        "> 渡船每天运送２４０名乘客过河,遇到大雾就不开船.（001-002）",
        "> 渡船每天运送240名**乘客**过河……遇到【大雾】就不开船。（001-002）",
        "> 渡船每天運送240名乘客過河（001-002）",
        "> 船夫老周说：「这条船虽然破旧，却从来没有淹死过一个人。」（001-003）",
        "> **原文**：浮冰撞毁了码头，渡口从此停航。（001-004）",
        "> 这条船[指渡船]虽然破旧\n> ——老周对乘客说（001-003）",
        '老周称渡船"虽然破旧"，却"从来没有淹死过一个人"（001-003）。',
        "> 冬天浮冰把码头撞毁，渡口就停航了。（001-004意旨）",
    ],
)
def test_sound_chinese_quotes(zh, text):
    assert zh.kinds(text) == []


@pytest.mark.parametrize(
    ("quote", "pn", "wording"),
    [
        (
            "It carried 340 passengers a day across the river",
            "AB-001-002",
            "It carried 240 passengers a day across the river",
        ),
        ("40 passengers a day across the river", "AB-001-002", "240 passengers a day across the river"),
        ("across the river, and it did sail in fog.", "AB-001-002", "across the river, and it did not sail in fog."),
        ("but it has ... drowned a man.", "AB-001-003", "but it has never drowned a man."),
        ("drowned a man", "AB-001-003", None),
        ("built in 1874 by the shipwright Edward Thorne", "AB-001-001", "built in 1874 by the shipwright Edwin Thorne"),
        ("a stone bridge with six arches", "AB-001-005", "a stone bridge with five arches"),
        ("His school had no desks, so the pupils wrote", "AB-002-005", None),
        ("渡船每天运送24名乘客过河", "001-002", "渡船每天运送240名乘客过河"),
        ("渡船每天运送240名乘客过河，遇到大雾就开船。", "001-002", "渡船每天运送240名乘客过河，遇到大雾就不开船。"),
        ("这条船虽然破旧，却……淹死过一个人。", "001-003", "这条船虽然破旧，却从来没有淹死过一个人。"),
        ("造船的是木匠沈万里，木料取自北山", "001-001", "造船的是木匠沈万山，木料取自北山"),
        ("后来村民集资修建了一座七孔石桥。", "001-005", "后来村民集资修建了一座五孔石桥。"),
        (
            "船夫老王说：“这条船虽然破旧，却从来没有淹死过一个人。”",
            "001-003",
            "船夫老周说：“这条船虽然破旧，却从来没有淹死过一个人。”",
        ),
    ],
)
def test_a_changed_number_name_or_negation_is_never_let_through(en, zh, quote, pn, wording):
    scan, citation = (en, f"({pn})") if quote.isascii() else (zh, f"（{pn}）")
    text = f"> {quote} {citation}"
    (finding,) = scan(text)
    assert (finding.issue_type, finding.severity, finding.replacement) == ("NEAR_MATCH", "warning", wording)
    assert not wording or scan(scan.repaired(text)) == []


@pytest.mark.parametrize(
    ("language", "source", "quote"),
    [
        ("zh", "等到天亮的时候，渡船己经离开了码头。", "等到天亮的时候，渡船已经离开了码头。"),
        ("zh", "他慢慢的走上了那条旧渡船。", "他慢慢地走上那条旧渡船。"),
        ("zh", "渡船每天运送两百四十名乘客过大河。", "渡船每天运送240名乘客过大河。"),
        ("en", "He's the only pilot who knows the shoals.", "is the only pilot who knows the shoals"),
        ("en", "At dawn be rowed out to the grey harbour.", "At dawn he rowed out to the gray harbor."),
        (
            "en",
            "The pilot, who was old, knew all the shoals of the reach.",
            "The pilot knew all the shoals of the reach.",
        ),
    ],
)
def test_a_difference_that_leaves_the_meaning_alone_is_info_at_most(tmp_path, language, source, quote):
    pn, citation = ("003-001", "（003-001）") if language == "zh" else ("AB-003-001", "(AB-003-001)")
    assert Scanning(tmp_path, language, {pn: source}).kinds(f"> {quote}{citation}") == []


def test_a_moved_quote_names_its_paragraph_and_is_one_finding(en):
    text = 'Intro.\n\nThe book says, "the ice crushed the landing stage, and the ferry stopped" (AB-002-001).'
    (finding,) = en(text)
    assert (finding.issue_type, finding.correct_pn, finding.line_no) == ("WRONG_PN", "AB-001-004", 3)
    assert (finding.quote_type, finding.action, finding.edit.certain) == ("inline_quote", "fix_pn", True)
    assert en(en.repaired(text)) == []


def test_a_moved_quote_adds_its_pn_where_the_cited_one_backs_the_rest(en):
    text = 'Villagers raised money for a stone bridge once "the ice crushed the landing stage" (AB-001-005).'
    assert en.repaired(text).endswith("(AB-001-005) (AB-001-004).")


def test_a_quote_in_several_paragraphs_is_given_no_pn(tmp_path):
    refrain = "The river keeps what the river takes, and gives nothing back."
    scan = Scanning(tmp_path, "en", {"AB-003-001": refrain, "AB-003-002": refrain})
    (finding,) = scan(f"> {refrain} (AB-001-001)")
    assert (finding.issue_type, finding.correct_pn, finding.edit) == ("WRONG_PN", None, None)


def test_invented_quotes(en, zh):
    for finding in (
        *en('Hale declared, "No ferry in England was ever half so swift as this one." (AB-001-003)'),
        *zh("> 渡口是两岸百姓心中永远的灯塔。\n>\n> （001-004）"),
        *zh("老周说：“我再也不回来了。”（001-003）"),
    ):
        assert (finding.issue_type, finding.severity) == ("FABRICATED_QUOTE", "critical")
    assert finding.action == "delete_and_replace"


def test_a_malformed_citation_is_still_checked(zh):
    assert sorted(zh.kinds("> 渡口是两岸百姓心中永远的灯塔。(001-004)")) == ["FABRICATED_QUOTE", "FORMAT_ERROR"]


def test_a_pn_that_does_not_exist(zh):
    (lost,) = zh("渡口见证了两岸的百年沧桑（009-099）。")
    assert (lost.issue_type, lost.correct_pn, rule_for(lost.issue_type).verb) == (
        "WRONG_PN",
        None,
        "QUO24-pn-accuracy-audit",
    )
    (found,) = zh("> 浮冰撞毁了码头，渡口从此停航。（999-999）")
    assert (found.issue_type, found.correct_pn) == ("WRONG_PN", "001-004")


def test_a_range_covers_its_inside_unless_it_is_backwards(zh):
    quote = "> 这条船虽然破旧，却从来没有淹死过一个人。"
    assert zh(f"{quote}（001-001）至（001-005）") == []
    assert "FORMAT_ERROR" in zh.kinds(f"{quote}（001-005）至（001-001）")


def test_a_stray_accent_is_no_word(en, zh):
    assert zh.kinds("> \u0301遇到大雾就不开\u0301船。（001-002）") == []
    assert en.kinds("> Her school had no.\u0301 benches at all (AB-002-005)") == ["FABRICATED_QUOTE"]


def test_a_long_quote_is_compared_and_an_endless_one_refused(tmp_path):
    words = [f"{chr(97 + at % 26)}{chr(97 + at // 26)}ship" for at in range(600)]
    scan = Scanning(tmp_path, "en", {"AB-003-001": " ".join(words)})
    (finding,) = scan(f"> {' '.join([*words[:300], 'not', *words[300:]])} (AB-003-001)")
    assert (finding.issue_type, finding.replacement) == ("NEAR_MATCH", " ".join(words))
    (problem,) = scan.auditor.scan_text("page", f"> {'ferry ' * 4000}(AB-003-001)").problems
    assert "the quote at line 1 is longer than 20,000" in problem.cause
