import random

from hypothesis import given
from hypothesis import strategies as st

from memex_harness.index.corpus import Corpus, Paragraph
from memex_harness.index.places import find_places

WORDS = ["".join(random.Random(seed).choices("bcdfghjklmnpqrtvwxz", k=7)) for seed in range(4000)]
TEXTS = [" ".join(random.Random(seed).sample(WORDS, 12)) for seed in range(3000)]
CORPUS = Corpus.of(Paragraph(f"{at // 100}-{at}", text, str(at // 100)) for at, text in enumerate(TEXTS))


def best_of(texts, files, corpus=CORPUS, **more):
    found = find_places(texts, corpus, files, [None] * len(texts), **more)
    return [each.places[0][0] if each.places else None for each in found]


@given(st.lists(st.integers(0, 2999), min_size=1, max_size=6), st.sampled_from(["all", "many files", "own files"]))
def test_most_of_a_paragraph_is_placed_at_it_however_much_is_searched(positions, scope):
    chapters = {"all": None, "many files": range(30), "own files": {at // 100 for at in positions}}[scope]
    files = chapters and [CORPUS.positions_of(str(chapter)) for chapter in chapters]
    assert best_of([TEXTS[at][16:] for at in positions], files) == positions


def test_only_the_given_files_are_searched():
    (best,) = best_of([TEXTS[5]], [range(100, 2000)])
    assert best in range(100, 2000)


def test_a_text_with_no_known_word_has_no_place():
    assert best_of(["nothing known", "", "the of"], None) == [None] * 3


def test_of_two_equal_paragraphs_the_one_near_the_page_s_citations_is_first():
    corpus = Corpus.of(Paragraph(f"1-{at}", text, "1") for at, text in enumerate([*TEXTS[:50], TEXTS[0]]))
    assert best_of([TEXTS[0]], None, corpus) == [0]
    assert best_of([TEXTS[0]], None, corpus, cited=[48]) == [50]


def test_a_sentence_that_spans_lines_gets_the_whole_run_but_no_line_of_another_file():
    lines = [("a", "amber basalt"), ("a", "cobalt dolomite"), ("b", "emerald feldspar")]
    corpus = Corpus.of(Paragraph(f"{name}-{at}", text, name) for at, (name, text) in enumerate(lines))
    (found,) = find_places(["amber basalt cobalt dolomite emerald"], corpus, None, [None])
    assert [run for _, run in found.places] == [range(2), range(2, 3)]
    assert found.first < found.both > 0.99
