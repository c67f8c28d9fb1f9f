import string
from unittest import mock

from hypothesis import given
from hypothesis import strategies as st

from memex_harness.index import postings as index
from memex_harness.index.corpus import Corpus, Paragraph
from memex_harness.text.normalise import fold
from memex_harness.text.terms import placed_terms, terms

TEXT = st.lists(
    st.sampled_from([*"渡船码头車𠀀，。 \n'é１", "ferry ", "Ferries ", "1,500", "6.5", "didn't"]), max_size=12
).map("".join)


def corpus_of(texts):
    return Corpus.of(Paragraph(f"001-{number:03}", text, "one") for number, text in enumerate(texts))


@given(st.lists(TEXT, max_size=8))
def test_the_index_holds_exactly_the_terms_of_each_paragraph(texts):
    corpus = corpus_of(texts)
    for term in set().union(*map(terms, texts), {"absent"}):
        assert corpus.holding(term).tolist() == [at for at, text in enumerate(texts) if term in terms(text)]


@given(st.text(max_size=30) | TEXT)
def test_folding_keeps_offsets_and_placed_terms_are_the_terms(text):
    assert len(fold(text)) == len(text)
    assert {term for term, _, _ in placed_terms(text)} == terms(text)


@given(st.lists(TEXT, min_size=1, max_size=8), TEXT, st.sampled_from([1, 5, 1000]))
def test_the_table_of_holders_is_true_on_any_budget(texts, query, budget):
    corpus, wanted = corpus_of(texts), sorted(terms(query))
    lists = corpus.lists_of(wanted)
    with mock.patch.object(index, "_POSTINGS_BUDGET", budget):
        positions, table = corpus.holders(lists, corpus.rarities(lists), range(1))
    assert 0 in positions
    assert table.tolist() == [[term in terms(texts[at]) for at in positions] for term in wanted]


def test_many_terms_at_once_have_the_frequencies_of_each():
    text = "青石渡的渡船建于1874年，造船的是木匠 Edwin Thorne，木料取自北山 é 𠀀 한국"
    corpus, wanted = corpus_of([text, "渡船 Edwin"]), sorted(terms(text) | {"没有", "absent"})
    assert corpus.lists_of(wanted).counts.tolist() == list(map(corpus.frequency, wanted))


@given(st.text(string.printable, max_size=30))
def test_plain_letters_are_cut_as_the_pattern_cuts_them(text):
    assert terms(text) == {term for term, _, _ in placed_terms(text)}


def test_an_index_built_in_batches_and_searched_on_a_budget_finds_the_same(monkeypatch):
    texts = [
        f"the ferry {'crossed ' * (number % 2)}word{'abcdefghij'[number % 10]} 渡口{number}" for number in range(300)
    ]
    whole = corpus_of(texts).search("the ferry crossed wordb 251", 3)
    monkeypatch.setattr(index, "_BATCH", 500)
    monkeypatch.setattr(index, "_POSTINGS_BUDGET", 40)
    assert corpus_of(texts).search("the ferry crossed wordb 251", 3) == whole
    assert (whole[0].paragraph.pn, round(whole[0].score, 6)) == ("001-251", 1)


def test_a_saved_corpus_opens_only_whole_and_under_its_key(tmp_path):
    path = tmp_path / "corpus"
    corpus_of(["The ferry stopped.", "渡口停航。"]).save(path, "key")
    assert Corpus.load(path, "key").search("停航")[0].paragraph == Paragraph("001-001", "渡口停航。", "one", 1)
    assert Corpus.load(path, "another") is None
    path.write_bytes(path.read_bytes().replace(b"ferry", b"fairy"))
    assert Corpus.load(path, "key") is None


def test_neighbours_stop_at_a_chapter_and_a_doubled_pn_keeps_both_texts():
    corpus = Corpus.of([Paragraph("1-1", "a", "x"), Paragraph("1-2", "b", "x"), Paragraph("1-1", "c", "y")])
    assert corpus.around(1, 5) == range(2)
    assert corpus.get("1-1").text == "a\nc"
    assert "1-10" not in corpus
