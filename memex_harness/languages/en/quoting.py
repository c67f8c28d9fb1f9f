"""What tells a quotation from a term, and a fair cut from a misquotation."""

# What ends the words before a term or a title in quotation marks.
BEFORE_A_TERM = r"\b(?i:so-called|called|named|titled|entitled|known as|termed|chapter \w+)"
# Besides the verbs of speech, those after which even a few words are a quotation.
BRINGS_IN = r"\b(?:writes?|wrote|reads?)"
# What may stand between a verb of speech and its quotation.
AFTER_SAYS = "that"
# What brings in a quotation with a colon, though the verb is not its last word.
TELLS = r"\b(?:said|told|wrote|declared|replied|put it|(?:his|her|their|['’]s) (?:own )?words)\b(?: [\w'’]+){0,5}"
# What gives the words after it to someone, with no colon.
ATTRIBUTES = (
    r"\b(?:(?:call(?:s|ed)?|describe[sd]?) (?:it|this|them)(?: as)?"
    r"|(?:argue|conclude|warn)(?:e?[sd])?|(?:claim|report|stress)e?[sd])"
)
# What shows that the words after it are only supposed.
SUPPOSE = r"\b(?i:suppose|imagine|when(?:ever)?|if)\b"
# Right before a verb of speech, what shows that nobody said these very words.
UNSAID = (
    r"\b(?i:not|never|\w+n['’]t|to|can|could|may|might|would|should|will|you|we|i|one|other|that|which|the"
    r"|an?(?: \w+){0,2}|users?|lets?(?: \w+){1,3}|essentially|effectively|basically) "
)
# The whole title of a section of quotes.
HEADING = r"(?i:(?:\w+ ){0,2}(?:quotes?|quotations?|excerpts?)(?: from .*)?|in (?:their|his|her) (?:own )?words)"
# What stands in such a section when there are none.
NONE = r"^\W*(?:None|N/A)\b(?! of)|\b(?i:not?)(?: \w+){0,3} quot(?:es|ations)\b"
# What marks words as left out, besides dots.
ELISION = ""
# Inside the brackets of a footnote mark or a page number, before its digits.
NOTE = r"(?i:note|p\.|pg\.?|page)"

# Without one of these, a sentence says more than it did, or the opposite.
CONDITION = r"\b(?:if|unless|except|provided|but for)\b"
QUALIFIER = (
    r"\b(?:almost|nearly|hardly|scarcely|barely|seldom|rarely|only|perhaps|probably|possibly|allegedly|apparently"
    r"|may|might|(?:seem|pretend|refus|fail|ceas)(?:e|es|s|ed|ing)?|tried|unable)\b"
)
# What denies the words right after it, besides a plain negation.
ALL_BUT_DENIES = r"\b(?:hardly|scarcely|barely|seldom|rarely|(?:\w+n['’]t|not) (?:think|believe|suppose)(?: that)?)"
# What may be added to a negation without changing it.
ENDS_A_NEGATION = ""
# A negation does not reach past one of these, nor past the end of a clause.
SUBORDINATES = r"\bthat\b"

# Pairs of characters that spell the same word.
VARIANTS = ""
# Each numeral, followed by what a scanner reads in its place.
NUMERAL_LOOKALIKES = "1li 0o"

# The narration that opens with a speaker, before a quotation and after it. `{says}` is a verb of speech, and the one
# group that matches starts with the speaker.
_NAME = r"((?:(?:Mrs?|Dr|St|M|Col|Capt|Gen|Prof)\. )?[A-ZÀ-Þ][\w-]+(?: [A-ZÀ-Þ][\w-]+){0,3})"
TAG_BEFORE = (
    rf"(?:^|[.!?,;] |\b[Aa]s ){_NAME} (?:\w+ly )?{{says}}(?: (?:it|that|to \w+|\w+ly|[A-Z]\w+|him|her|them))?[\s,:]*$"
    rf"|^{_NAME}:\s*$|^According to {_NAME},\s*$"
)
TAG_AFTER = rf"[\s,—-]*(?:{{says}} {_NAME}(?!['’]s|\w)|{_NAME} {{says}})"
# What leads to the one who is spoken to.
SPOKEN_TO = " to "
# In a tag, what shows that its first name may not be the speaker's.
ANOTHER_SUBJECT = ""
# What makes the name before it an owner, and no speaker.
POSSESSIVE = "['’]s"
# Parts of a name that many people share.
FAMILIAR = ""
