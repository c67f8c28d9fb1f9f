"""A writer's words about the source, which the source itself will not hold."""

# In lower case.
FRAMING = (
    r"\b(?:(?:the|this|its) (?:novel|book|story|tale|text|chapter|author|narrator|narrative"
    r"|plot|passage|episode|scene|reader)(?:'s|s)?|chapters? [\divxlc]+|according to"
    r"|notes|noting|describes|described|recounts|remarks|observes|explains|writes|presents|depicts|portrays"
    r"|introduce[sd]|mentions|mentioned|invoke[sd]|frames|evokes|figures|appears|serves|recalls|recalled|records)\b"
)
# A chapter by its number, with or without its title.
CHAPTER = r"\b(?i:chapters? [\divxlc]+)(?:,? [“\"][^“”\"]{1,60}[”\"])?"
# What follows the number in the name of a chapter's page, and what follows a number that is no chapter's.
AFTER_CHAPTER_NUMBER = r"-\D.*"
AFTER_OTHER_NUMBER = ""
