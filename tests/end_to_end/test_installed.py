"""The wheel must hold all that the program reads: units, the skill, the demo wikis and the report's assets."""

import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

from hatchling.builders.wheel import WheelBuilder

REPOSITORY = Path(__file__).parents[2]


def test_the_wheel_works_outside_the_checkout(tmp_path):
    (wheel,) = WheelBuilder(str(REPOSITORY)).build(directory=str(tmp_path), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(site := tmp_path / "site")

    def run(*arguments):
        environment = os.environ | {"PYTHONPATH": str(site)}
        done = subprocess.run(
            [sys.executable, *arguments], cwd=tmp_path, env=environment, capture_output=True, text=True, check=False
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    def harness(*arguments):
        return run("-m", "memex_harness", *arguments, "--wiki", "kept/en")

    assert run("-c", "import memex_harness; print(memex_harness.__file__)").startswith(str(site))
    run("-m", "memex_harness", "demo", "--keep", "kept", "--no-repair")
    assert "pages_scanned" in json.loads(harness("tick", "--format", "json"))
    assert "ExecStart=" in harness("service", "--user")
    assert "name: hallucin-sweep" in harness("skill", "show")
    assert "FABRICATED_QUOTE" in harness("report", "-o", "-")
    assert "wiki-repair/SKILL.md" in harness("setup", "claude", "--dry-run")
