PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint golden bench

run: .venv/installed
	$(BIN)/turnhall serve $(ARGS)

test: .venv/installed-test
	$(BIN)/pytest -n auto $(ARGS)

lint: .venv/installed-test .venv/installed-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

golden: .venv/installed-test
	$(BIN)/pytest -k golden --update-golden bench

bench: .venv/installed-test
	$(BIN)/python -m benchmarks.contest

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/installed-%: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[$*]'
	touch $@
