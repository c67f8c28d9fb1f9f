import pytest
from spellchecker import SpellChecker

from memex_harness.text.dictionary import COUNTED_WORDS, jieba, look_up
from memex_harness.text.english_words import english_count
from memex_harness.text.names import han_names, han_surprise, han_words, is_dictionary_word, word_count


def words_of(text):
    return [text[start:end] for start, end in han_words(text)]


def test_the_dictionary_is_read_as_its_file_has_it():
    with jieba().get_dict_file() as file:
        lines = [line.split() for line in file.read().decode().splitlines()]
    for word, count, tag in [*lines[::97], lines[-1]]:
        assert look_up(word) == (int(count), tag)
    assert sum(int(count) for _, count, _ in lines) == pytest.approx(COUNTED_WORDS, rel=0.01)


def test_english_words_are_counted_as_their_library_counts_them():
    checker = SpellChecker()
    assert [english_count(word) for word in ("ferry", "the", "xqzt")] == [checker["ferry"], checker["the"], 0]


@pytest.mark.parametrize("word", ["", "渡渡渡", "ferry", "𠀀𠀁"])
def test_what_the_dictionary_lacks_is_no_word(word):
    assert (word_count(word), is_dictionary_word(word)) == (0, False)


def test_a_text_is_cut_into_its_chinese_words():
    assert words_of("渡船每天运送240名乘客，ferry 从此停航。") == ["渡船", "每天", "运送", "名", "乘客", "从此", "停航"]
    assert words_of("渡船每天運送乘客") == ["渡船", "每天", "運送", "乘客"]
    assert han_words("The ferry stopped.") == []


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("造船的是木匠沈万山", ["沈万山"]),
        ("方启明对陆小舟说", ["方启明", "陆小舟"]),
        ("船夫老周说", ["老周"]),
        ("他把信交给了莫里佐夫", ["莫里佐夫"]),
        ("方丈派人到云南购买新的蜂王", ["云南"]),
        ("遇到大雾就不开船", []),
    ],
)
def test_names_are_found_though_the_dictionary_lacks_them(text, names):
    assert [text[start:end] for (start, end), _ in han_names(text)] == names


def test_a_misprint_is_more_surprising_than_the_word():
    assert han_surprise("渡船己经离开了码头") > han_surprise("渡船已经离开了码头") + 5
