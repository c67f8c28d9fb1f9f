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
