PYTHON ?= python3
BIN = .venv/bin
INSTALL = $(BIN)/python -m pip install --constraint constraints.txt --editable

.PHONY: app quick test lint

app: .venv/app-installed
	$(BIN)/clinic app

quick: .venv/dev-installed
	$(BIN)/python -m pytest --quick

test: .venv/dev-installed
	$(BIN)/python -m pytest

lint: .venv/dev-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/app-installed: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) .
	touch $@

.venv/dev-installed: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) ".[dev]"
	@# Only for TalkBank's validator, which needs none of batchalign's conflicting dependencies.
	$(BIN)/python -m pip install --constraint constraints.txt --no-deps batchalign
	touch $@ .venv/app-installed
