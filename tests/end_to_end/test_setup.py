import json
import subprocess
import tomllib
from pathlib import Path

import pytest

import memex_harness
from memex_harness.agents.setup import AGENTS
from tests.llm_wikis import BISQUE, LlmWiki

THEIR_HOOK = {"matcher": "Write", "hooks": [{"type": "command", "command": "./format.sh 格式"}]}
THEIR_SERVER = {"mcpServers": {"theirs": {"command": "x"}}}
THEIRS = {
    "claude": {
        ".claude/settings.local.json": json.dumps(
            {"model": "m", "hooks": {"PostToolUse": [THEIR_HOOK]}}, indent=4, ensure_ascii=False
        )
        + "\n",
        ".mcp.json": json.dumps(THEIR_SERVER, indent="\t").replace("\n", "\r\n") + "\r\n",
    },
    "codex": {".codex/config.toml": '# Mine\nmodel = "m"  # why\n\n[mcp_servers.theirs]\ncommand = "x"\n'},
    "gemini": {".gemini/settings.json": json.dumps(THEIR_SERVER | {"hooks": {"enabled": True}}, indent=2) + "\n"},
}


@pytest.fixture
def wiki(tmp_path):
    return LlmWiki.compiled(tmp_path / "my studio")


def files_of(wiki):
    return {path: path.is_file() and path.read_bytes() for path in wiki.root.rglob("*")}


@pytest.mark.parametrize("agent", AGENTS)
def test_it_merges_can_be_repeated_and_is_removed_without_a_trace(wiki, agent):
    for name, text in THEIRS[agent].items():
        wiki.write(name, text)
    before = files_of(wiki)
    shown = wiki.run("setup", agent, "--dry-run").stdout
    assert files_of(wiki) == before and "memex_harness hook" in shown and "wiki-repair/SKILL.md" in shown

    assert wiki.run("setup", agent).returncode == 0
    installed, servers = files_of(wiki), wiki.root / AGENTS[agent].servers_file
    settings = (tomllib if agent == "codex" else json).loads(servers.read_text())
    assert list(settings[AGENTS[agent].servers_key]) == ["theirs", "memex-harness"]
    assert (wiki.run("setup", agent).stdout, files_of(wiki)) == ("Nothing to change.\n", installed)
    wiki.run("setup", agent, "--shared")
    assert (wiki.root / AGENTS[agent].hooks_file).read_text().count("harness hook") == 3

    assert (wiki.run("setup", agent, "--remove").returncode, files_of(wiki)) == (0, before)


def test_the_registered_command_finds_a_wiki_in_a_folder_of_the_project_and_keeps_it_private(
    wiki, tmp_path, monkeypatch
):
    with monkeypatch.context() as patch:
        patch.setenv("MEMEX_HARNESS_WIKI__PRIVATE", "true")
        wiki.run("setup", "codex", "--project", tmp_path)
    (group,) = json.loads((tmp_path / ".codex/hooks.json").read_text())["hooks"]["PostToolUse"]
    page = wiki.write("wiki/page.md", f"{BISQUE.replace('950', '725')} ^[kiln.md:6]")
    event = {"hook_event_name": "PostToolUse", "tool_name": "Write", "tool_input": {"file_path": str(page)}}
    event |= {"tool_response": {"type": "create"}}
    reply = subprocess.check_output(
        group["hooks"][0]["command"], shell=True, cwd=tmp_path, input=json.dumps(event), text=True
    )
    assert "1 fault" in reply and "950" not in reply


@pytest.mark.parametrize("text", ['{"a": 1} // why', '{"a": 1, "a": 2}', "[]", '{"mcpServers": 3}'])
def test_settings_that_cannot_be_merged_with_stop_it_before_any_change(wiki, text):
    wiki.write(".mcp.json", text)
    before = files_of(wiki)
    done = wiki.run("setup", "claude")
    assert (done.returncode, files_of(wiki)) == (2, before)
    assert ".mcp.json" in done.stderr and "nothing was changed" in done.stderr


def test_an_edited_skill_is_kept_and_a_link_out_of_the_project_is_refused(wiki, tmp_path):
    skill = wiki.write(".claude/skills/wiki-repair/SKILL.md", "Mine.")
    assert "--force" in wiki.run("setup", "claude").stderr
    wiki.run("setup", "claude", "--remove")
    assert skill.read_text() == "Mine."
    (tmp_path / "outside").mkdir()
    (wiki.root / ".gemini").symlink_to(tmp_path / "outside")
    assert (wiki.run("setup", "gemini").returncode, list((tmp_path / "outside").iterdir())) == (2, [])


def test_the_plug_in_registers_what_setup_does(wiki):
    plugin = json.loads((Path(__file__).parents[2] / ".claude-plugin/plugin.json").read_text())
    wiki.run("setup", "claude", "--shared")
    hooks = (wiki.root / ".claude/settings.local.json").read_text()
    assert plugin["hooks"] == json.loads(hooks.replace("harness hook", "harness hook --cautious"))["hooks"]
    assert plugin["mcpServers"] == json.loads((wiki.root / ".mcp.json").read_text())["mcpServers"]
    assert plugin["version"] == memex_harness.__version__
