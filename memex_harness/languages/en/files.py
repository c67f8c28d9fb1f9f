"""How files, folders and header fields are named. All are patterns."""

# What Windows adds to a name, after a dash.
COPY = "Copy"
CONFLICTED_COPY = r"\([^()]*(?i:conflicted copy|case conflict|SFConflict)"
# Within the name of a folder that holds sources.
SOURCES_FOLDER = "(?i:raw|source|reference|clipping)"
# Within the name of a header field that lists what a page rests on.
SOURCES_FIELD = "(?i:(?<![a-z])(?:sources?|raw|citations?|cites|references?|evidence)(?![a-z]))"
# The whole name of a field that describes the page, and so names no source, whatever file has its value's name.
OWN_FIELD = "(?i:title|name|label|slug|id|doc_id|aliase?s?|tags?|keywords|type|categor(?:y|ies)|domain|status)"
# The whole name of a folder of pages that each sum up a source; or a word of such a page's type.
SUMMARY = "(?i:sources?|src|summar(?:y|ies)|papers?)"
# What a stub of a paper has in place of its text.
ABSTRACT = "(?i:abstract)"
# The whole name of a folder of blank pages.
TEMPLATES = "(?i:_?templates?)"
