import re

from hypothesis import given
from hypothesis import strategies as st

from memex_harness.text.normalise import (
    WORD,
    fold,
    has_words,
    plain_word,
    size_in_words,
    spaced_words,
    unit_spans,
    units,
    words_in,
    words_worth,
)

TEXTS = st.text(st.sampled_from("渡運船ＡÉé İß'’,.。１ 09az\n\0\ud800𠀀\u0301①…"), max_size=120)


@given(TEXTS)
def test_a_long_text_folds_as_its_characters_do(text):
    text = "渡" * 50 + text
    assert fold(text) == "".join(map(fold, text))


@given(TEXTS)
def test_every_measure_of_a_text_counts_the_same_units(text):
    found = units(text)
    assert [plain_word(fold(text)[start:end]) for start, end in unit_spans(text)] == found
    assert size_in_words(text) == words_worth(found)
    assert has_words(text) == bool(found)


@given(st.text(st.sampled_from("ab' ’“—…-?.,1ß渡"), max_size=12))
def test_words_are_cut_as_the_pattern_cuts_them(text):
    assert spaced_words(fold(text)) == re.findall(WORD, fold(text)) == [word[0] for word in words_in(fold(text))]


def test_each_character_of_a_long_chinese_text_has_its_span():
    assert unit_spans("渡船，" * 1000) == [(at, at + 1) for at in range(3000) if at % 3 < 2]
