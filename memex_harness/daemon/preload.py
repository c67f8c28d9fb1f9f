"""Imported once by the process that jobs are forked from, so that no job spends its time on imports."""

import importlib

from memex_harness.cache import code_digest
from memex_harness.settings import Settings

for module in ("daemon.jobs", "formats.memex.syntax", "scanners.builtin", "scanners.timeline.claims"):
    importlib.import_module(f"memex_harness.{module}")
importlib.import_module("yaml")
# Of the program that is loaded, even if it is upgraded on disk later.
code_digest()
# Builds the settings' models.
Settings().model_dump_json()
