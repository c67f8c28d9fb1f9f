"""Fits the weights of the support score to labelled citations, and says how well they do on unseen ones.

    python -m benchmarks.fit_support --set WIKI LABELS.tsv [WEIGHT] --set ... [--write]

A label file has the columns page, first_line, last_line, pn, label and right_pn. `supported` is good;
`unsupported`, `neighbour`, `contradicted` and `claim-moved` are bad; other rows are left out.
"""

import argparse
import csv
import itertools
import json
import random
import re
import sys
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from memex_harness import scoring as evidence
from memex_harness.audit.auditor import Auditor
from memex_harness.layout import find_layout
from memex_harness.scanners.assessed import support_of
from memex_harness.scoring.features import Features, rival_features
from memex_harness.scoring.scorer import Support
from memex_harness.settings import Settings
from memex_harness.text.encoding import decode

BAD = {"unsupported", "neighbour", "contradicted", "claim-moved"}
FOLDS = 5
# Inverse strength of the penalty on standardised weights: enough to share weight among features that overlap.
PENALTY = 0.3
WEIGHTS_FILE = Path(evidence.__file__).with_name("support_weights.json")


@dataclass(frozen=True)
class Example:
    source: str
    page: str
    features: Features
    positive: bool
    weight: float


def read_set(wiki: Path, labels: Path, weight: float) -> tuple[list[Example], list[Example]]:
    """Examples for the support model, and for the model that picks the right paragraph."""
    auditor = Auditor(find_layout(wiki, Settings()), Settings())
    corpus, name = auditor.corpus, labels.name.removesuffix(".labels.tsv")
    assert corpus
    supports, suggestions, chance = [], [], random.Random(0)
    with labels.open(encoding="utf-8-sig", newline="") as table:
        rows = [row for row in csv.DictReader(table, delimiter="\t") if row["label"] in {*BAD, "supported"}]
    for row in rows:
        file = auditor.catalog.articles.get(row["page"])
        page = auditor.page(row["page"], decode(file.path.read_bytes()) if file else "")
        lines = range(int(row["first_line"]), int(row["last_line"]) + 1)
        claims = [c for c in page.claims if row["pn"] in c.pns and page.line_no(c.citations[0].span[0]) in lines]
        if not claims:
            print(f"{labels}: no citation {row['pn']} at {row['page']}:{row['first_line']}", file=sys.stderr)
            continue
        support = support_of(page, claims[0], corpus)
        supports.append(Example(name, page.slug, support.measurement.features, row["label"] not in BAD, weight))
        if right := row.get("right_pn"):
            suggestions += rival_examples(name, page.slug, support, right)
        elif row["label"] == "supported" and len(support.cited) == 1 and not support.measurement.features["standalone"]:
            # A good citation, moved, is one more claim whose right paragraph is known.
            position = support.cited[0].position
            reach = chance.choice([corpus.around(position, 2), corpus.around(position, 100), range(len(corpus))])
            moved = Support(
                support.query.statement, [corpus[chance.choice([at for at in reach if at != position])]], corpus
            )
            suggestions += rival_examples(name, page.slug, moved, row["pn"])
    return supports, suggestions


def rival_examples(source: str, page: str, support: Support, right: str) -> Iterator[Example]:
    """Twice: the second time without the right paragraph, to show what it looks like when nothing backs a claim."""
    every = support.measurement.rivals
    for rivals in (every, [rival for rival in every if rival.paragraph.pn != right]):
        for rival, features in zip(rivals, rival_features(support.query, rivals, support.corpus), strict=True):
            yield Example(source, page, features, rival.paragraph.pn == right, 1.0)


def fit(examples: list[Example]) -> dict[str, float]:
    names = list(examples[0].features)
    values = np.array([[example.features[name] for name in names] for example in examples])
    mean, spread = values.mean(0), np.maximum(values.std(0), 0.1)
    model = LogisticRegression(C=PENALTY, max_iter=1000)
    model.fit((values - mean) / spread, [e.positive for e in examples], [e.weight for e in examples])
    weights = model.coef_[0] / spread
    fitted = {"bias": model.intercept_[0] - weights @ mean, **dict(zip(names, weights, strict=True))}
    return {name: round(float(weight), 3) for name, weight in fitted.items()}


