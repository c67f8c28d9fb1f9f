"""What is wrong with compiled truth, or with the timeline below it."""

CHANGED = "The entry of {date} was changed; restore its old text, and put any correction in a new entry."
REMOVED = "The entry of {date} was removed from the timeline; put it back as it was."

UNBACKED = "The timeline does not back this{lacks}; add an entry that names a real source, or take it out."
PERHAPS_UNBACKED = "The timeline may not back this{lacks}."
LACKS = " (it lacks: {words})"
ECHOED = "The entry of {date} only repeats this and names no source; add an entry that names one, or take it out."
OVERTAKEN = "The correction of {date} overtakes this; follow it."
PERHAPS_OVERTAKEN = "The correction of {date} may overtake this; follow it."
ENDED = "The entry of {date} ends what this gives as present; put it in the past, or add a later entry."
CONTRADICTED = "This says “{ours}” where the entry{of} says “{theirs}”; follow the timeline, or add a correction."
OF_DATE = " of {date}"
MISDATED = "This says {ours}, but its entry is dated {date}; follow the timeline, or add a correction."
LOOSELY_TRACED = (
    "Facts that trace to the timeline: {traced} of {facts}{besides}. "
    "It is not evidently this page's evidence, so the rest are not reported."
)
BESIDES = ", and {count} more name a source"
UNTRACED_OPINION = "Opinions that trace to no entry: {count}. Timeline what they rest on."

# Housekeeping, by the kind of finding.
ENTRY_WITHOUT_SOURCE = "Entries that name no source: {count}. Leave them, and give new entries one."
IMPOSSIBLE_ENTRY_DATE = (
    "Entries whose date is impossible or can be read two ways: {count}. Add a correction with the real date."
)
DUPLICATE_ENTRY = "Entries that repeat an earlier one: {count}."
LOST_SENTINEL = "The entries have no sentinel above them, so a rewrite may lose them; add the line <!-- timeline -->."
DOUBLED_SENTINEL = "The page has more than one sentinel, and everything below the first is timeline; keep one."
MISSING_ASSESSMENT = "This person's page has no Assessment section."
APPENDED_UPDATE = (
    "Dated updates appended to compiled truth: {count}. Add them to the timeline, and rewrite the summary."
)
STALE_TRUTH = "Entries newer than the compiled truth: {count}. Rewrite it to take them in."
CITATION_IN_TRUTH = (
    "Dated citations in compiled truth: {count}. GBrain makes a permanent entry of each; cite in the timeline."
)
