import pytest

from memex_harness.scanners.rules import rule_for
from tests.scanning import Scanning, auditor_of
from tests.wikis import Wiki


@pytest.mark.parametrize(
    "text",
    [
        "Edwin Thorne built the ferry from northern oak in 1874 (AB-001-001).",
        "The author notes that ice destroyed the landing stage in 1911 and ended the ferry. (AB-001-004)",
        "Monks brought beekeeping, and the honey went to the autumn market (AB-002-001) (AB-002-002).",
        "The ferry took some two hundred and forty passengers over the river daily (AB-001-002).",
        "For the bridge, see (AB-002-001).",
        "木匠沈万山在1874年用北山的樟木造了渡船（001-001）。",
        "作者在第一章中指出，1911年码头被浮冰撞毁后渡口停航。（001-004）",
        "本条主要来自第二章“蜜蜂与学堂”（001-001）。",
        "| 年份 | 事件 | 出处 |\n|-|-|-|\n| 1911 | 浮冰撞毁码头 | （001-004） |",
    ],
)
def test_a_backed_claim_passes(en, zh, text):
    assert (en if text.isascii() else zh).kinds(text) == []


def test_an_unbacked_claim_gives_the_words_that_the_evidence_lacks(en, zh):
    (english,) = en("Smugglers hid French brandy under the chapel floor (AB-001-002).")
    (chinese,) = zh("走私贩把洋酒藏在祠堂的地窖里（001-002）。")
    for finding in english, chinese:
        assert (finding.issue_type, finding.severity, finding.correct_pn) == ("NOT_IN_CORPUS", "critical", None)
        assert finding.support < 0.35 and finding.coverage < 0.3
    assert {"Smugglers", "brandy"} <= set(english.missing)
    assert chinese.missing == ("走私", "洋酒", "祠堂", "地窖")


def test_missing_chinese_words_are_whole(zh):
    (finding,) = zh("外地商人成群结队地来到山谷收购皮货（001-002）。")
    assert finding.missing == ("外地", "商人", "成群结队", "来到", "山谷", "收购", "皮货")


@pytest.mark.parametrize(
    ("source", "claim"),
    [
        ("Ann Quill hauled Tom Orrin out of the surf.", "Tom Orrin hauled Ann Quill out of the surf"),
        ("苏三娘把顾长庚从雪坑里拉了出来。", "顾长庚把苏三娘从雪坑里拉了出来"),
    ],
)
def test_the_same_words_in_other_roles_are_a_doubt(tmp_path, source, claim):
    language, pn = ("en", "AB-001-006") if source.isascii() else ("zh", "001-006")
    scan = Scanning(tmp_path, language, {pn: source})
    cited = f" ({pn})" if language == "en" else f"（{pn}）"
    assert scan(source[:-1] + cited) == []
    (finding,) = scan(claim + cited)
    assert (finding.issue_type, finding.support, finding.doubt.passage) == ("UNCERTAIN", 0.5, source)


def test_a_negation_in_a_clause_that_says_much_more_is_a_doubt(tmp_path):
    source = "渡口的船工没有坚持，只是要求学徒，天亮时分，随老周，一同过河。"
    (finding,) = Scanning(tmp_path, "zh", {"001-006": source})("渡口的船工坚持要求学徒天亮时分随老周过河（001-006）。")
    assert (finding.issue_type, finding.doubt.issue_type) == ("UNCERTAIN", "REVERSED_NEGATION")


def test_a_paragraph_that_only_may_be_the_right_one_is_named_but_not_put_in(tmp_path):
    scan = Scanning(tmp_path, "en", None, "scan.suggest_from=0")
    (finding,) = scan("Rich pilgrims bought mead, candles and honey for the Easter feast (AB-001-004).")
    assert (finding.issue_type, finding.correct_pn, finding.edit) == ("WRONG_PN", "AB-002-002", None)
    assert "if that does" in finding.detail


