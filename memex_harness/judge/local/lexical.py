"""What a small model overlooks, and the words show plainly."""

from memex_harness.judge.questions import CitedClaim
from memex_harness.text.names import latin_names
from memex_harness.text.normalise import fold
from memex_harness.text.numerals import numerals
from memex_harness.text.terms import terms


def lexical_signals(claim: CitedClaim) -> dict[str, float]:
    given = {value for numeral in numerals(fold(f"{claim.title}\n{claim.passage}")) for value in numeral.values}
    # "One" and 一 are mostly articles.
    stated = [numeral.values for numeral in numerals(fold(claim.text)) if numeral.values != (1,)]
    words = terms(f"{claim.title}\n{claim.passage}")
    # A capital that opens the claim says nothing.
    names = [terms(claim.text[start:end]) for start, end in latin_names(claim.text) if start and claim.language == "en"]
    return {
        "number_missing": float(any(given.isdisjoint(values) for values in stated)),
        "name_missing": float(not all(name <= words for name in names)),
    }
