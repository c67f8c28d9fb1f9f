"""Where a sentence and a clause end, and the marks around a quotation."""

# Characters.
STOPS = ".!?"
# What ends words that tell something, and do not ask it.
STATEMENT_ENDS = ".!…"
PAUSES = ",;:"
COLONS = ":"
OPENING_QUOTES = '"“'
CLOSING_QUOTES = '"”'
CLOSING_BRACKETS = ")]"
# Each opens and closes.
PAIRS = '"" “” () []'
LIST_MARKS = ",;"
LIST_SEPARATOR = ", "

# The mark alone, and not the point of 3.5 or a.txt. `text.sentences` also tells an abbreviation's point from it.
SENTENCE_END = r"[!?\n]|\.(?![A-Za-z0-9])"
# Not the comma of 1,000, nor the colon of 10:30.
CLAUSE_END = SENTENCE_END + r"|[;()—…]|--|[,:](?:(?<!\d.)|(?!\d))"
# A word that opens a clause with no mark before it.
CLAUSE_OPENER = r"\b(?:and|but|yet|so|which|who|whose|when|where|while|because)\b"

# Their point ends no sentence.
ABBREVIATIONS = (
    "Mr Mrs Ms Messrs MM Mme Mlle Dr Drs St Mt Ft Jr Sr Prof Capt Col Gen Lt Lieut Sgt Rev Hon Vol vol Ch ch vs cf c "
    "ca al approx incl excl esp resp viz Inc Ltd Co Corp Jan Feb Aug Sep Sept Oct Nov Dec"
)
# Nor does theirs, if a number follows.
ABBREVIATIONS_BEFORE_A_NUMBER = (
    "mar apr jun jul jan feb aug sep sept oct nov dec no nos fig figs eq eqs tab sec sect chap art para ref refs "
    "p pp v ver rev max min avg est b d fl"
)