def test_a_label_of_a_few_words_is_not_moved_to_where_its_words_are(tmp_path):
    scan = Scanning(tmp_path, "en", None, "scan.suggest_from=0")
    (finding,) = scan("The abbot's new queens (AB-001-004)")
    assert (finding.correct_pn, finding.edit) == ("AB-002-003", None)


def test_a_paragraph_that_backs_a_part_stays_cited(tmp_path):
    scan = Scanning(tmp_path, "en", None, "scan.support_certain_below=0.85")
    text = "Near the stone bridge Agnes Rowe taught the children to read in a loft above the granary (AB-001-005)"
    assert scan.repaired(text) == f"{text} (AB-002-004)"


@pytest.mark.parametrize(
    ("text", "right"),
    [
        ("Agnes Rowe taught children to read in a loft above the granary (AB-001-002).", "AB-002-004"),
        ("The villagers raised money for a stone bridge (AB-001-004).", "AB-001-005"),
        ("林秀英在粮仓的阁楼上教孩子识字（002-002）。", "002-004"),
        ("林秀英在粮仓的阁楼上教孩子识字（002-099）。", "002-004"),
    ],
)
def test_the_right_paragraph_is_named_with_its_sentence(en, zh, text, right):
    scan = en if text.isascii() else zh
    (finding,) = scan(text)
    assert (finding.issue_type, finding.correct_pn) == ("WRONG_PN", right)
    assert finding.evidence == scan.auditor.corpus.get(right).text
    assert not finding.edit.certain
    assert scan(scan.repaired(text)) == []


def test_the_coverage_rule_and_its_bands(tmp_path):
    scan = Scanning(tmp_path, "en", None, "scan.rule=coverage")
    words = "alpha bravo charlie delta echo foxtrot golf hotel india".split()
    found = {}
    for held in (0, 1, 3):
        claim = " ".join(["ferry", "stopped", "winter"][:held] + [*words, "juliet"][held:])
        found[held] = [(finding.issue_type, finding.coverage) for finding in scan(f"{claim} (AB-001-004).")]
    assert found == {0: [("NOT_IN_CORPUS", 0.0)], 1: [("UNCERTAIN", 0.1)], 3: []}


def test_an_uncertain_claim_carries_what_a_judge_needs(tmp_path):
    scan = Scanning(tmp_path, "en", None, "scan.support_certain_below=0", "scan.support_fine_from=1")
    *_, finding = scan("---\nlabel: The Ferry\n---\nIt was old. Floes wrecked the pier one winter (AB-001-004).")
    assert (finding.issue_type, finding.severity, finding.content) == (
        "UNCERTAIN",
        "info",
        "Floes wrecked the pier one winter",
    )
    assert (finding.doubt.title, finding.doubt.preceding) == ("The Ferry", "It was old.")
    assert "landing stage" in finding.doubt.passage


@pytest.mark.parametrize(
    ("text", "kind", "shown"),
    [
        ("The ferry carried 420 passengers a day across the river (AB-001-002).", "WRONG_NUMBER", "240"),
        ("渡船每天运送四百二十名乘客过河（001-002）。", "WRONG_NUMBER", "240"),
        ("The ferry at Marlow Reach was built in 1847 by Edwin Thorne (AB-001-001).", "WRONG_DATE", "1874"),
        ("1921年冬天，浮冰撞毁了码头，渡口停航（001-004）。", "WRONG_DATE", "1911"),
        ("It carried passengers across the river, and it sailed in fog (AB-001-002).", "REVERSED_NEGATION", "not sail"),
        ("The honey was not sold at the autumn market (AB-002-002).", "REVERSED_NEGATION", "was sold"),
        ("渡船每天运送乘客过河，遇到大雾就开船（001-002）。", "REVERSED_NEGATION", "不开船"),
        ("The ferry was built in 1874 by the shipwright Silas Crane (AB-001-001).", "UNKNOWN_NAME", "Edwin Thorne"),
        ("磨坊主的女儿赵桂兰在粮仓的阁楼上教孩子们识字（002-004）。", "UNKNOWN_NAME", "林秀英"),
        ('Agnes Rowe says, "It is a poor sort of boat" (AB-001-003).', "WRONG_SPEAKER", "Hale"),
        ("> It is a poor sort of boat\n> — Edwin Thorne (AB-001-003)", "WRONG_SPEAKER", "Hale"),
        ("沈万山说：“这条船虽然破旧，却从来没有淹死过一个人。”（001-003）", "WRONG_SPEAKER", "老周"),
        ("The bridge was opened on 31 April 1913.", "IMPOSSIBLE_DATE", "31 April"),
        ("---\nborn: 1850\ndied: 1820\n---\nA shipwright.", "IMPOSSIBLE_DATE", "1820"),
    ],
)
def test_one_wrong_detail_is_one_warning_that_shows_the_truth(en, zh, text, kind, shown):
    (finding,) = (en if "AB-" in text or text.isascii() else zh)(text)
    assert (finding.issue_type, finding.severity, rule_for(kind).verb) == (
        kind,
        "warning",
        "FIX9-quote-attribution-audit",
    )
    assert shown in finding.detail


