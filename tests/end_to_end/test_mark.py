import json

import pytest

from tests.reports import ALTERED, INVENTED
from tests.wikis import Wiki

MALFORMED = "The ferry was built in 1874 and carried 240 passengers a day (AB-001-001, AB-001-002)."


@pytest.fixture
def wiki(tmp_path):
    wiki = Wiki.create(tmp_path / "wiki")
    wiki.write("bridge", f"{ALTERED}\n\n{INVENTED}\n\n{MALFORMED}")
    return wiki


def ids(wiki):
    return {finding["issue_type"]: finding["id"] for finding in wiki.scan()}


def test_a_real_fault_is_a_person_s_verdict_and_a_change_of_mind_counts(wiki):
    before = ids(wiki)
    assert wiki.run("mark", "--false-alarm", f"{before['NEAR_MATCH']},{before['FORMAT_ERROR']}").returncode == 0
    assert ids(wiki).keys() == {"FABRICATED_QUOTE"}
    done = wiki.run("mark", "--real", ",".join(before.values()), "--reason", "I read it")
    assert (done.stdout.startswith("Recorded 3 real faults"), done.stderr, ids(wiki)) == (True, "", before)
    settled = map(json.loads, wiki.run("review", "--show", "settled", "--format", "jsonl").stdout.splitlines())
    assert [(each["outcome"], each["reason"]) for each in settled] == [("confirmed", "I read it")] * 2
    assert "a person has confirmed" in wiki.run("dispute", before["NEAR_MATCH"], "--reason", "It is fine").stderr


def test_a_finding_that_is_gone_is_named_and_stops_no_other(wiki):
    before = ids(wiki)
    wiki.write("bridge", INVENTED)
    done = wiki.run("mark", "--real", before["NEAR_MATCH"], "--false-alarm", before["FABRICATED_QUOTE"])
    assert (done.returncode, before["NEAR_MATCH"] in done.stderr, ids(wiki)) == (0, True, {})


def test_marks_that_disagree_change_nothing(wiki):
    before = ids(wiki)
    done = wiki.run("mark", "--real", before["NEAR_MATCH"], "--false-alarm", ",".join(before.values()))
    assert (done.returncode, ids(wiki)) == (2, before)