def predict(weights: dict[str, float], examples: list[Example]) -> NDArray[np.float64]:
    sums = [weights["bias"] + sum(weights[name] * value for name, value in e.features.items()) for e in examples]
    return 1 / (1 + np.exp(-np.array(sums)))


def cross_validate(examples: list[Example]) -> NDArray[np.float64]:
    """No page is both fitted on and tested, even where it stands in two sets."""
    folds = np.array([zlib.crc32(example.page.encode()) % FOLDS for example in examples])
    predicted = np.zeros(len(examples))
    for fold in np.unique(folds):
        weights = fit([example for example, own in zip(examples, folds, strict=True) if own != fold])
        predicted[folds == fold] = predict(weights, examples)[folds == fold]
    return predicted


def describe(title: str, examples: list[Example], predicted: NDArray[np.float64]) -> str:
    bands, good = Settings().scan, np.array([example.positive for example in examples])
    flagged, doubted = predicted < bands.support_certain_below, predicted < bands.support_fine_from
    parts = [f"{title:<34}"]
    if not good.all():
        caught, seen = flagged[~good].mean(), doubted[~good].mean()
        parts.append(f"bad {(~good).sum():>3}: flagged {caught:6.1%}, or uncertain {seen:6.1%}")
    if good.any():
        alarms, doubts = flagged[good].mean(), (doubted & ~flagged)[good].mean()
        parts.append(f"good {good.sum():>3}: flagged {alarms:5.1%}, uncertain {doubts:5.1%}")
    if 0 < good.mean() < 1:
        parts.append(f"AUC {roc_auc_score(good, predicted):.3f}, Brier {np.mean((predicted - good) ** 2):.3f}")
    return "  ".join(parts)


def report(examples: list[Example]) -> Iterator[str]:
    sources = list(dict.fromkeys(example.source for example in examples))
    predicted = cross_validate(examples)
    for source in sources:
        own = [at for at, example in enumerate(examples) if example.source == source]
        yield describe(f"{source}, cross-validated", [examples[at] for at in own], predicted[own])
    wikis = [source for source in sources if f"{source}+planted" in sources]
    for fitted_on, tested_on in itertools.permutations(wikis, 2):
        # `NAME+planted` and `NAME.more` are labels on the wiki `NAME`.
        weights = fit([example for example in examples if re.split("[+.]", example.source)[0] == fitted_on])
        tested = [example for example in examples if example.source == tested_on]
        yield describe(f"{tested_on}, fitted on {fitted_on}", tested, predict(weights, tested))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--set", action="append", nargs="+", required=True, dest="sets", metavar="WIKI LABELS [WEIGHT]")
    parser.add_argument("--write", action="store_true", help=f"replace {WEIGHTS_FILE.name}")
    options = parser.parse_args()
    read = [read_set(Path(wiki), Path(labels), float(*weight or [1])) for wiki, labels, *weight in options.sets]
    supports, suggestions = ([example for examples in kind for example in examples] for kind in zip(*read, strict=True))
    print(*report(supports), sep="\n")
    models = json.loads(WEIGHTS_FILE.read_text()) | {"support": fit(supports)}
    if suggestions:
        models["suggestion"] = fit(suggestions)
        right = np.array([example.positive for example in suggestions])
        made = cross_validate(suggestions) >= Settings().scan.suggest_from
        named, wrong = (made & right).sum(), (made & ~right).sum()
        print(f"right paragraph, cross-validated: {named} of {right.sum()} named, {wrong} wrong")
    print(json.dumps(models, indent=2))
    if options.write:
        WEIGHTS_FILE.write_text(json.dumps(models, indent=2) + "\n")


if __name__ == "__main__":
    main()
