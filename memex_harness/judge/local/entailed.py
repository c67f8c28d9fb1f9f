"""Asks an inference model whether a passage entails each clause of a claim."""

import re
from collections.abc import Sequence

from memex_harness.judge.local.lexical import lexical_signals
from memex_harness.judge.questions import Abstention, Answer, CitedClaim, from_log_odds
from memex_harness.scoring.models.runners import EntailmentModel
from memex_harness.scoring.models.windows import window_on

_CLAUSE_END = re.compile(r"(?<=[;,:])(?=\s)")
_SHORTEST_CLAUSE_TOKENS = 7
_EVIDENCE_TOKENS = 64
# Its yes is worth something. Its no is said as firmly of a fair summary as of an invention.
_LOWEST_ODDS = -2.0


def answer_with(model: EntailmentModel, claims: Sequence[CitedClaim]) -> list[Answer | Abstention]:
    asked = [_pairs(model, claim) for claim in claims]
    odds = model.entailment(pair for pairs in asked for pair in pairs)
    answers: list[Answer | Abstention] = []
    for claim, pairs in zip(claims, asked, strict=True):
        if not pairs:
            answers.append(Abstention("the claim is too long for its model"))
            continue
        support = from_log_odds(max(_LOWEST_ODDS, min(odds[pair] for pair in pairs)))
        name, signals = f"local:{model.fingerprint}", lexical_signals(claim)
        answers.append(Answer.of(claim.query().question, [support, 1 - support], name, signals=signals))
    return answers


def _pairs(model: EntailmentModel, claim: CitedClaim) -> list[tuple[str, str]]:
    if model.length(claim.text) > model.context // 2:
        return []
    clauses = [""]
    for part in _CLAUSE_END.split(claim.text):
        if min(model.length(clauses[-1]), model.length(part) + 2) < _SHORTEST_CLAUSE_TOKENS:
            clauses[-1] += part
        else:
            clauses.append(part)
    return [(window_on(clause, claim.passage, model.length, _EVIDENCE_TOKENS), clause.strip()) for clause in clauses]
