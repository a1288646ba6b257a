PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin
INSTALL = $(BIN)/python -m pip install --quiet --only-binary :all: --editable

.PHONY: demo test quick lint bench

demo: $(VENV)/has-base
	$(BIN)/exactmdp compare examples/3.9-p.json examples/3.9-q.json

test: $(VENV)/has-test
	$(BIN)/python -m pytest -q -n auto --maxprocesses 4

quick: $(VENV)/has-test
	$(BIN)/python -m pytest -q -n auto --maxprocesses 4 -m "not slow"

lint: $(VENV)/has-test $(VENV)/has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict
	$(BIN)/lint-imports

bench: $(VENV)/has-bench
	$(BIN)/python -m benchmarks $(TOPICS)

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/has-base: pyproject.toml | $(BIN)/python
	$(INSTALL) .
	touch $@

$(VENV)/has-%: pyproject.toml | $(BIN)/python
	$(INSTALL) ".[$*]"
	touch $@
