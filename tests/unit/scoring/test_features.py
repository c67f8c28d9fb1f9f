"""What the score makes of each kind of claim, as a scan reports it."""

import random

import pytest

from tests.scanning import Scanning


def types(findings):
    return [finding.issue_type for finding in findings]


@pytest.mark.parametrize(
    "text",
    ["Smugglers hid French brandy under the landing stage (AB-001-004).", "走私贩把洋酒藏在码头下面（001-004）。"],
)
def test_in_a_small_corpus_one_shared_phrase_does_not_pass_a_claim(en, zh, text):
    assert types((en if text.isascii() else zh)(text)) == ["UNCERTAIN"]


@pytest.mark.parametrize(
    ("fact", "comment"),
    [
        ("In the winter of 1911 the ice crushed the landing stage, {} (AB-001-004).", "a bitter blow to local trade"),
        ("1911年冬天，浮冰撞毁了码头，渡口从此停航，{}（001-004）。", "沿岸商号因此纷纷倒闭"),
    ],
)
def test_a_comment_on_a_backed_fact_is_a_doubt_that_names_the_comment(en, zh, fact, comment):
    (finding,) = (en if fact.isascii() else zh)(fact.format(comment))
    assert finding.issue_type == "UNCERTAIN" and comment in finding.detail


def test_a_claim_that_quotes_its_paragraph_is_left_to_the_judge(tmp_path):
    scan = Scanning(tmp_path, "en", {"AB-001-006": '"Hard aport."'})
    scene = "Seeing rocks ahead through driving sleet, the frightened helmsman bellows a last desperate order"
    assert types(scan(f"{scene} (AB-001-006).")) == ["NOT_IN_CORPUS"]
    assert types(scan(f'{scene}, "Hard aport" (AB-001-006).')) == ["UNCERTAIN"]


def test_a_claim_that_says_she_is_about_its_pages_subject(en):
    def support(title):
        page = en.auditor.format.page("page", f"---\nlabel: {title}\n---\nShe gave lessons upstairs (AB-002-004).")
        return en.auditor.evidence_for(page).assessments[0].probability

    assert support("Agnes Rowe") > support("Edwin Thorne") + 0.1


def test_a_speaker_that_only_a_neighbour_names_counts_for_less_than_a_stranger(tmp_path):
    more = {"AB-001-006": "Pilot Garrow climbed aboard.", "AB-001-007": '"The channel has silted up badly."'}
    scan = Scanning(tmp_path, "en", more)

    def missing(speaker):
        page = scan.auditor.format.page("page", f"{speaker} grumbles that the channel is shallow (AB-001-007).")
        return scan.auditor.evidence_for(page).assessments[0].measurement.features["missing"]

    assert missing("Pilot Garrow") < missing("Agnes Rowe")


def test_a_claim_measures_the_same_alone_as_among_others(en):
    claims = [
        "Floes wrecked the pier one winter (AB-001-004).",
        "It was so (AB-001-001).",
        "Monks kept hives (AB-009-009).",
        "Agnes Rowe taught children to read (AB-001-002).",
        "Honey was sold at the autumn market (AB-002-002).",
    ]

    def features(text):
        assessments = en.auditor.evidence_for(en.auditor.format.page("page", text)).assessments
        return [assessed.measurement.features for assessed in assessments]

    assert features("\n\n".join(claims)) == [features(claim)[0] for claim in claims]


@pytest.mark.parametrize("size", [100_000, 300_000])
def test_a_very_long_paragraph_backs_its_own_sentences_and_not_its_scattered_words(tmp_path, size):
    chance = random.Random(size)
    words = ["".join(chance.choices("bcdfghklmnprt", k=6)) for _ in range(3000)]
    sentences = [" ".join(chance.choices(words, k=10)).capitalize() for _ in range(size // 72)]
    scan = Scanning(tmp_path, "en", {"AB-003-001": ". ".join(sentences) + "."})
    assert scan(f"{sentences[len(sentences) // 2]} (AB-003-001).") == []
    scattered = " ".join(sentence.split()[3] for sentence in sentences[::100][:12])
    assert types(scan(f"{scattered} (AB-003-001).")) == ["UNCERTAIN"]
