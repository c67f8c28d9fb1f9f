"""Checks the citations of LLM-written wikis. The names in `__all__` are public; docs/python.md describes them."""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from memex_harness.audit.results import PageResult
    from memex_harness.errors import HarnessError
    from memex_harness.findings import Edit, Finding
    from memex_harness.formats.page import Page
    from memex_harness.scanners.base import Evidence, PageScanner
    from memex_harness.wiki import Wiki, open_wiki

__version__ = "0.3.0"
__all__ = ["Edit", "Evidence", "Finding", "HarnessError", "Page", "PageResult", "PageScanner", "Wiki", "open_wiki"]

_HOMES = {
    "Edit": "findings",
    "Evidence": "scanners.base",
    "Finding": "findings",
    "HarnessError": "errors",
    "Page": "formats.page",
    "PageResult": "audit.results",
    "PageScanner": "scanners.base",
    "Wiki": "wiki",
    "open_wiki": "wiki",
}

if not TYPE_CHECKING:

    def __getattr__(name):
        # Every command imports this package, so a name is loaded only when it is used.
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
