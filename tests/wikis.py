"""Small wikis on disk, and the real command."""

import json
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from tests import warm_command

HARNESS = [sys.executable, "-m", "memex_harness"]

ENGLISH = {
    "AB-001-001": "The ferry at Marlow Reach was built in 1874 by the shipwright Edwin Thorne, who used oak from the "
    "northern hills.",
    "AB-001-002": "It carried 240 passengers a day across the river, and it did not sail in fog.",
    "AB-001-003": '"It is a poor sort of boat," said Captain Hale, "but it has never drowned a man."',
    "AB-001-004": "In the winter of 1911 the ice crushed the landing stage, and the ferry stopped for good.",
    "AB-001-005": "The villagers afterwards raised money for a stone bridge with five arches.",
    "AB-002-001": "Beekeeping came to the valley with the monks, who kept their hives behind the abbey orchard.",
    "AB-002-002": "Honey was sold at the autumn market, and the wax went to the chandlers of the cathedral town.",
    "AB-002-003": "A fever among the bees emptied half of the hives, and the abbot sent to Italy for new queens.",
    "AB-002-004": "The miller's daughter, Agnes Rowe, taught the children to read in a loft above the granary.",
    "AB-002-005": "Her school had no desks, so the pupils wrote on slates balanced upon their knees.",
}
CHINESE = {
    "001-001": "青石渡的渡船建于1874年，造船的是木匠沈万山，木料取自北山的老樟树。",
    "001-002": "渡船每天运送240名乘客过河，遇到大雾就不开船。",
    "001-003": "船夫老周说：“这条船虽然破旧，却从来没有淹死过一个人。”",
    "001-004": "1911年冬天，浮冰撞毁了码头，渡口从此停航。",
    "001-005": "后来村民集资修建了一座五孔石桥。",
    "002-001": "养蜂的手艺是和尚带进山谷的，他们把蜂箱放在寺院的果园后面。",
    "002-002": "蜂蜜在秋天的集市上出售，蜂蜡则卖给县城里做蜡烛的作坊。",
    "002-003": "一场蜂瘟毁掉了一半蜂群，方丈派人到云南购买新的蜂王。",
    "002-004": "磨坊主的女儿林秀英在粮仓的阁楼上教孩子们识字。",
    "002-005": "她的学堂里没有课桌，学生只好把石板放在膝盖上写字。",
}


def harness(*arguments, fresh=False, **options):
    """With `fresh`, in a new interpreter, which takes many times as long."""
    words = list(map(str, arguments))
    if not fresh and warm_command.can_run(options):
        return warm_command.run(words, **options)
    command = [*HARNESS, *words]
    return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=600, check=False, **options)


@dataclass
class Wiki:
    root: Path

    @classmethod
    def create(cls, root, language="en", paragraphs=None):
        wiki = cls(root)
        chapters = {}
        for pn, text in (paragraphs or (CHINESE if language == "zh" else ENGLISH)).items():
            chapters.setdefault(pn.rpartition("-")[0], []).append(f"[{pn}]{text}")
        for prefix, lines in chapters.items():
            wiki.write(f"ch{prefix}", "\n\n".join(lines), kind="chapter")
        (root / "local").mkdir()
        (root / "local/config.md").write_text(f"WIKI_LANG={language}\n", encoding="utf-8")
        (root / "logs/butler").mkdir(parents=True)
        return wiki

    def path(self, slug):
        return self.root / "docs/wiki/pages/xx" / f"{slug}.md"

    def write(self, slug, body, kind="concept"):
        """The body starts on line 4."""
        path = self.path(slug)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"---\ntype: {kind}\n---\n{body}\n", encoding="utf-8")
        return path

    def run(self, *arguments, **options):
        return harness(*arguments, "--wiki", self.root, **options)

    def scan(self, *arguments):
        done = self.run("scan", *arguments, "--format", "jsonl")
        assert done.returncode in (0, 1), done.stderr
        return [json.loads(line) for line in done.stdout.split("\n") if line]
