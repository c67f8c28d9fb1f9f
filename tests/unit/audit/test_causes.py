import pytest

from memex_harness.audit.causes import groups_of
from memex_harness.findings import Finding


@pytest.mark.parametrize(
    ("cited", "correct", "cause"),
    [
        ("001-009", "001-010", "off-by-one"),
        ("AB-007-120,AB-002-002", "AB-002-001", "off-by-one"),
        ("001-009", "001-011", None),
        ("001-009", "002-010", None),
        ("001-009", "004-009", "wrong-chapter"),
        ("tea.md:7-9", "tea.md:12-14", "moved-lines"),
        ("tea.md#L7-L9", "tea.md:8-10", "moved-lines"),
        ("tea.md:7-9", "tea.md:7-10", None),
        ("tea.md:7-9", "milk.md:7-9", None),
        ("001-009", None, None),
    ],
)
def test_a_wrong_citation_is_grouped_by_its_cause(cited, correct, cause):
    common = {"page": "p", "severity": "warning", "line_no": 1, "content": "", "detail": ""}
    finding = Finding(issue_type="WRONG_PN", cited_pn=cited, correct_pn=correct, **common)
    assert groups_of(finding) == {"wrong-pn", cause} - {None}
