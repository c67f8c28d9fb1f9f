"""Words that negate. The patterns match folded text."""

WORDS = "not no never none neither nor nothing nobody nowhere without cannot"
NEGATION = rf"\b(?:no longer|{WORDS.replace(' ', '|')}|\w+n't|(?:do|does|did|is|are|was)nt)\b"
# It makes the opposite of a word.
PREFIX = "(?:un|non|dis|anti|de|i[nmlr]|a)"
# A quick test that no negation escapes.
MAY_NEGATE = r"n(?:o(?:t|ne|r|thing|body|where)?|ever|either|'t|t(?<=(?:do|es|id|is|re|as)nt))\b|without"
# These hold a negative word and negate nothing.
SET_PHRASE = (
    r"\b(?:not (?:only|just|merely|to mention)\b|no (?:doubt|sooner|less|fewer|more than|matter)\b|no\.\s*\d"
    r"|without (?:a )?doubt\b|nothing (?:but|less|more)\b|or not\b|none other\b|can(?:not|'t) (?:but|help)\b)"
)
# These deny without being a negation, and so may honestly stand for one.
DENIAL = (
    r"\b(?:fail|lack|refus|den[yi]|doubt|hardly|scarcely|rarely|seldom|unable|impossible|avoid|prevent|forb[aio]d"
    r"|exclud|disabl|(?:distinct|different|separate|apart) from|other than|except"
    r"|(?:unless|until|till|rather than|instead|might|only|if|whether|few|little)\b)"
)
# A sentence with one of these, such as a question or a bare "no", denies nothing.
NO_STATEMENT = r"\?|\bno\s*[,!—-]|\bnothing of\b"
# One negation covers all the items of this list.
NEGATED_LIST = r"\b(?:not?|never|without)\b[^.;]{0,200}, n?or\b"
# A clause with one of these says the same with its negation as without it.
IDLE = ""
# These come and go with a negation.
AUXILIARIES = "ever any"
# Two sentences that differ in one of these may both be true, though only one of them has a negation.
TURNS = {
    "rule": r"\b(?:must|should|ensure|make sure|avoid)\b|^\W*(?:do not|don['’]t|never)\b",
    "side": r"\b(?:before|below|under|earlier)\b",
    "other case": r"\b(?:while|whereas|other|otherwise)\b",
}
