"""How well a brain's search ranks: a person's name should give their summary, and an entry's words that entry.

python benchmarks/gbrain_search.py BRAIN_FOLDER
"""

import argparse
import random
from pathlib import Path

from memex_harness.formats.brain.search import BrainIndex
from memex_harness.formats.discovery import find_layout, open_format
from memex_harness.formats.page import Page
from memex_harness.formats.timeline.entries import entry_words, parse_timeline_page
from memex_harness.settings import Settings
from memex_harness.text.encoding import decode
from memex_harness.text.terms import terms


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("brain", type=Path)
    settings, chance = Settings(), random.Random(1)
    layout = find_layout(parser.parse_args().brain, settings)
    catalog = open_format(layout).catalog
    index = BrainIndex.open(layout, catalog)
    pages = [Page(slug, decode(file.path.read_bytes())) for slug, file in catalog.articles.items()]
    titles = {page.slug: page.title for page in pages}
    people, ranks = [], []
    for page in pages:
        if page.type == "person":
            first = index.search(page.title, 1, settings.brain.truth_weight)[0]
            people.append((titles[first.page], first.zone) == (page.title, "compiled_truth"))
        for entry in parse_timeline_page(page.text).timeline_entries:
            words = [word for word in entry_words(entry.text).split() if len(word) > 3]
            query = " ".join([page.title, *chance.sample(words, min(3, len(words)))])
            if terms(query) <= terms(f"{page.title} {parse_timeline_page(page.text).zones.compiled_truth}"):
                continue
            found = [(hit.page, hit.line_no) for hit in index.search(query, 10, settings.brain.truth_weight)]
            place = page.slug, page.line_no(entry.span.start)
            ranks.append(found.index(place) + 1 if place in found else 0)
    print(f"A person's name gives their compiled truth first: {sum(people)} of {len(people)}")
    print(f"A page's title and three words of an entry, not all in its compiled truth ({len(ranks)} queries):")
    for limit in (1, 3, 10):
        print(f"  the entry is in the first {limit}: {sum(0 < rank <= limit for rank in ranks) / len(ranks):.1%}")


if __name__ == "__main__":
    main()
