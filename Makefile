PYTHON ?= python3
BIN := .venv/bin
# pip compiles no editable package, and where Python may not write bytecode every command would compile it anew.
COMPILE := $(BIN)/python -m compileall -q memex_harness

.PHONY: demo test test-models test-agents lint bench

demo: .venv/.installed
	$(BIN)/harness demo

# One more process than two cores, since the daemon's tests mostly wait.
test: .venv/.installed-test
	$(BIN)/pytest -n 3 --dist worksteal

# Downloads the local judge's two models once (1 GB).
test-models: .venv/.installed-test
	$(BIN)/pytest --models

# Installs Claude Code, Codex and Gemini CLI with npm in a temporary folder (1 GB), and runs them against a stand-in.
test-agents: .venv/.installed-test
	$(BIN)/pytest --agents

lint: .venv/.installed-dev .venv/.installed-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.installed
	$(BIN)/python -m benchmarks.speed

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable .
	$(COMPILE)
	touch $@

.venv/.installed-%: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable '.[$*]'
	$(COMPILE)
	touch $@
