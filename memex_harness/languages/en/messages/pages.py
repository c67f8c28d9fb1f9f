"""What is wrong with a page, whatever its sources say."""

NO_SUCH_DAY = "There is no such day as {date}; check it against the source."
REVERSED_YEARS = "The end comes before the beginning ({years}); check it against the source."
MOSTLY_UNCITED = "{uncited} of the page's {total} assertions cite nothing."
LEFTOVER = "A placeholder or an assistant's remark was left in the page."
NO_SUCH_CHAPTER = "There is no chapter {target} to link to."
NEVER_CLOSED = (
    "This {opener} is never closed, so the text down to line {last} is hidden and unchecked; close it or remove it."
)
