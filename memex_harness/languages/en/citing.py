"""The words in and around the citations of files."""

# Besides "Source", the word before the colon of a line that names a page's raw file.
RAW = "(?i:raw(?: sources?| files?)?|source files?)"
