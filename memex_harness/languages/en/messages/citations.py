"""What is wrong with a citation itself, whatever its claim says."""

PLACEHOLDER = "The citation is a placeholder"
MERGED = "Several PNs share one pair of brackets"
RANGE = "A range is written inside the brackets"
EXTRA = "The brackets hold more than the PN"
BRACKETS = "The PN has the wrong brackets, or none"
SPELLING = "The PN is not written as the source has it"
UNCLOSED = "The citation has no closing bracket"
WRITE_INSTEAD = "{fault}; write {corrected}."
FIND_THE_PN = "{fault}; find the paragraph and give its PN."
REWORD_AROUND = "{fault}; give each PN its own brackets, and reword what stands around them."
UNSOUND_RANGE = (
    "The range runs backwards or past {most} paragraphs, so only its ends were checked; cite the paragraphs meant."
)
# A citation of a chapter or a file that has been lost looks just like an invented one.
_IF_NONE_DOES = "If none does, leave the words for a person: a part of the source may be missing."
NO_SUCH_PN = "The source has no paragraph {pns}; cite the one that backs the claim. " + _IF_NONE_DOES
NO_SUCH_FILE = "The sources have no file {name}; cite the file that backs these words. " + _IF_NONE_DOES
MISSPELT_FILE = "The sources have no file {name}; it is probably {right}."
FILE_PLACEHOLDER = "The citation is a placeholder; give the file and its lines."
UNREADABLE_LINES = "The lines cannot be read; write them as FIRST-LAST, counted from 1."
BACKWARD_LINES = "The lines run backwards; put the first first."
PAST_THE_END = "The cited lines run past the end of {name}, which has {count}; cite the lines that back these words."
BLANK_LINES = "The cited lines of {name} are blank, or only its header; cite the lines that back these words."
UNDEFINED_FOOTNOTE = "The footnote {label} is not defined; add a definition that names its source."
NO_TEXT = "{name} has no text that can be read, so what cites it was not checked."
OUT_OF_REACH = "{name} is not one file in this wiki's sources, so what cites it was not checked."
