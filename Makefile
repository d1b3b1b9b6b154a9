PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test test-pure lint golden bench fuzz soak

run: .venv/installed
	$(BIN)/turnhall serve $(ARGS)

# The tests start hundreds of servers, and wait for them about as much as they compute.
test: .venv/installed-test node_modules/installed
	$(BIN)/python -m compileall -q src
	$(BIN)/pytest -n 5 --dist loadfile --no-loadscope-reorder $(ARGS)

# These layers do no I/O, so their tests need no browser or database.
test-pure: .venv/installed-test
	$(BIN)/pytest -n 2 tests/engine tests/games tests/room tests/contest $(ARGS)

lint: .venv/installed-test .venv/installed-lint node_modules/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npm run --silent lint

golden: .venv/installed-test
	$(BIN)/pytest -k golden --update-golden

bench: .venv/installed-test
	$(BIN)/python -m benchmarks $(ARGS)

fuzz: .venv/installed-test .venv/installed-fuzz
	$(BIN)/python -m fuzz $(ARGS)

soak: .venv/installed-test
	$(BIN)/python -m soak.kills
	$(BIN)/python -m soak.contest
	$(BIN)/python -m soak.assignment
	$(BIN)/python -m soak.lifecycles
	$(BIN)/python -m soak.history
	$(BIN)/python -m soak.cluster

# Without npm, the tests that need its packages say that they are skipped.
node_modules/installed: package.json
	-npm install --silent && touch $@

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/installed-%: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[$*]'
	touch $@
