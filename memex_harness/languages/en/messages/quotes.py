"""What is wrong with a quote."""

FABRICATED = "The source has no such words; quote what it does say, or drop the quotation."
ELSEWHERE = "The quote is not in the {cited} but in {pn}; cite that instead."
ALSO_ELSEWHERE = "The quote is not in the {cited} but in {pn}; cite that as well."
IN_SEVERAL = "The quote is not in the {cited} but in several others ({pns}); cite the one meant."
WRONG_SPEAKER = "The source gives these words to {theirs}, not to {ours}."

DIFFERS = "{how}{changes}{advice}{recite}."
CHANGES = " ({changes})"
# How it differs, by the effect of its most serious difference.
MENDED = "The quote corrects a misprint of {pn}"
HARMLESS = "The quote differs from {pn} without changing the sense"
PERHAPS_MENDED = "The quote either corrects a misprint of {pn} or changes its wording"
PERHAPS_HARMLESS = "The quote differs from {pn}, which may change the sense"
WORDING = "The quote changes the wording of {pn}"
ORDER = "The quote gives the words of {pn} in another order"
NUMBER = "The quote changes a number in {pn}"
NEGATION = "The quote adds or drops a negation of {pn}"

USE_WORDING = "; use the wording given"
QUOTE_AGAIN = "; quote the source again without copying its misprints or footnote marks, or drop the quotation marks"
IF_CHANGED = "; if the sense is changed, quote the source again without copying its misprints"
RECITE = ", and cite {pn}"
