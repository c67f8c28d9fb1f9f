import pytest
from hypothesis import given
from hypothesis import strategies as st

from memex_harness.text.excerpts import excerpt, excerpt_spans


@pytest.mark.parametrize(
    ("filler", "wanted"),
    [("Nothing happened that week. ", "The ice crushed the stage. "), ("那一周无事发生。", "浮冰撞毁了码头。")],
)
def test_a_long_passage_is_cut_to_the_claim_s_sentence_and_its_neighbours(filler, wanted):
    assert excerpt(f"{filler * 50}{wanted}{filler * 50}", wanted, 90) == f"… {(filler + wanted + filler).strip()} …"


def test_it_gathers_the_sentences_of_a_claim_that_stand_far_apart():
    passage = f"The mill burned. {'Rain fell all week. ' * 30}A bakery replaced it."
    assert excerpt(passage, "A bakery replaced the burned mill.", 45) == "The mill burned. … A bakery replaced it."


@given(st.text("ab 。，.\n中", max_size=300), st.integers(4, 40))
def test_the_spans_fit_the_room_in_order(text, room):
    edges = [edge for span in excerpt_spans(text, "a 中", room, len) for edge in span]
    assert edges == sorted(edges)
    assert sum(edges[1::2]) - sum(edges[::2]) <= room
    assert edges or text.isspace()
