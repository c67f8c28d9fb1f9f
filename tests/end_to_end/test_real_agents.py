"""The real agents, each installed in a temporary folder and run with a new home against a scripted model."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.agent_apis import scripted_model
from tests.llm_wikis import BISQUE, FRYING, GLAZE, LlmWiki

pytestmark = pytest.mark.agents

PACKAGES = {
    "claude": "@anthropic-ai/claude-code@2.1.358",
    "codex": "@openai/codex@0.177.4",
    "gemini": "@google/gemini-cli@0.72.0",
}
REPOSITORY = Path(__file__).parents[2]
WRONG = f"{BISQUE.replace('950', '725')} ^[kiln.md:6]\n"
BY_SHELL = f"echo {shlex.quote(FRYING.replace('220', '135') + ' ^[制茶.md:8]')} > wiki/tea.md"


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("agents")

    def install(agent):
        """npm runs none of the packages' scripts, so Claude Code is started by the launcher that it has for that."""
        if not (folder / agent).exists():
            options = ["--prefix", folder / agent, "--ignore-scripts", "--no-audit", "--no-fund"]
            subprocess.run(["npm", "install", *options, PACKAGES[agent]], check=True, capture_output=True)
        script = "@anthropic-ai/claude-code/cli-wrapper.cjs" if agent == "claude" else f".bin/{agent}"
        return [shutil.which("node"), folder / agent / "node_modules" / script]

    yield install
    shutil.rmtree(folder)


@pytest.fixture
def wiki(tmp_path):
    wiki = LlmWiki.compiled(tmp_path / "studio")
    wiki.write("wiki/backlog.md", WRONG.replace("725", "615"))
    (tmp_path / "home/bin").mkdir(parents=True)
    return wiki


def run(command, wiki, address, **variables):
    home = wiki.root.parent / "home"
    environment = {"HOME": str(home), "PATH": f"{home}/bin:{os.defpath}", "LANG": "C.UTF-8", "NO_PROXY": "127.0.0.1"}
    environment |= dict.fromkeys(("HTTP_PROXY", "HTTPS_PROXY"), address) | variables
    done = subprocess.run(
        command,
        cwd=wiki.root,
        env=environment,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=240,
        check=False,
    )
    assert done.returncode == 0, done.stdout + done.stderr


def assert_it_was_told(requests):
    """The script writes a wrong number, calls our server, writes another by shell, and stops twice."""
    first, after_edit, after_call, after_shell, after_stop = requests
    assert "wiki-repair" in first and "hallucin-sweep" in first
    assert "This edit brought in 1 fault" in after_edit and "so that trapped water can escape" in after_edit
    assert "because melted glaze welds" in after_call
    assert "220度" not in after_shell
    assert "still have 2 new faults" in after_stop and "220度" in after_stop
    assert "to 615" not in after_stop


def run_claude(program, wiki, address, *arguments):
    config = wiki.root.parent / "home/claude"
    variables = {"ANTHROPIC_BASE_URL": address, "ANTHROPIC_API_KEY": "dummy", "CLAUDE_CONFIG_DIR": str(config)}
    run([*program, *arguments], wiki, address, CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC="1", **variables)


@pytest.mark.parametrize("as_plugin", [False, True], ids=["setup", "plugin"])
def test_claude_code(installed, wiki, as_plugin):
    claude = installed("claude")
    tool = f"mcp__{'plugin_memex-harness_' * as_plugin}memex-harness__find_source"
    script = [
        {"name": "Write", "arguments": {"file_path": str(wiki.root / "wiki/firing.md"), "content": WRONG}},
        {"name": tool, "arguments": {"text": GLAZE}},
        {"name": "Bash", "arguments": {"command": BY_SHELL}},
    ]
    with scripted_model(script) as (address, requests):
        if as_plugin:
            (program := wiki.root.parent / "home/bin/memex-harness").write_text(
                f'#!/bin/sh\nexec "{sys.executable}" -m memex_harness "$@"\n'
            )
            program.chmod(0o755)
            for name in (".claude-plugin", "skills"):
                shutil.copytree(REPOSITORY / name, (clone := wiki.root.parent / "clone") / name)
            run_claude(claude, wiki, address, "plugin", "validate", "--strict", clone)
            run_claude(claude, wiki, address, "plugin", "marketplace", "add", clone)
            run_claude(claude, wiki, address, "plugin", "install", "memex-harness@memex-harness")
        else:
            assert wiki.run("setup", "claude").returncode == 0
        run_claude(claude, wiki, address, "-p", "Write the page.", "--allowedTools", f"Write,Bash,{tool}")
    assert_it_was_told(requests)


def test_codex(installed, wiki):
    patch = f"*** Begin Patch\n*** Add File: wiki/firing.md\n+{WRONG}*** End Patch\n"
    script = [
        {"name": "apply_patch", "input": patch},
        {"name": "find_source", "namespace": "mcp__memex_harness", "arguments": {"text": GLAZE}},
        {"name": "exec_command", "arguments": {"cmd": BY_SHELL}},
    ]
    assert wiki.run("setup", "codex").returncode == 0
    with scripted_model(script) as (address, requests):
        (home := wiki.root.parent / "home/codex").mkdir()
        (home / "config.toml").write_text(
            'model = "gpt-5.5"\nmodel_provider = "stand-in"\nanalytics.enabled = false\nfeatures.plugins = false\n'
            # A scripted model is quicker than any real one, and would call the server before a busy machine has it up.
            "mcp_optional_startup_grace_ms = 60000\n"
            f'[model_providers.stand-in]\nname = "Stand-in"\nbase_url = "{address}/v1"\nenv_key = "DUMMY_KEY"\n'
            f'[projects."{wiki.root}"]\ntrust_level = "trusted"\n'
        )
        options = ["--skip-git-repo-check", "--dangerously-bypass-hook-trust", "--sandbox", "danger-full-access"]
        run(
            [*installed("codex"), "exec", *options, "Write the page."],
            wiki,
            address,
            CODEX_HOME=str(home),
            DUMMY_KEY="dummy",
        )
    assert_it_was_told(requests)


def test_gemini_cli(installed, wiki):
    script = [
        {"name": "write_file", "arguments": {"file_path": str(wiki.root / "wiki/firing.md"), "content": WRONG}},
        {"name": "mcp_memex-harness_find_source", "arguments": {"text": GLAZE}},
        {"name": "run_shell_command", "arguments": {"command": BY_SHELL}},
    ]
    assert wiki.run("setup", "gemini").returncode == 0
    (home := wiki.root.parent / "home/.gemini").mkdir()
    settings = {
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        "privacy": {"usageStatisticsEnabled": False},
        "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
    }
    (home / "settings.json").write_text(json.dumps(settings))
    with scripted_model(script) as (address, requests):
        variables = {"GOOGLE_GEMINI_BASE_URL": address, "GEMINI_API_KEY": "dummy", "GEMINI_CLI_HOME": str(home.parent)}
        command = [*installed("gemini"), "--yolo", "--model", "gemini-2.5-flash", "-p", "Write the page."]
        run(command, wiki, address, GEMINI_CLI_TRUST_WORKSPACE="true", **variables)
    assert_it_was_told(requests)
