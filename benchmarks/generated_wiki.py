"""Writes a wiki to measure speed on: python -m benchmarks.generated_wiki FOLDER --scale 10 --language zh

Scale 1 is about the largest real wiki seen: 60,000 paragraphs in 1,000 chapters, and 1,000 articles.
It says nothing about accuracy.
"""

import json
from collections import Counter, deque
from dataclasses import dataclass
from pathlib import Path

import click

from benchmarks.generated_text import STYLES, Prose

CHAPTERS_AT_SCALE_1, PARAGRAPHS_IN_A_CHAPTER = 1_000, 60
_CHAPTERS_IN_A_BOOK = 40
# Claims in an article, and the share of them that quote: as in the real wiki of each language.
_CLAIMS = {"en": (10, 0.55), "zh": (5, 0.13)}
_FAULTS = {"merged": 0.02, "wrong_pn": 0.01, "no_such_pn": 0.002, "altered": 0.01, "invented": 0.01, "loose": 0.04}


@dataclass(frozen=True)
class _Paragraph:
    pn: str
    sentences: list[list[str]]


class WikiWriter:
    def __init__(self, root: Path, language: str, seed: int = 0) -> None:
        self.root, self.language, self.prose = root, language, Prose(language, seed)
        self.random, self.style = self.prose.random, self.prose.style
        self.faults: Counter[str] = Counter()
        # An article cites only the latest chapters, so no others are kept in memory.
        self._recent: deque[list[_Paragraph]] = deque(maxlen=_CHAPTERS_IN_A_BOOK)

    def write(self, scale: float) -> None:
        (self.root / "local").mkdir(parents=True)
        (self.root / "local/config.md").write_text(f"WIKI_LANG={self.language}\n", encoding="utf-8")
        (self.root / "logs/butler").mkdir(parents=True)
        with (self.root / "logs/butler/actions.jsonl").open("w", encoding="utf-8") as log:
            for number in range(max(2, round(scale * CHAPTERS_AT_SCALE_1))):
                self._write_chapter(number)
                action = {
                    "round": number,
                    "type": "create-page",
                    "page": self._write_article(number),
                    "result": "accept",
                }
                print(json.dumps(action, ensure_ascii=False), file=log)

    def _write_chapter(self, number: int) -> None:
        book, chapter = divmod(number, _CHAPTERS_IN_A_BOOK)
        prefix = f"B{book + 1}-{chapter + 1:03}"
        self.prose.change_topic()
        paragraphs = [
            _Paragraph(f"{prefix}-{n + 1:03}", self.prose.paragraph()) for n in range(PARAGRAPHS_IN_A_CHAPTER)
        ]
        self._recent.append(paragraphs)
        blocks = [f"[{p.pn}] {self.style.gap.join(map(self.prose.written, p.sentences))}" for p in paragraphs]
        self._write_page(f"ch-{prefix}", "chapter", self.prose.joined(self.prose.words(4)), blocks, number)

    def _write_article(self, number: int) -> str:
        title = self.random.choice(self.prose.names)
        claims = 1 + int(self.random.gammavariate(4, (_CLAIMS[self.language][0] - 0.5) / 4))
        blocks = []
        for count in range(claims):
            if count % 3 == 0:
                blocks.append(f"## {self.prose.joined(self.prose.words(3))}")
            claim = self._claim(self.random.choice(self.random.choice(self._recent)))
            aside = self.prose.written([f"[[{title}]]", *self.prose.words(12)]) + self.style.gap
            blocks.append(claim if claim.startswith(">") else aside + claim)
        self._write_page(slug := f"{title.lower()}-{number}", "concept", title, blocks, number)
        return slug

    def _claim(self, paragraph: _Paragraph) -> str:
        chance, prose, style = self.random, self.prose, self.style
        fault = chance.choices([*_FAULTS, "sound"], [*_FAULTS.values(), 1 - sum(_FAULTS.values())])[0]
        self.faults[fault] += 1
        words = prose.sentence() if fault == "invented" else list(max(paragraph.sentences, key=len))
        if fault == "altered":
            words[len(words) // 2] = str(chance.randint(901, 1400))
        other = chance.choice(self._recent[-1]).pn
        pns = {"merged": f"{paragraph.pn}, {other}", "wrong_pn": other, "no_such_pn": f"{other[:-3]}999"}
        citation = style.gap + pns.get(fault, paragraph.pn).join(style.brackets)
        if fault == "loose" or chance.random() >= _CLAIMS[self.language][1]:
            kept = 0.3 if fault == "loose" else 0.8
            reworded = [word if chance.random() < kept else prose.words(1)[0] for word in words]
            return prose.written([*prose.words(2), *reworded])[:-1] + citation + style.stop
        if chance.random() < 0.05:
            return f"> {prose.written(words)}{citation}"
        quote = prose.joined(words[chance.randint(0, len(words) // 4) :][:24]).join(style.marks)
        return prose.written([*prose.words(5), style.says, quote])[:-1] + citation + style.stop

    def _write_page(self, slug: str, kind: str, title: str, blocks: list[str], number: int) -> None:
        path = self.root / f"docs/wiki/pages/{number % 256:02x}/{slug}.md"
        path.parent.mkdir(parents=True, exist_ok=True)
        header = f"---\nid: {slug}\ntype: {kind}\nlabel: {title}\n---"
        path.write_text("\n\n".join([header, f"# {title}", *blocks]) + "\n", encoding="utf-8")


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.option("--scale", type=click.FloatRange(0, 20, min_open=True), default=1.0, show_default=True)
@click.option("--language", type=click.Choice(list(STYLES)), default="en", show_default=True)
def main(folder: Path, scale: float, language: str) -> None:
    if folder.exists() and any(folder.iterdir()):
        raise click.ClickException(f"{folder}: is not empty")
    writer = WikiWriter(folder, language)
    writer.write(scale)
    sizes = [path.stat().st_size for path in folder.glob("docs/wiki/pages/*/*.md")]
    print(
        f"{len(sizes) // 2 * PARAGRAPHS_IN_A_CHAPTER:,} paragraphs, {len(sizes):,} pages (half of them articles), "
        f"{writer.faults.total():,} claims, {sum(sizes) / 1e6:,.1f} MB"
    )


if __name__ == "__main__":
    main()
