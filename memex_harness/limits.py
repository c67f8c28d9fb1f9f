"""Input past these limits is refused with a message. Each is well above what real wikis hold."""

ARTICLE_BYTES = 2 * 2**20
CHAPTER_BYTES = 32 * 2**20
PDF_BYTES = 128 * 2**20
# Of processor time and of memory, to read one PDF or HTML file.
READING_SECONDS, READING_BYTES = 20, 448 * 2**20
# Sources that no page names are indexed only while all the sources together have less text than this.
UNNAMED_SOURCES_BYTES = 32 * 2**20
LINE_CHARACTERS = 100_000
NESTING_DEPTH = 64
FRONTMATTER_CHARACTERS = 100_000
RANGE_PARAGRAPHS = 200
QUOTE_CHARACTERS = 20_000
QUOTE_ELISIONS = 100

# Not a limit on input. We make few cycles, and at Python's default of 700 looking for them slows a scan by a tenth.
OBJECTS_BETWEEN_COLLECTIONS = 50_000
# For a process that soon ends. Most of what a batch of pages makes is then freed before the collector has looked at it.
OBJECTS_BETWEEN_RARE_COLLECTIONS = 500_000
