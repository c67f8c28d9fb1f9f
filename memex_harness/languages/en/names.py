"""What tells a name from other words."""

# What stands before a name and is no part of it.
TITLES = (
    "mr mrs ms miss dr sir lord lady captain doctor professor major colonel general lieutenant sergeant corporal count "
    "king queen prince president uncle aunt master madame monsieur father saint st col capt gen prof"
)
CAPITALISED = (
    r"[A-ZÀ-Þ](?<![\w'’-].)(?:(?<=M)a?c-?[A-ZÀ-Þ])?[a-zà-ÿ]++(?![\w-])(?: (?:(?:de|van|von|du) )?[A-ZÀ-Þ][a-zà-ÿ]+)*"
)
# Characters: those that are surnames, those that spell foreign names, and those that make a familiar name of a surname.
SURNAMES = SOUNDS = FAMILIAR = ""
