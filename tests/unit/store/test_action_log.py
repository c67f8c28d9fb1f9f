"""The tailer, against each fault of a log and against a model."""

import os
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, precondition, rule

from memex_harness.layout import Layout
from memex_harness.store.action_log import LINE_BYTES, ActionLog
from tests.ticking import action, append


def layout_at(root):
    return Layout(root=root, kind="memex", pages_dir=root, butler_dir=root, harness_dir=root / "harness")


def harvest(root):
    """With a new tailer each time, as after a restart."""
    log = ActionLog(layout_at(root))
    tail = log.tail()
    log.advance(tail)
    return tail


def pages(root):
    return list(harvest(root).pages)


def logged(*names):
    return "".join(map(action, names)).encode()


@pytest.fixture
def log(tmp_path):
    path = tmp_path / "actions.jsonl"
    path.write_bytes(logged("a", "b"))
    assert pages(tmp_path) == ["a", "b"]
    return path


def test_a_line_cut_at_any_byte_is_read_once_it_is_whole(log):
    line = logged("渡口")
    for byte in line[:-1]:
        append(log, bytes([byte]))
        tail = harvest(log.parent)
        assert not tail.pages and not tail.problems
    append(log, b"\n")
    assert pages(log.parent) == ["渡口"] and pages(log.parent) == []


def test_rotation_while_stopped_loses_no_action(log):
    for age, (page, name) in enumerate([("c", "actions.jsonl.2"), ("d", "actions.jsonl.1")], 1):
        append(log, logged(page))
        os.utime(log.rename(log.with_name(name)), (age, age))
    log.write_bytes(logged("e"))
    assert pages(log.parent) == ["c", "d", "e"]


@pytest.mark.parametrize(
    ("new", "expected"),
    [(("c",), ["c"]), (("a", "c"), ["a", "c"]), (("c", "b", "d"), ["c", "b", "d"]), (("a", "b", "c"), ["c"])],
    ids=["shorter", "same first line and size", "grown past the offset", "the same log checked out again"],
)
@pytest.mark.parametrize("deleted", [False, True])
def test_a_replaced_log_is_read_from_where_it_is_new(log, new, expected, deleted):
    if deleted:
        log.unlink()
        assert pages(log.parent) == []
    log.write_bytes(logged(*new))
    assert pages(log.parent) == expected


@pytest.mark.parametrize(
    "bad", [b"[1, 2]", b'"text"', b"{not json", b"\xff\xfe", bytes(50), b"[" * 5000, 10 * LINE_BYTES], ids=range(7)
)
def test_a_bad_line_is_named_once_and_the_rest_is_read(log, bad):
    line = b'{"desc": "%s"}' % (b"x" * bad) if isinstance(bad, int) else bad
    append(log, logged("c") + line + b"\n" + logged("d"))
    tail = harvest(log.parent)
    assert list(tail.pages) == ["c", "d"] and [problem.place for problem in tail.problems] == [f"{log}:4"]
    assert ("limit" in tail.problems[0].cause) == isinstance(bad, int)
    assert not harvest(log.parent).problems


def test_an_action_stuck_to_a_torn_line_is_not_missed(log):
    append(log, b'{"round": 7, "pa' + logged("c"))
    assert pages(log.parent) == ["c"]


def test_a_flood_of_bad_lines_is_a_few_problems(log):
    append(log, b"junk\n" * 1000)
    problems = harvest(log.parent).problems
    assert len(problems) == 11 and problems[-1].cause == "990 more bad lines"


def test_a_log_reads_the_same_however_it_was_saved(tmp_path):
    data = b'\xef\xbb\xbf{"page": "a"}\r\n\r\n  \n{"page": null}\r\n{"page": ["b", 1911]}\r\n'
    (tmp_path / "actions.jsonl").write_bytes(data)
    tail = harvest(tmp_path)
    assert (list(tail.pages), tail.actions, tail.problems) == (["a", "b", "1911"], 3, [])


@pytest.mark.parametrize("watermark", [None, b"", bytes(80), b"[]", b'{"version": 1, "offset": -1}', b'{"offset": 9}'])
def test_with_no_usable_watermark_the_log_is_read_again(log, watermark):
    path = ActionLog(layout_at(log.parent)).watermark_path
    path.unlink() if watermark is None else path.write_bytes(watermark)
    tail = harvest(log.parent)
    assert list(tail.pages) == ["a", "b"] and len(tail.problems) == (watermark is not None)
    assert pages(log.parent) == []


class LogModel(RuleBasedStateMachine):
    """The model is the set of whole actions that are on disk and have not been harvested."""

    def __init__(self):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.log = Path(self.folder.name, "actions.jsonl")
        self.count, self.rest, self.is_disturbed = 0, None, False
        self.in_log, self.owed, self.seen = [], set(), set()
        self.start([])
        self.write()
        self.harvest()

    def teardown(self):
        self.folder.cleanup()

    def start(self, names):
        self.owed -= set(self.in_log) - set(names)
        self.in_log, self.rest, self.is_disturbed = names, None, True
        self.log.write_bytes(logged(*names))

    def new_name(self):
        self.count += 1
        return f"页{self.count:03}"

    @rule(cut=st.none() | st.integers(1, 75))
    def write(self, cut=None):
        name, data = self.rest or (name := self.new_name(), logged(name))
        append(self.log, data[:cut])
        self.rest = (name, data[cut:]) if cut and data[cut:] else None
        if not self.rest:
            self.in_log.append(name)
            self.owed.add(name)

    @precondition(lambda self: not self.rest)
    @rule(line=st.sampled_from([b"[]", b"{oops", b"", b"\xe6\xb8", b"x" * (LINE_BYTES + 1)]))
    def write_bad_line(self, line):
        append(self.log, line + b"\n")

    @rule(kept=st.integers(0, 3), delete=st.booleans())
    def truncate_or_replace(self, kept, delete):
        if delete:
            self.log.unlink(missing_ok=True)
        self.start(self.in_log[:kept])

    @rule()
    def rotate(self):
        self.new_name()
        os.utime(self.log.rename(self.log.with_suffix(f".jsonl.{self.count}")), (self.count,) * 2)
        # The old file is known by the bytes already read from it. Without any, changed pages are the only signal.
        if not self.is_disturbed and set(self.in_log) & self.seen:
            self.in_log = []
        self.start([])

    @rule()
    def harvest(self):
        tail = harvest(self.log.parent)
        assert self.owed <= set(tail.pages)
        if not self.is_disturbed:
            assert (set(tail.pages), tail.actions) == (self.owed, len(self.owed))
        self.seen |= set(tail.pages)
        self.owed, self.is_disturbed = set(), False


TestAgainstAModel = LogModel.TestCase
TestAgainstAModel.settings = settings(max_examples=100, stateful_step_count=30)
