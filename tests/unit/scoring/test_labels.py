import pytest

from memex_harness.errors import HarnessError
from memex_harness.scoring.labels import read_labels


def test_a_spreadsheet_may_have_a_title_blank_rows_and_spaces_in_its_names(tmp_path):
    path = tmp_path / "labels.csv"
    path.write_text("\ufeffsep=;\r\nMy labels, so far\r\n\r\nFirst Line;Label\r\n3;supported\r\n  \r\nNaN;no\r\n")
    good, bad = read_labels(path)
    assert (good.is_supported, good.number("first_line"), bad.is_supported) == (True, 3, False)
    with pytest.raises(HarnessError, match=r"labels\.csv:7: first_line is 'NaN'"):
        bad.number("first_line")
