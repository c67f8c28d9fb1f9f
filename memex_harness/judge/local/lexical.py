"""What a small model overlooks, and the words show plainly."""

from memex_harness.judge.questions import CitedClaim
from memex_harness.scoring.names import names_lacking
from memex_harness.text.quantity_comparison import mismatches
from memex_harness.text.terms import terms


def lexical_signals(claim: CitedClaim) -> dict[str, float]:
    given = f"{claim.title}\n{claim.passage}"
    return {
        "number_missing": float(any(mismatches(claim.text, given))),
        "name_missing": float(any(names_lacking(claim.text, terms(given)))),
    }