def test_a_name_from_outside_the_book_is_only_a_remark(en):
    (finding,) = en("In the winter of 1911 the ice crushed the Rotterdam landing stage (AB-001-004).")
    assert (finding.issue_type, finding.severity, finding.missing) == ("UNKNOWN_NAME", "info", ("Rotterdam",))


def test_the_right_speaker_by_another_form_of_the_name(en):
    assert en('Hale remarks, "It is a poor sort of boat" (AB-001-003).') == []


def remarks(scan, text):
    return [finding for finding in scan(text) if finding.scanner == "structure"]


def test_a_page_of_mostly_uncited_assertions(en):
    uncited = "The valley has always been a quiet and remote place. "
    cited = "In the winter of 1911 the ice crushed the landing stage (AB-001-004).\n\n"
    (finding,) = remarks(en, cited + uncited * 4)
    assert (finding.issue_type, finding.severity, finding.line_no) == ("MOSTLY_UNCITED", "info", 3)
    assert remarks(en, cited + uncited * 3) == remarks(en, cited * 4 + uncited * 4) == []


@pytest.mark.parametrize(
    ("text", "kinds"),
    [
        ("TODO: add the dates.", ["LEFTOVER_TEXT"]),
        ("Certainly! Here is the revised page you asked for.", ["LEFTOVER_TEXT"]),
        ("好的，以下是为您整理的词条。", ["LEFTOVER_TEXT"]),
        ("生平：（待补充）", ["LEFTOVER_TEXT"]),
        ('She wrote "I hope this helps" on the slate. `TODO`', []),
        ("See [[chAB-009|chapter nine]] and [it](../xx/chAB-010.md).", ["BROKEN_LINK", "BROKEN_LINK"]),
        ("See [[chAB-001]], [[CHAB-002#bees]] and [[a page not yet written]].", []),
    ],
)
def test_leftovers_and_links(en, text, kinds):
    assert [finding.issue_type for finding in remarks(en, text)] == kinds


def test_an_id_survives_moved_lines_and_markup_and_tells_twins_apart(en):
    claim = "Smugglers hid French brandy under the chapel floor (AB-001-002)."
    first, twin = en(f"{claim}\n\n{claim}")
    (moved,) = en("# Title\n\n" + claim.replace("brandy", "**[[brandy]]**"))
    (reworded,) = en(claim.replace("French", "Spanish"))
    assert moved.id == first.id
    assert len({first.id, twin.id, reworded.id}) == 3


def test_a_claim_in_another_language_than_its_source_goes_to_the_judge(en):
    assert [finding.issue_type for finding in en("浮冰撞毁了码头，渡口从此停航 (AB-001-004)")] == ["UNCERTAIN"]


