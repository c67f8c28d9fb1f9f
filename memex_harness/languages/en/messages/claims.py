"""What is wrong with a claim."""

LACKS = " (it lacks: {words})"
NOT_BACKED = (
    "The {cited} does not back the claim{lacks}, nor clearly does another {place}; find a source or rewrite it."
)
MAY_NOT_BACK = "The {cited} may not back the claim{lacks}."
MAY_NOT_BACK_CLAUSE = "The {cited} may not back “{clause}”."
CITES_NOTHING_REAL = (
    "What is cited does not exist; cite {pn} if that backs the claim, or else leave the words for a person."
)
MAY_BE_BACKED_ELSEWHERE = "The {cited} does not back the claim; cite {pn} if that does, or else rewrite the claim."
BACKED_MORE_ELSEWHERE = "The {cited} backs only a part of the claim, and {pn} backs more; cite that too."
BACKED_ELSEWHERE = "The claim is backed by {pn}, not by the {cited}; cite that."
FEW_WORDS_SHARED = "The {cited} has {share:.0%} of the claim's words; cite one that backs it, or rewrite it."
OTHER_NUMBER = (
    "The claim says {ours} where the {cited} says {theirs}; follow the source, or if that is another matter, cite "
    "a source for {ours}."
)
NUMBER_NOT_GIVEN = "The {cited} does not give {numbers}; cite the one that does, or leave it out."
REVERSED = "The claim says “{ours}” where the {cited} says “{theirs}”; follow the source."
SWAPPED_ROLES = "“{one}” and “{other}” stand the other way round in the {cited}."
NAME = "{name}"
UNKNOWN_NAMES = "The source never mentions {names}."
UNKNOWN_NAME_FOR_ANOTHER = "The source never mentions {name}; the {cited} says {other}."
OTHER_NAME = "The claim says {name} where the {cited} says {other}."
OTHER_LANGUAGE = "Only a judge can tell whether the {cited} backs this, as one of the two is not in English or Chinese."
OTHER_WORD = "The claim copies the {cited}, but says “{ours}” for “{theirs}”."
