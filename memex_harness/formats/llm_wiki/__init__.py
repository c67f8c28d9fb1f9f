"""LLM wikis: a folder of source files, and pages that cite those files and their lines."""
