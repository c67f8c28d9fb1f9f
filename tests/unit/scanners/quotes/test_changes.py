import pytest


def outcome(findings):
    return [finding.issue_type if finding.doubt else finding.severity for finding in findings]


@pytest.mark.parametrize(
    ("source", "quote"),
    [
        (
            "That night the frost reached -9 degrees at the abbey.",
            "That night the frost reached 9 degrees at the abbey.",
        ),
        ("The frost reached -9 degrees at the abbey gate.", "9 degrees at the abbey gate."),
        ("The toll rose by 4% in the year of the flood.", "The toll rose by $4 in the year of the flood."),
        ("The ferry sails while `wind <= 6` holds at noon.", "The ferry sails while `wind >= 6` holds at noon."),
        ("The miller paid the abbot for the use of the weir.", "The abbot paid the miller for the use of the weir."),
        (
            "The ferry almost sank in the great storm of that spring.",
            "The ferry sank in the great storm of that spring.",
        ),
    ],
)
def test_a_changed_sign_role_or_qualifier_is_a_fault(against, source, quote):
    assert outcome(against(f"> {quote}@", source)[0]) == ["warning"]


@pytest.mark.parametrize(
    ("source", "quote"),
    [
        ("The clerk wrongly reported that the bridge had fallen.", "The clerk reported that the bridge had fallen."),
        ("渡船上坐着二十多名乘客，都是去赶集的。", "渡船上坐着二十名乘客，都是去赶集的。"),
        ("他们每年秋天都把蜂蜜运到县城里出售。", "和尚每年秋天都把蜂蜜运到县城里出售。"),
    ],
)
def test_a_trim_that_may_change_the_sense_goes_to_the_judge(against, source, quote):
    assert outcome(against(f"> {quote}@", source)[0]) == ["UNCERTAIN"]


@pytest.mark.parametrize(
    ("source", "quote"),
    [
        ("第二天（那天是集日），村民们一早就来到了渡口。", "第二天，村民们一早就来到了渡口。"),
        ("The ferry, which was very old, left the stage at dawn.", "The ferry left the stage at dawn."),
    ],
)
def test_an_aside_left_out_is_a_remark(against, source, quote):
    assert outcome(against(f"> {quote}@", source)[0]) == ["info"]


def test_a_range_has_no_minus_sign(against):
    source = "The ferry ran in the years 1874-1911, and never in fog."
    assert against("> The ferry ran in the years 1874 - 1911 and never in fog@", source)[0] == []


@pytest.mark.parametrize(
    ("source", "quote", "expected"),
    [
        (
            "Yield rose in the limed plots (CI [1.2-1.6]) that year.",
            "Yield rose in the limed plots (CI [1.3-2.9]) that year.",
            ["warning"],
        ),
        ("石灰田的产量明显上升，区间为[12, 16]", "石灰田的产量明显上升，区间为[13, 29]", ["warning"]),
        ("Yield rose in the limed plots that year.", "Yield rose in the limed plots that year [1911].", []),
        (
            "The brewers found that β-amylase likes a cool mash.",
            "The brewers found that beta-amylase likes a cool mash.",
            [],
        ),
        (
            "The gain $\\alpha \\approx 3$ held for the whole of TNF-alpha.",
            "The gain α ≈ 3 held for the whole of TNFα.",
            [],
        ),
        (
            "The brewers found that β-amylase likes a cool mash.",
            "The brewers found that alpha-amylase likes a cool mash.",
            ["warning"],
        ),
        (
            "The skipper must:\n1. check the pump\n2. light the lamp",
            "The skipper must: check the pump, light the lamp",
            [],
        ),
        (
            "The skipper must (a) check the pump and (b) light the lamp.",
            "The skipper must check the pump and light the lamp.",
            [],
        ),
        ("船长必须做到：\n1、检查水泵\n2、点亮尾灯", "船长必须做到：检查水泵，点亮尾灯", []),
        ("The skipper counted the crates: 12 were dry.", "The skipper counted the crates: were dry.", ["warning"]),
        ("他们买下了消防员基金（Fireman's Fund）的全部业务。", "他们买下了消防员基金（Fireman'sFund）的全部业务。", []),
        (
            "Mara: We should sell the field.\nTobin: The orchard must stay.",
            "We should sell the field. The orchard must stay.",
            ["UNCERTAIN"],
        ),
        ("老周：我们把北坡卖了吧。\n阿梅：果园得留给孩子。", "我们把北坡卖了吧。果园得留给孩子。", ["UNCERTAIN"]),
        (
            "“We should sell the field.”\n“The orchard must stay.”",
            "We should sell the field. The orchard must stay.",
            ["UNCERTAIN"],
        ),
    ],
)
def test_brackets_symbols_lists_and_turns_in_the_source(against, source, quote, expected):
    assert outcome(against(f"> {quote}@", source)[0]) == expected


@pytest.mark.parametrize(
    ("page", "expected"), [('He wondered if they might "{}"@.', "UNCERTAIN"), ("> {}@", "warning")]
)
def test_a_negation_cut_off_is_a_fault_unless_the_pages_sentence_may_supply_it(against, page, expected):
    words = "build a stone bridge over the river before the winter came"
    assert outcome(against(page.format(words), f"I asked whether we could not {words}.")[0]) == [expected]


def test_sentences_in_another_order_are_no_invention(against):
    first, second = "The miller paid his fine in silver.", "A baker kept that lease for years."
    (finding,), _ = against(f"> {second} {first}@", f"{first} {second}")
    assert (finding.issue_type, finding.severity) == ("NEAR_MATCH", "warning")
