"""Imported once by the process that workers are forked from, so that no worker spends its time on imports."""

import gc
import importlib

from memex_harness.cache import code_digest
from memex_harness.limits import OBJECTS_BETWEEN_COLLECTIONS

gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
for module in ("daemon.jobs", "scanners.builtin", "scanners.timeline.claims", "tracing.tracer"):
    importlib.import_module(f"memex_harness.{module}")
importlib.import_module("filelock")
importlib.import_module("yaml")
# Of the program that is loaded, even if it is upgraded on disk later.
code_digest()
# The collector writes in every object that it visits, and each worker would then need its own copy of the page.
gc.freeze()
