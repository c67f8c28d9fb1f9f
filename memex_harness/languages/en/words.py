"""Words that carry no claim of their own."""

# Swapping, adding or dropping these leaves the meaning of a quote alone.
PARTICLES = (
    "a an the is are am was were be been being has have had do does did and that which who of to it its this these "
    "those there then so also too just very upon on in at oh ah well sir"
)
PRONOUNS = "i me my we us our you your he him his she her they them their whose"
CONNECTIVES = "but however therefore thus indeed moreover besides now yet as for"
FUNCTION_WORDS = (
    f"{PARTICLES} {PRONOUNS} hers itself himself herself themselves whom "
    "what when where why how while as but or nor if because since though although than for with without from by into "
    "onto over under through between among about against along across after before during until up down out off not no "
    "will would shall should can could may might must all any both each every some such other another own same more "
    "most much many only even still yet once here now one thus however therefore whether either within toward towards "
    "s it's he's that's there's don't didn't"
)
# What stands on the two sides of these may change places freely.
EITHER_WAY = "and or nor with is are was were as of"
ARTICLE = r"\b(?:the|an?)\b"
# Pairs of a short form and its full one.
CONTRACTED_ENDINGS = {"n't": "not", "'s": "is", "'re": "are", "'m": "am", "'ve": "have", "'ll": "will", "'d": "would"}
CONTRACTED_STEMS = {"ca": "can", "wo": "will", "sha": "shall"}
# Pairs of a pattern and what replaces it, which make one spelling of British and American.
SPELLINGS = {
    "our": "or", "is(?=e|ing|ation)": "iz", "re(?=s?$)": "er", "ll": "l", "ae|oe": "e", "ence": "ense", "grey": "gray",
    "ough$": "ow", "'": "",
}  # fmt: skip
# Pairs of characters that are one and the same, beyond case, width and traditional forms.
SAME_CHARACTERS = {"’": "'", "‘": "'", "−": "-", "‑": "-", "‐": "-"}
