from hypothesis import given
from hypothesis import strategies as st

from memex_harness.scoring.models.windows import window_on, windows


def length(part):
    return len("".join(part.split()))


@given(st.text("ab 。，.\n中", max_size=300), st.integers(4, 40))
def test_windows_fit_and_hold_all_of_the_text(text, room):
    found = windows(text, length, room)
    assert max(map(length, found)) <= room
    shown = iter("".join(found))
    assert all(character in shown for character in "".join(text.split()))
    assert length(window_on("a 中", text, length, room)) <= room


def test_a_window_gathers_the_sentences_that_bear_on_the_claim():
    passage = f"The mill burned. {'Rain fell all week. ' * 30}A bakery replaced it."
    window = window_on("A bakery replaced the burned mill.", passage, length, 40)
    assert window == "The mill burned. A bakery replaced it."
