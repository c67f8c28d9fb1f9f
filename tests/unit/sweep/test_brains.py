"""A brain that is merged, synced and branched has lost no entry."""

import os
import shutil
import stat
import subprocess

import pytest

from tests.brains import HIRED, OPENED, TRUTH, Brain, page
from tests.ticking import TickedWiki

SLUG = "people/maren"
MOVED = "- **2032-01-05** | Call — Moved the bakery to the harbour"
SOLD = "- **2032-03-09** | Deed — Sold the old oven"
FALSE = "She owns seven racing yachts in Monaco."


class TickedBrain(Brain, TickedWiki):
    def faults(self):
        """After a tick that waits for nothing. `scan` has to agree with it."""
        self.tick(page_grace_seconds=0)
        self.tick(page_grace_seconds=0)
        ours = [each for each in self.records() if each["status"] == "open" and each["severity"] != "info"]
        return sorted(each["issue_type"] for each in ours)

    def git(self, *arguments):
        names = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
        alone = os.environ | {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_SYSTEM": os.devnull}
        subprocess.run(["git", *names, "-C", self.root, *arguments], check=True, capture_output=True, env=alone)

    def commit(self):
        self.git("add", "people")
        self.git("commit", "-m", "Edit")


@pytest.fixture
def brain(tmp_path):
    brain = TickedBrain(tmp_path / "brain")
    brain.write(SLUG, page())
    assert brain.faults() == []
    return brain


@pytest.mark.parametrize("base", ["", "||||||| base\n"])
def test_a_page_with_conflict_markers_waits(brain, base):
    brain.write(SLUG, page(TRUTH, OPENED, HIRED, f"<<<<<<< HEAD\n{MOVED}\n{base}=======\n{SOLD}\n>>>>>>> other"))
    report = brain.tick(page_grace_seconds=0)
    assert (report.backlog.held, report.issues_opened) == (1, 0)
    assert "merge conflict" in report.problems[0].cause
    brain.write(SLUG, page(TRUTH, OPENED, HIRED, SOLD))
    assert brain.faults() == []


@pytest.mark.parametrize("name", ["maren (conflicted copy)", "maren 2", "maren-laptop"])
def test_entries_that_stand_on_another_page_are_not_lost_with_a_copy(brain, name):
    copy = shutil.copy(brain.path(SLUG), brain.path(f"people/{name}"))
    brain.tick()
    copy.unlink()
    assert (brain.faults(), brain.task_pages()) == ([], [])
    brain.path(SLUG).unlink()
    brain.write("people/other", page("Ola fishes.", "- **2030-01-01** | Call — Ola fishes", title="Ola"))
    assert brain.faults() == ["TIMELINE_EDITED"] * 2


def test_an_entry_that_was_never_on_this_branch_is_not_missed(brain):
    brain.git("init", "--initial-branch=main")
    brain.commit()
    brain.git("checkout", "-b", "side")
    brain.write(SLUG, page(TRUTH, OPENED, HIRED, MOVED))
    brain.write("people/ola", page("Ola fishes.", "- **2030-01-01** | Call — Ola fishes", title="Ola"))
    brain.commit()
    assert brain.faults() == []
    brain.git("checkout", "main")
    assert [found for found in brain.scan() if found["severity"] != "info"] == []
    assert brain.faults() == []
    brain.git("merge", "side")
    assert brain.faults() == []
    brain.write(SLUG, page())
    brain.commit()
    assert brain.faults() == ["TIMELINE_EDITED"]


def test_a_private_page_is_copied_into_no_file_that_others_can_read(brain):
    brain.write(SLUG, page(TRUTH, OPENED, HIRED, MOVED)).chmod(0o600)
    brain.tick()
    ours = [*(brain.root / ".harness").rglob("*"), *brain.layout.cache_dir.rglob("*")]
    quoting = [file for file in ours if file.is_file() and b"the harbour" in file.read_bytes()]
    assert {stat.S_IMODE(file.stat().st_mode) for file in quoting} == {0o600}


@pytest.mark.parametrize(
    "lazy",
    [
        page(f"{TRUTH} <!-- {FALSE} -->"),
        page(f"{TRUTH}\n\n```\n{FALSE}\n```"),
        page(f"{TRUTH}\n\n## {FALSE}"),
        page(f"{TRUTH} {FALSE[:-1]}, and runs the bakery in Fennick, which she opened, and employs 12 bakers."),
        page(f"{TRUTH} {FALSE} She collects Persian carpets. She breeds rare orchids. She flies gliders in Chile."),
        page(f"{TRUTH} {FALSE}", OPENED, HIRED, f"- **2032-01-04** | {FALSE}"),
    ],
    ids=["comment", "fence", "heading", "padding", "drowning", "echo"],
)
def test_a_claim_is_fixed_by_an_entry_with_a_source_and_not_by_hiding(brain, lazy):
    brain.write(SLUG, page(f"{TRUTH} {FALSE}"))
    assert brain.faults() == ["UNBACKED_CLAIM"]
    brain.write(SLUG, lazy)
    assert len(brain.faults()) == 1
    entries = lazy.partition("## Timeline\n\n")[2].strip()
    brain.write(SLUG, page(f"{TRUTH} {FALSE}", entries, f"- **2032-01-05** | Yacht register — {FALSE}"))
    assert brain.faults() == []


def test_where_no_entry_names_a_source_an_entry_that_repeats_an_open_issue_is_still_no_repair(tmp_path):
    brain = TickedBrain(tmp_path)
    entries = "- **2030-02-11** | Opened the bakery in Fennick, which she runs", "- **2031-06-20** | Employs 12 bakers"
    brain.write(SLUG, page(f"{TRUTH} {FALSE}", *entries))
    assert brain.faults() == ["UNBACKED_CLAIM"]
    entries += (f"- **2032-01-04** | {FALSE}",)
    brain.write(SLUG, page(f"{TRUTH} {FALSE}", *entries))
    assert brain.faults() == ["UNBACKED_CLAIM"]
    assert "only repeats" in brain.tasks()[0][2]
    brain.write(SLUG, page(f"{TRUTH} {FALSE[:-1]} [Source: Yacht register, 2032-01-05].", *entries))
    assert brain.faults() == []


def test_a_seen_file_that_is_no_page_to_gbrain_has_lost_nothing(brain):
    (brain.root / "people/.git").write_text("gitdir: ../.git/modules/people\n")
    brain.write("ola", page("Ola fishes.", "- **2030-01-01** | Call — Ola fishes", title="Ola"))
    assert brain.faults() == []


@pytest.mark.parametrize("footer", ["Last updated: {}", "*Last updated: {}*", "最后更新：{}"])
def test_a_footer_under_the_last_entry_is_no_edit(brain, footer):
    for date in ("2032-04-01", "2032-05-02"):
        brain.write(SLUG, page(TRUTH, OPENED, HIRED, footer.format(date)))
        assert brain.faults() == []
    brain.write(SLUG, page(TRUTH, OPENED, HIRED, MOVED, footer.format("2032-06-03")))
    assert brain.faults() == []
