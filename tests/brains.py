"""Small brains on disk."""

from dataclasses import dataclass

from tests.wikis import Wiki

TRUTH = "Maren Holt runs the bakery in Fennick. She employs 12 bakers."
OPENED = "- **2030-02-11** | Town register — Opened the bakery in Fennick, which she runs"
HIRED = "- **2031-06-20** | Payroll — Now employs 12 bakers"


def page(truth=TRUTH, *entries, title="Maren Holt", kind="concept"):
    """Compiled truth starts on line 6."""
    timeline = "\n".join(entries or (OPENED, HIRED))
    return f"---\ntype: {kind}\ntitle: {title}\n---\n\n{truth}\n\n<!-- timeline -->\n\n## Timeline\n\n{timeline}\n"


@dataclass
class Brain(Wiki):
    def path(self, slug):
        return self.root / f"{slug}.md"

    def write(self, slug, text):
        path = self.path(slug)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())
        return path

    def replace(self, slug, old, new):
        text = self.path(slug).read_text(encoding="utf-8")
        assert old in text
        self.write(slug, text.replace(old, new))
