"""The journal, the verdicts, precedents, and purging a text from them."""

import time

import pytest

from memex_harness.formats.discovery import find_layout
from memex_harness.judge.precedents import Precedents
from memex_harness.judge.redaction import purge_text
from memex_harness.settings import Settings
from memex_harness.settings.judge import JournalSettings
from memex_harness.store.journal import EngineCall, Journal, JournalRecord
from memex_harness.store.records import timestamp
from memex_harness.store.verdicts import PERSON, Verdict, Verdicts
from tests.wikis import Wiki

SMALL = JournalSettings(max_bytes=2_000, merge_window=2)


@pytest.fixture
def layout(tmp_path):
    return find_layout(Wiki.create(tmp_path / "wiki").root, Settings())


def review(scene, *, agreed=True, days_ago=0):
    call = EngineCall(question="supported", engine="jev", answer="cleared" if agreed else "confirmed", acted=True)
    when = timestamp(time.time() - days_ago * 86_400)
    return JournalRecord(type="review", key=scene, scene=scene, outcome="cleared", calls=(call,), ts=when)


def test_only_a_recent_repeat_is_merged(layout):
    journal = Journal(layout)
    for key in "aabaccda":
        journal.add([JournalRecord(key=key, scene=key)], JournalSettings(merge_window=2))
    assert [(entry.key, entry.repeats) for entry in journal.entries()] == [
        ("a", 3),
        ("b", 1),
        ("c", 2),
        ("d", 1),
        ("a", 1),
    ]


def test_the_live_journal_stays_small_and_no_record_is_lost(layout):
    journal = Journal(layout)
    journal.add([review("first")], SMALL)
    with journal.path.open("a") as file:
        file.write('{"torn": ')
    for number in range(60):
        journal.add([JournalRecord(key=str(number), scene="x" * (3_000 if number == 30 else 10))], SMALL)
        assert journal.path.stat().st_size <= SMALL.max_bytes
    assert [entry.key for entry in journal.entries()] == ["first", *map(str, range(60))]
    assert [entry.key for entry in journal.reviews()] == ["first"]
    assert "damaged line" in str(*journal.problems)


def test_records_that_a_crash_left_in_two_files_count_once(layout):
    journal = Journal(layout)
    journal.add([JournalRecord(key=str(number), scene="x") for number in range(20)], SMALL)
    with journal.path.open("ab") as file:
        file.write(journal.files()[0].read_bytes())
    assert len(list(journal.entries())) == 20


@pytest.mark.parametrize(("agreed", "disagreed", "in_use"), [(49, 0, False), (48, 2, True), (47, 3, False)])
def test_precedents_wait_for_fifty_reviews_that_agree(agreed, disagreed, in_use):
    reviews = [review(f"The ferry sank {number}", agreed=number < agreed) for number in range(agreed + disagreed)]
    assert len(Precedents(reviews, JournalSettings()).like("The ferry sank.")) == (3 if in_use else 0)


def test_precedents_are_similar_and_old_ones_count_for_less():
    reviews = [
        review("Ferry sank", days_ago=90),
        review("ferry sank"),
        review("Bees swarm"),
        review("ferry sank!", days_ago=900),
    ]
    precedents = Precedents(reviews, JournalSettings(precedents_from_reviews=1)).like("Ferry sank.")
    assert [(found["claim"], found["weight"]) for found in precedents] == [("ferry sank", 1), ("Ferry sank", 0.5)]


def test_no_engine_overrules_a_person_even_one_that_started_earlier(layout):
    run = Verdicts(layout)
    Verdicts(layout).record([Verdict(key="k", page="ferry", outcome="cleared", by=PERSON)])
    run.record([Verdict(key="k", page="ferry", outcome="confirmed", by="jev")])
    assert Verdicts(layout).of("ferry", "k").outcome == "cleared"


def test_a_pages_digest_follows_its_verdicts(layout):
    digests = []
    for outcome in ("waiting", "cleared", "confirmed"):
        Verdicts(layout).record([Verdict(key="k", page="ferry", outcome=outcome)])
        digests.append([Verdicts(layout).digest_of(page) for page in ("ferry", "other")])
    assert [[bool(digest) for digest in pair] for pair in digests] == [[True, False]] * 3
    assert len({own for own, _ in digests}) == 3


def test_compacting_keeps_what_is_settled_or_still_pending(layout):
    verdicts = Verdicts(layout)
    verdicts.record([Verdict(key=key, page="p", outcome="waiting") for key in "abcdef"])
    verdicts.record([Verdict(key="k", page="ferry", outcome="cleared")])
    verdicts.compact(lambda _: {"a"})
    assert len(verdicts.path.read_text().splitlines()) == 2
    assert Verdicts(layout).of("ferry", "k").outcome == "cleared"


@pytest.mark.parametrize(
    ("secret", "stored"),
    [
        (
            "Ada's door code is **4417**, she told us over dinner.",
            "Met. Ada's door code is 4417, she told us over dinner. \"",
        ),
        ("Ada's door code is 4417,\nshe told us over dinner.", "code is 4417"),
        ("她的门禁密码是4417，晚饭时说的。", "2026-01-02 她的门禁密码是4417，晚饭时说的。"),
        ("4417", "The code is 4417."),
    ],
)
def test_a_purged_text_is_left_in_no_file(layout, secret, stored):
    journal = Journal(layout)
    others = [JournalRecord(key=str(number), scene="The ferry stopped.") for number in range(20)]
    journal.add(
        [JournalRecord(key="k", scene="A claim", passage=stored, reason="It gives 4417 instead"), *others], SMALL
    )
    with journal.path.open("a") as file:
        file.write(f'{{"scene": "{" ".join(secret.split())}\n')
    said = Verdict(
        key="k",
        page="p",
        outcome="confirmed",
        reason="Not 4417",
        claim="Not 4417",
        rewrite="Is 4417",
        opinions={"jev": {"evidence": "4417"}},
    )
    for outside in (True, False):
        Verdicts(layout, outside=outside).record([said])

    purge_text(layout, secret)

    files = [*journal.files(), *layout.harness_dir.glob("verdicts*"), *layout.state_dir.glob("verdicts*")]
    assert not any(
        " 4417" in text or '"4417"' in text or "是4417" in text for text in (file.read_text() for file in files)
    )
    assert [entry.scene for entry in journal.entries()] == ["[redacted]", *["The ferry stopped."] * 20]
    assert Verdicts(layout).digest_of("p")


def test_a_verdict_whose_passage_is_not_in_the_journal_is_purged_with_its_page(layout):
    said = [Verdict(key=page, page=page, outcome="waiting", reason=f"It retells {page}") for page in ("ada", "bo")]
    Verdicts(layout).record(said)
    purge_text(layout, "The door code is 4417.", {"ada"})
    stored = Verdicts(layout).path.read_text()
    assert ("retells ada" in stored, "retells bo" in stored) == (False, True)


@pytest.mark.parametrize(("sound", "damaged"), [('"repeats":1', '"repeats":"2"'), ('"scene":"a"', '"scene":null')])
def test_a_field_of_the_wrong_type_makes_a_damaged_line(layout, sound, damaged):
    journal = Journal(layout)
    journal.add([JournalRecord(key="k", scene="a")], JournalSettings())
    journal.path.write_text(journal.path.read_text().replace(sound, damaged))
    assert (list(journal.entries()), len(journal.problems)) == ([], 1)
