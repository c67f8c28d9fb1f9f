import time

from hypothesis import given
from hypothesis import strategies as st

from memex_harness.errors import Problem, grouped
from memex_harness.output.html.history import history
from memex_harness.store.issue import Issue
from memex_harness.store.records import timestamp

DAY = 86_400
NOW = time.mktime((2031, 6, 20, 12, 30, 0, 0, 0, -1))


def issue(opened, closed=None, status=None, severity="warning"):
    times = {
        "ts": timestamp(NOW - opened * DAY),
        "closed_ts": None if closed is None else timestamp(NOW - closed * DAY),
    }
    finding = {"page": "p", "issue_type": "WRONG_PN", "severity": severity, "line_no": 1, "content": "", "detail": ""}
    return Issue(finding | times | {"status": status or ("open" if closed is None else "fixed")})


def test_history_counts_each_day_and_leaves_out_what_was_no_issue():
    issues = [issue(3), issue(3, 1), issue(1, 0), issue(2, 1, "false_positive"), issue(2, severity="info")]
    periods = history(issues, NOW)
    assert periods[-1].label == "2031-06-20"
    assert [(each.opened, each.fixed, each.still_open) for each in periods[-5:]] == [
        (0, 0, 0),
        (2, 0, 2),
        (0, 0, 2),
        (1, 1, 2),
        (0, 1, 1),
    ]


@given(st.lists(st.tuples(st.floats(-5, 4000), st.none() | st.floats(-5, 4000)), min_size=1, max_size=20))
def test_history_of_any_span_fits_a_chart_and_adds_up(times):
    periods = history([issue(*pair) for pair in times], NOW)
    assert 12 <= len(periods) <= 48
    assert sum(each.opened for each in periods) == len(times)
    assert min(each.still_open for each in periods) >= 0
    assert periods[-1].still_open == sum(closed is None for _, closed in times)


def test_many_problems_with_one_cause_are_counted_and_hide_no_other():
    lines = list(
        map(str, grouped([*(Problem(f"page{n}", "failed") for n in range(500)), Problem("last", "unreadable")]))
    )
    assert lines[-3:] == ["page9: failed", "and 490 more: failed", "last: unreadable"]
