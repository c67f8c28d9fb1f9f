"""What the judge and its verdicts need to know of a language."""

NAME = "English"
# A word that takes its meaning from the text before its sentence. Verdicts are stored under keys that depend on this.
LEANS_BACK = r"\b(?:s?he|him|hers?|his|they|them|their)\b|^\W*its?\b"
# What shows that a sentence makes no sense without the one before it.
POINTS_BACK = (
    r"^(?:Its?|S?[Hh]e|His|Her|They|Their|This|These|That|Those|Such|Both|But|However|Instead|Therefore)\b"
    r"|\b(?:these|[Tt]he latter)\b"
)
# How an item ends that needs another after it.
LEADS_ON = r"\b(?i:and|or|but|then)"
# Adding or dropping one of these changes nothing that a judge has decided.
FILLERS = "a an the that also and"

# Says that a sentence is the writer's own. The first is what `fix --judged` writes.
OWN_MARK = " (unsourced)"
ANY_OWN_MARK = r" ?\((?i:unsourced|own view)\)"

# For the engines that only say yes or no.
IS_BACKED = {
    "instructions": "Does the passage back the core of the claim? The title and the preceding text only show what the "
    "claim refers to. Precedents, if any, are similar claims that a person has reviewed.",
    "criteria": {
        "true": "The passage states or plainly implies it; a summary or synonyms are fine.",
        "false": "The passage says otherwise, or only shares its topic.",
    },
}
IS_FAITHFUL = {
    "instructions": "The claim is given as a quotation from the passage. Is it faithful?",
    "criteria": {
        "true": "The passage has these words, but for misprints, omitted speech tags and cuts that keep the sense.",
        "false": "The passage does not have these words, or says something else with them.",
    },
}

# What turns a statement into a question, and what ends one.
ASKING = r"^(?:is|are|was|were|do|does|did|has|have|had|can|could|will|would|should)\s+"
QUESTION_END = r"\?"
# Where the local model's clauses are cut. Its calibration depends on this.
AFTER_CLAUSE = r"(?<=[;,:.!?])(?=\s)"
