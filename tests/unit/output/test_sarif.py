from pathlib import Path

from memex_harness.audit.results import PageResult
from memex_harness.findings import Finding
from memex_harness.output.sarif import sarif_log
from memex_harness.output.scanned_page import ScannedPage
from memex_harness.traces import Tally, Trace

PAGE = ScannedPage(PageResult("ferry", "", [], []), None, str)


def found(severity):
    return PAGE, Finding(page="ferry", issue_type="WRONG_PN", severity=severity, line_no=1, content="", detail="")


def test_it_keeps_the_worst_of_more_results_than_github_takes():
    (run,) = sarif_log([found("info")] * 25_001 + [found("critical")], [], Tally.of([]), Path("/wiki"))["runs"]
    assert (len(run["results"]), run["results"][0]["level"], run["properties"]["resultsLeftOut"]) == (
        25_000,
        "error",
        2,
    )


def test_a_run_with_an_absent_source_has_not_succeeded_and_fails_only_if_nothing_was_checked():
    def outcomes(*statuses):
        tally = Tally.of([Trace((0, 1), "", status, cause="a web page") for status in statuses])
        return [
            each["executionSuccessful"] for each in sarif_log([], [], tally, Path("/wiki"))["runs"][0]["invocations"]
        ]

    assert (outcomes("traced"), outcomes("traced", "unchecked"), outcomes("unchecked")) == ([True], [], [False])
