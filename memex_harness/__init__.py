"""Checks the citations of LLM-written wikis."""

__version__ = "0.1.0"
