"""The server in a process of its own, through the SDK's client."""

import asyncio
import os
import subprocess
import sys

from mcp import Client, StdioServerParameters

from tests.llm_wikis import BISQUE, FRYING, GLAZE, KILN, LlmWiki

RIGHT = f"{BISQUE} ^[kiln.md:6]"
WRONG = RIGHT.replace("950", "725")


class Session:
    def __init__(self, client):
        self.client = client

    async def call(self, tool, **arguments):
        result = await self.client.call_tool(tool, arguments)
        assert not result.is_error, result.content
        return result.structured_content

    async def refusal(self, tool, **arguments):
        result = await self.client.call_tool(tool, arguments)
        assert result.is_error, result.content
        return result.content[0].text


def serve(wiki, steps, *options):
    async def run():
        arguments = ["-m", "memex_harness", "mcp", "--wiki", str(wiki.root), *options]
        async with Client(
            StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))
        ) as client:
            await steps(Session(client))

    asyncio.run(run())


def test_a_writer_checks_searches_and_repairs_and_the_server_sees_each_edit(tmp_path):
    wiki = LlmWiki.compiled(tmp_path / "studio")
    wiki.write("wiki/firing.md", RIGHT)
    (secret := tmp_path / "secret.md").write_text(WRONG)
    (wiki.root / "wiki/link.md").symlink_to(secret)

    async def steps(session):
        tools = (await session.client.list_tools()).tools
        assert all(tool.description and tool.output_schema and not tool.annotations.open_world_hint for tool in tools)

        checked = await session.call("check_page", path="wiki/firing.md")
        assert (checked["issues"], checked["sentences"]["traced"]) == ([], 1)
        (issue,) = (await session.call("check_page", path="wiki/new.md", text=WRONG))["issues"]
        assert issue["sources"][0]["place"] == "sources/kiln.md:6-6" and "950" in issue["sources"][0]["text"]
        assert not (wiki.root / "wiki/new.md").exists()
        for outside in (str(secret), "../secret.md", "wiki/../../secret.md", "wiki/link.md", "sources/kiln.md"):
            assert "725" not in await session.refusal("check_page", path=outside)

        for sentence, file, words in ((GLAZE, "kiln.md", "welds them"), (FRYING, "制茶.md", "220度")):
            best = (await session.call("find_source", text=sentence))["sources"][0]
            assert best["place"].startswith(f"sources/{file}:") and words in best["text"]

        assert (await session.call("next_repair"))["path"] is None
        wiki.write("sources/kiln.md", KILN.replace("950", "725"))
        repair = await session.call("next_repair")
        assert (repair["path"], repair["issues_left"]) == ("wiki/firing.md", 1)
        assert "725" in repair["issues"][0]["sources"][0]["text"]
        assert (await session.call("next_repair", skip=["wiki/firing.md"]))["path"] is None
        wiki.write("wiki/firing.md", WRONG)
        assert (await session.call("check_page", path=str(wiki.root / "wiki/firing.md")))["issues"] == []

    serve(wiki, steps)


def test_a_disputed_issue_goes_to_the_judge_whose_rewrite_is_offered_and_not_made(tmp_path):
    wiki = LlmWiki.compiled(tmp_path)
    page = wiki.write("wiki/firing.md", WRONG)

    async def steps(session):
        (issue,) = (await session.call("next_repair"))["issues"]
        assert "no open issue" in await session.refusal("dispute", id="ffffff", reason="It is there.")
        assert (await session.call("dispute", id=issue["id"], reason="Line 6 says so."))["goes_to"] == "a judge"
        paused = await session.call("next_repair")
        assert (paused["path"], paused["disputed"]) == (None, 1)

        claims = await session.call("get_claims")
        (item,) = claims["items"]
        assert "950" in claims["passages"][item["places"][0]]
        answer = {
            "id": item["id"],
            "answer": "confirmed",
            "evidence": "climbs slowly to 950 degrees",
            "rewrite": BISQUE,
        }
        invented = await session.call("answer_claims", answers=[answer | {"answer": "cleared", "evidence": "to 725"}])
        assert list(invented["refused"]) == [item["id"]]
        assert (await session.call("answer_claims", answers=[answer]))["counts"]["confirmed"] == 1
        assert (await session.call("next_repair"))["path"] == "wiki/firing.md"

    serve(wiki, steps)
    assert page.read_text() == WRONG
    assert (wiki.run("fix", "--judged", "--write").returncode, page.read_text()) == (0, RIGHT)


def test_a_private_wikis_text_is_not_given_out(tmp_path):
    wiki = LlmWiki.compiled(tmp_path)
    wiki.write("wiki/firing.md", WRONG)

    async def steps(session):
        checked = await session.call("check_page", path="wiki/firing.md")
        assert checked["issues"][0]["line"] == 1 and "950" not in str(
            checked | {"issues": [{**checked["issues"][0], "id": ""}]}
        )
        assert "private" in await session.refusal("find_source", text=GLAZE)
        assert "private" in await session.refusal("next_repair")
        assert "private" in await session.refusal("get_claims")

    serve(wiki, steps, "--set", "wiki.private=true")


def test_no_other_command_loads_the_sdk():
    program = (
        "import importlib, pkgutil, sys; from memex_harness.cli import commands\n"
        "for each in pkgutil.iter_modules(commands.__path__):\n"
        "    importlib.import_module(f'{commands.__name__}.{each.name}')\n"
        "import memex_harness.agents.hook; print('mcp' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "False\n"
