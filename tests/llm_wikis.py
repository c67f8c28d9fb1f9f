"""Small LLM wikis on disk."""

import json
from dataclasses import dataclass
from pathlib import Path

from memex_harness.audit.auditor import Auditor
from memex_harness.formats.discovery import find_layout
from memex_harness.settings import Settings
from tests.wikis import harness

KILN = """---
title: Kiln Handbook
---
# Firing

The bisque firing climbs slowly to 950 degrees, so that trapped water can escape from the clay.

Glazed pots must never touch each other, because melted glaze welds them together.

## Shelves

- Brush every shelf with [kiln wash](https://example.org/wash) before loading porcelain.
- Cracked shelves are cut down into **stilts** for small test tiles.

| Cone | Use |
| --- | --- |
| six | stoneware mugs and dinner plates |

```toml
[controller]
soak_minutes = 45
vent_fan = "automatic"
```

The studio logbook records who unloaded each batch and which pieces warped.
"""
DYES = """Indigo vats ferment with bran and lime for about a fortnight.

Madder root gives a brick red on wool mordanted with alum.
"""
TEA = """---
title: 制茶笔记
---
# 工序

清明前采摘的嫩芽要在竹匾上摊晾四个小时，让青草气慢慢散去。

杀青的铁锅温度保持在220度，师傅用手掌不停地翻炒茶叶。

## 储存

- 成品装进锡罐，放在远离灶台的阴凉阁楼里。
- 梅雨季节要在罐底垫一层生石灰吸收潮气。

老茶客喜欢用山泉水冲泡，第一道茶汤通常倒掉不喝。
"""
# Each is backed by one line: 6, 8, 13 and 25 of KILN, and 6, 8 and 13 of TEA.
BISQUE = "The bisque firing climbs slowly to 950 degrees so trapped water escapes from the clay."
GLAZE = "Glazed pots must never touch, because the melted glaze welds them together."
STILTS = "Cracked shelves are cut into stilts for test tiles."
LOGBOOK = "The studio logbook records who unloaded each batch and which pieces warped."
INVENTED = "Apprentices traditionally sing sea shanties while polishing bronze telescopes."
AIRING = "清明前采摘的嫩芽先在竹匾上摊晾四个小时，散去青草气。"
FRYING = "杀青时铁锅温度保持在220度，师傅用手掌不停翻炒。"
LIME = "梅雨季节要在罐底垫一层生石灰吸收潮气。"
INVENTED_ZH = "船队每逢中秋都会在港口燃放烟花祭祀海神妈祖。"


def pdf_of(*pages, trailer=""):
    """A PDF whose pages have these lines of ASCII text."""
    kids = " ".join(f"{4 + 2 * at} 0 R" for at in range(len(pages)))
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} /MediaBox [0 0 595 842] >>",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
    ]
    for at, page in enumerate(pages):
        drawn = "BT /F 12 Tf 16 TL 72 770 Td\n" + "".join(f"({line}) '\n" for line in page.splitlines()) + "ET"
        objects += [
            f"<< /Type /Page /Parent 2 0 R /Resources << /Font << /F 3 0 R >> >> /Contents {5 + 2 * at} 0 R >>",
            f"<< /Length {len(drawn)} >>\nstream\n{drawn}\nendstream",
        ]
    text, table = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        table += f"{len(text):010} 00000 n \n"
        text += f"{number} 0 obj\n{body}\nendobj\n"
    end = f"trailer\n<< /Size {len(objects) + 1} /Root 1 0 R {trailer}>>\nstartxref\n{len(text)}\n%%EOF\n"
    return (text + table + end).encode()


@dataclass
class LlmWiki:
    root: Path

    @classmethod
    def of(cls, root, files):
        wiki = cls(root)
        for name, content in files.items():
            wiki.write(name, content)
        return wiki

    @classmethod
    def compiled(cls, root):
        """As llm-wiki-compiler lays one out."""
        sources = {"sources/kiln.md": KILN, "sources/dyes.md": DYES, "sources/制茶.md": TEA}
        return cls.of(root, {".llmwiki/state.json": "{}", "wiki/index.md": "", **sources})

    def write(self, name, content):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def auditor(self, **chosen):
        settings = Settings.model_validate({"wiki": chosen})
        return Auditor(find_layout(self.root, settings), settings)

    def findings(self, text=None, **chosen):
        """Of the whole wiki, with `text` as one more page. Remarks on a page's style are left out."""
        if text is not None:
            self.write("wiki/concepts/page.md", text)
        results = list(self.auditor(**chosen).scan())
        assert results and not any(result.problems for result in results), results
        return [each for result in results for each in result.findings if each.issue_type != "MOSTLY_UNCITED"]

    def kinds(self, text=None, **chosen):
        return [finding.issue_type for finding in self.findings(text, **chosen)]

    def run(self, *arguments, **options):
        return harness(*arguments, "--wiki", self.root, **options)

    def tick(self):
        done = self.run("tick", "--format", "json")
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)
