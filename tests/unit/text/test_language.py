import pytest

from memex_harness.text.language import is_foreign, language_of


@pytest.mark.parametrize(
    "text",
    [
        "Le pont a été construit en 1874.",
        "Die Brücke wurde 1874 gebaut.",
        "Wieża została zbudowana w 1874 roku.",
        "Мост построили в 1874 году.",
        "다리는 1874년에 Thorne 회사가 지었다.",
        "東京の橋は1874年に完成した。",
    ],
)
def test_a_language_with_no_room_is_foreign_and_is_spoken_to_in_english(text):
    assert (is_foreign(text), language_of(text)) == (True, "en")


@pytest.mark.parametrize(
    "text",
    [
        "Pierre de la Roche met Søren at a café.",
        "β-amylase works at 60 °C.",
        "The motto was 'ne pas toucher', and they all kept to it.",
        "渡船（フェリー）每天运送两百多名乘客过河，直到码头被浮冰撞毁。",
    ],
)
def test_a_name_a_symbol_or_a_gloss_makes_no_text_foreign(text):
    assert not is_foreign(text)
