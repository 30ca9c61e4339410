PYTHON ?= python3
ARGS ?=

.PHONY: run test lint

run: .venv/installed
	.venv/bin/sparring demo $(ARGS)

test: .venv-dev/installed
	.venv-dev/bin/pytest --numprocesses auto --maxprocesses 4 --dist loadfile $(ARGS)

lint: .venv-dev/installed
	.venv-dev/bin/ruff check .
	.venv-dev/bin/ruff format --check .
	.venv-dev/bin/mypy

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	.venv/bin/pip install --quiet --editable .
	touch $@

.venv-dev/installed: pyproject.toml
	$(PYTHON) -m venv .venv-dev
	.venv-dev/bin/pip install --quiet --editable '.[dev]'
	touch $@
