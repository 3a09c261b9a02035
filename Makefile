PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test test-external lint

demo: .venv/package  ## Train the default pair
	$(BIN)/hrg train

test: .venv/tools
	$(BIN)/pytest -n 2

test-external: .venv/tools  ## Also downloads Ray and the RL libraries, into further environments
	$(BIN)/python -m pip install --quiet --editable '.[dev,ray,slurm]'
	$(BIN)/pytest -m external

lint: .venv/tools
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/package: pyproject.toml
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/tools: .venv/package
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@
