import pytest

from memex_harness.text.sentences import clauses, quotation_spans, sentences


@pytest.mark.parametrize(
    "sentence",
    [
        "She sailed on Apr. 3 with salt.",
        "Orrin et al. (2021) show it in Fig. 4 and on p. 12.",
        "The kiln (a.k.a. Old Smoky) burns at max. 900 degrees, e.g. In winter.",
        "Dr. J. R. Quill took No. 7 under Grant No. TG-22.",
        "The answer was no.",
        "It was built from main.c.",
        "They fed the dog a fig.",
    ],
)
def test_an_abbreviation_ends_no_sentence_but_a_word_like_it_does(sentence):
    assert sentences(f"{sentence} Then it rained.") == [sentence, "Then it rained."]


def test_a_run_of_stops_is_no_run_of_sentences():
    stops = " ." * 25_000
    assert sentences(f"It was old.{stops} Then it sank.") == [f"It was old.{stops}", "Then it sank."]


def test_clauses_end_at_marks_and_at_conjunctions_but_not_inside_a_number():
    text = "It cost 1,500 crowns and sank at 9:30, they say；渡口停航，无人再来"
    found = [text[start:end] for start, end in clauses(text)]
    assert found == ["It cost 1,500 crowns", "sank at 9:30", "they say", "渡口停航", "无人再来"]


def test_a_quotation_may_end_in_a_colon():
    assert quotation_spans('他说"理由有三：" ') == [(2, 9)]
