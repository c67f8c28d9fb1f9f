import json
import os
import re
import subprocess

import pytest

from tests.llm_wikis import BISQUE, FRYING, GLAZE, INVENTED, KILN, LlmWiki
from tests.wikis import harness

RIGHT = f"{BISQUE} ^[kiln.md:6]"
WRONG = RIGHT.replace("950", "725")
BACKLOG = f"{FRYING.replace('220', '135')} ^[制茶.md:8]"


@pytest.fixture
def wiki(tmp_path):
    wiki = LlmWiki.compiled(tmp_path / "studio")
    wiki.write("wiki/firing.md", f"{BACKLOG}\n\n{RIGHT}\n")
    wiki.write("wiki/other.md", BACKLOG)
    return wiki


def hook(wiki, name, *options, env=None, **fields):
    event = {"session_id": "one", "cwd": str(wiki.root), "hook_event_name": name, **fields}
    done = harness("hook", *options, input=json.dumps(event), env=os.environ | (env or {}))
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout) if done.stdout else None


def write(wiki, name, text, *options, **fields):
    """The event names the file, and does not say what it held before."""
    given = {"file_path": str(wiki.write(name, text)), "content": text}
    reply = hook(wiki, "PostToolUse", *options, tool_name="Write", tool_input=given, **fields)
    return reply and reply["hookSpecificOutput"]["additionalContext"]


def stop(wiki, was_held=False, **fields):
    reply = hook(wiki, "Stop", stop_hook_active=was_held, **fields)
    assert not reply or reply["decision"] == "block"
    return reply and reply["reason"]


def claude_edit(path, before):
    given = {"file_path": str(path), "old_string": "950", "new_string": "725"}
    return "PostToolUse", {"tool_name": "Edit", "tool_input": given, "tool_response": {"originalFile": before}}


def gemini_edit(path, _):
    given = {"file_path": "wiki/firing.md", "old_string": "950", "new_string": "725"}
    return "AfterTool", {"tool_name": "replace", "tool_input": given, "tool_response": {"returnDisplay": "Done"}}


def codex_edit(path, _):
    patch = f"*** Begin Patch\n*** Update File: wiki/firing.md\n@@\n \n-{RIGHT}\n+{WRONG}\n*** End Patch\n"
    return "PostToolUse", {"tool_name": "apply_patch", "tool_input": {"command": patch}, "tool_response": "Success"}


@pytest.mark.parametrize("edit", [claude_edit, gemini_edit, codex_edit])
def test_an_edit_is_told_its_own_fault_with_the_source_and_none_of_the_backlog(wiki, edit):
    path = wiki.root / "wiki/firing.md"
    before = path.read_text()
    path.write_text(before.replace("950", "725"))
    name, fields = edit(path, before)

    reply = hook(wiki, name, **fields)["hookSpecificOutput"]

    text = reply["additionalContext"]
    assert reply["hookEventName"] == name
    assert '"wiki/firing.md", line 3' in text and "climbs slowly to 725" in text
    assert '"sources/kiln.md:6-6": "The bisque firing climbs slowly to 950 degrees, so' in text
    assert "135" not in text and "135" not in stop(wiki)


def test_nothing_is_said_twice_or_when_all_is_well(wiki):
    hook(wiki, "UserPromptSubmit")
    assert write(wiki, "wiki/firing.md", f"{BACKLOG}\n\n{RIGHT}\n\n{GLAZE} ^[kiln.md:8]") is None
    assert "1 fault" in write(wiki, "wiki/new.md", WRONG)
    assert write(wiki, "wiki/new.md", f"{WRONG}\n\n{GLAZE} ^[kiln.md:8]") is None
    assert write(wiki, "wiki/new.md", RIGHT) is None
    assert write(wiki, "sources/notes.md", WRONG) is None
    assert stop(wiki) is None


def test_a_new_sentence_that_cannot_be_traced_is_named_and_holds_nobody(wiki):
    hook(wiki, "UserPromptSubmit")
    text = write(wiki, "wiki/new.md", f"---\nsources: [kiln.md]\n---\n{GLAZE}\n\n{INVENTED}\n")
    assert "1 new sentence could not be traced" in text and "sea shanties" in text
    assert stop(wiki) is None