@pytest.mark.parametrize(
    ("source", "claim", "expected"),
    [
        ("铁路于一九〇九年十月二日通车，沿线百姓都来观看。", "铁路于1909年10月2日通车，沿线百姓都来观看", []),
        (
            "铁路于一九〇九年十月二日通车，沿线百姓都来观看。",
            "铁路于1909年10月20日通车，沿线百姓都来观看",
            ["WRONG_DATE"],
        ),
        ("大军共有十二万五千人，分三路渡过了黄河。", "大军共12.5万人，分3路渡过黄河", []),
        (
            "Nobody doubted that the ferry would sail on time that morning.",
            "Everybody was sure that the ferry would sail on time that morning",
            [],
        ),
        (
            "Nobody doubted that the ferry would sail on time that morning.",
            "Smugglers hid French brandy under the chapel floor",
            ["NOT_IN_CORPUS"],
        ),
    ],
)
def test_a_close_retelling_of_a_source_of_one_paragraph_is_no_invention(tmp_path, source, claim, expected):
    language, pn, brackets = ("en", "AB-001-001", " ({})") if source.isascii() else ("zh", "001-001", "（{}）")
    auditor = auditor_of(Wiki.create(tmp_path, language, {pn: source}))
    findings = auditor.scan_text("page", claim + brackets.format(pn)).findings
    assert [finding.issue_type for finding in findings if finding.rank] == expected


def test_a_number_that_may_be_converted_goes_to_the_judge(tmp_path):
    scan = Scanning(tmp_path, "en", {"AB-001-006": "The ship lay at anchor in 30 fathoms of water off the cape."})
    findings = scan("The ship lay at anchor in 180 feet of water off the cape (AB-001-006).")
    assert {finding.issue_type for finding in findings} == {"UNCERTAIN"}
    assert "WRONG_NUMBER" in {finding.doubt.issue_type for finding in findings}


@pytest.mark.parametrize(("tag", "expected"), [("刘先生说", ["WRONG_SPEAKER"]), ("刘先生听到周掌柜说", [])])
def test_a_speaker_known_by_a_trade_or_named_second(tmp_path, tag, expected):
    speech = "“这笔账到年底一定要结清。”"
    scan = Scanning(tmp_path, "zh", {"001-006": f"周掌柜对刘先生说：{speech}刘先生点了点头。"})
    assert scan.kinds(f"{tag}：{speech}（001-006）") == expected


def kinds_against(tmp_path, source, claim):
    chapter = f"---\ntype: chapter\n---\n\n[AB-003-001] {source}\n"
    found = Scanning(tmp_path, "en", {"chAB-003": chapter})(f"{claim} (AB-003-001)")
    return [finding.issue_type for finding in found]


@pytest.mark.parametrize(
    "source",
    [
        "Der alte Turm ist 112 Meter hoch und steht nicht auf dem Hügel.",
        "Старая башня высотой 112 метров не стоит на холме у реки.",
        "그 오래된 탑은 높이가 모두 112 미터이며 언덕 위에 있지 않다.",
        "その古い灯台の建物は全高112メートルで、丘の上にはない。",
    ],
)
def test_another_language_passes_only_as_a_copy_and_has_its_digits_checked(tmp_path, source):
    reversed_ = source.replace("nicht ", "").replace("не ", "").replace("있지 않다", "있다").replace("はない", "ある")
    assert kinds_against(tmp_path / "a", source, source) == []
    assert kinds_against(tmp_path / "b", source, reversed_) == ["UNCERTAIN"]
    assert kinds_against(tmp_path / "c", source, source.replace("112", "140")) == ["WRONG_NUMBER"]


@pytest.mark.parametrize(("name", "kind"), [("Martin", "UNCERTAIN"), ("Oswald", "UNKNOWN_NAME")])
def test_a_name_that_starts_like_the_sources_is_a_doubt(tmp_path, name, kind):
    told = "That winter {} kept the lamp burning for nine nights without any sleep."
    assert kinds_against(tmp_path, told.format("Martha"), told.format(name)) == [kind]


def test_an_english_claim_on_a_source_in_another_language_is_left_to_the_judge(tmp_path):
    source = "Старая башня стоит на холме у реки, и её видно издалека в ясную погоду."
    claim = "The old tower stands on a hill by the river, and is seen from afar in clear weather."
    assert kinds_against(tmp_path, source, claim) == ["UNCERTAIN"]
