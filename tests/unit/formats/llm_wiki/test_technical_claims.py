import pytest

from tests.llm_wikis import BISQUE, GLAZE, INVENTED

MANUAL = """Exports are not encrypted on shared drives.

The view contains a nested query.

Backups made after March are restorable from the archive.

The poller wakes every 2000 milliseconds, samples 0.8 of the jobs and fails with code 55019.

Release 4.10.2 of the poller reads compressed queues.

备份文件不会同步到共享磁盘上。
"""


@pytest.fixture
def faults(wiki):
    wiki.write("sources/manual.md", MANUAL)
    return lambda text: [finding.issue_type for finding in wiki.findings(text) if finding.rank]


@pytest.mark.parametrize(
    "text",
    [
        "The view contains a nested query; see [[0008-views]]. ^[manual.md:3]",
        "The view must not contain a nested query. ^[manual.md:3]",
        "Backups made before March are not restorable from the archive. ^[manual.md]",
        "The poller wakes every 2 seconds and samples 80% of the jobs. ^[manual.md:7]",
        "The view contains a nested query, for example one with 300 rows. ^[manual.md:3]",
        "Release 4.10.2 of the poller reads compressed queues, from https://example.org/v7/12. ^[manual.md]",
        f'{BISQUE} {GLAZE} Label them, e.g. "{INVENTED}" ^[kiln.md]',
        "> Pots with glaze must never touch, as melted glaze welds them. ^[kiln.md]",
        "> **Note:** Pots with glaze must never touch, as melted glaze welds them. ^[kiln.md:8]",
    ],
)
def test_glosses_examples_and_notes_are_no_faults(faults, text):
    assert faults(text) == []


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("Exports are encrypted on shared drives. ^[manual.md:1]", "REVERSED_NEGATION"),
        ("Exports are encrypted on shared drives. ^[manual.md]", "REVERSED_NEGATION"),
        ("备份文件会同步到共享磁盘上。^[manual.md:11]", "REVERSED_NEGATION"),
        ("The poller wakes every 7000 milliseconds and samples the jobs. ^[manual.md]", "WRONG_NUMBER"),
        ("Release 4.12.2 of the poller reads compressed queues. ^[manual.md:9]", "WRONG_NUMBER"),
    ],
)
def test_a_changed_detail_is_a_fault(faults, text, kind):
    assert faults(text) == [kind]


def test_a_number_in_a_sentence_that_a_whole_file_lacks_is_for_the_judge(wiki):
    assert wiki.kinds(f"{BISQUE} {GLAZE} Most schools therefore keep pots 25 apart. ^[kiln.md]") == ["UNCERTAIN"]


def test_prose_about_code_is_for_the_judge_unless_it_copies_a_comment(wiki):
    wiki.write("sources/app.py", f"import trail\n\ndef up(b):\n    return [*up(b.parent), b]\n\n# {GLAZE}\n")
    assert wiki.kinds("The helper builds the whole path from the root to the chosen board. ^[app.py:3-4]") == [
        "UNCERTAIN"
    ]
    assert [each.correct_pn for each in wiki.findings(f"{GLAZE} ^[app.py:3-4]")] == ["app.py:6-6"]