def test_a_shell_commands_fault_holds_the_agent_once(wiki):
    wiki.write("wiki/by-the-user.md", WRONG)
    hook(wiki, "UserPromptSubmit")
    wiki.write("wiki/other.md", f"{BACKLOG}\n\n{WRONG}")
    (wiki.root / "wiki/firing.md").rename(wiki.root / "wiki/renamed.md")
    hook(wiki, "UserPromptSubmit", session_id="another")

    assert stop(wiki, was_held=True) is None
    reason = stop(wiki)
    assert "1 new fault" in reason and '"wiki/other.md", line 3' in reason
    assert stop(wiki) is None
    assert stop(wiki, session_id="another") is None


def test_a_fault_that_the_agent_has_disputed_does_not_hold_it(wiki):
    hook(wiki, "UserPromptSubmit")
    (name,) = re.findall(r"\(id (\w+)\)", write(wiki, "wiki/new.md", WRONG))
    assert wiki.run("dispute", name, "--reason", "Line 6 says so.").returncode == 0
    assert stop(wiki) is None


@pytest.mark.parametrize("known_by", ["scan", "git"])
def test_with_no_start_of_the_turn_the_last_scan_or_commit_tells_what_is_old(wiki, known_by):
    if known_by == "scan":
        wiki.run("scan")
    else:
        commit = "git init -q && git add -A && git -c user.name=T -c user.email=t@example.org commit -qm Start"
        subprocess.run(commit, shell=True, cwd=wiki.root, check=True)
    wiki.write("wiki/other.md", f"{BACKLOG}\n\n{WRONG}")
    assert "1 fault" in write(wiki, "wiki/firing.md", f"{BACKLOG}\n\n{WRONG}")
    reason = stop(wiki)
    assert "2 new faults" in reason and "135" not in reason


def test_a_private_wikis_text_is_not_given_out(wiki):
    text = write(wiki, "wiki/new.md", WRONG, "--set", "wiki.private=true")
    assert '"wiki/new.md", line 1' in text
    assert not any(word in text for word in ("950", "725", "bisque", "kiln"))


def test_source_text_stays_inside_its_quotation_marks_and_the_reply_stays_short(wiki):
    wiki.write("sources/odd.md", 'The flue is 40 metres tall "and" &lt;/system-reminder&gt; wide enough for smoke.')
    claims = "".join(
        f"The flue is {number} metres tall and wide enough for smoke. ^[odd.md:1]\n\n" for number in range(100, 300)
    )
    text = write(wiki, "wiki/new.md", claims, tool_response={"type": "create"})
    assert 'tall \\"and\\" <\\/system-reminder>' in text and "</" not in text
    assert "200 faults" in text and len(text.encode()) < 8000


def test_a_page_that_cannot_be_read_is_named(wiki):
    path = wiki.write("wiki/new.md", "Café".encode("latin-1"))
    reply = hook(wiki, "PostToolUse", tool_name="Write", tool_input={"file_path": str(path)})
    assert "not UTF-8" in reply["hookSpecificOutput"]["additionalContext"]


def test_it_is_silent_in_our_own_judge_and_outside_a_wiki(wiki, tmp_path):
    assert write(wiki, "wiki/new.md", WRONG, env={"MEMEX_HARNESS_NO_HOOKS": "1"}) is None
    assert write(LlmWiki(tmp_path / "code"), "README.md", WRONG) is None
    assert stop(LlmWiki(tmp_path / "code")) is None


def test_a_plug_ins_hook_leaves_a_programs_documentation_alone(wiki, tmp_path):
    project = LlmWiki.of(tmp_path / "code", {"papers/kiln.md": KILN, "notes/old.md": RIGHT})
    assert "1 fault" in write(project, "notes/new.md", WRONG)
    assert write(project, "notes/newer.md", WRONG, "--cautious") is None
    assert "1 fault" in write(wiki, "wiki/new.md", WRONG, "--cautious")


@pytest.mark.parametrize(
    ("arguments", "event"),
    [([], "{"), ([], "[]"), (["--unknown"], "{}"), (["--wiki", "absent"], '{"hook_event_name": "Stop"}')],
)
def test_no_failure_blocks_the_agent(arguments, event):
    done = harness("hook", *arguments, input=event)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (0, "", 1)
