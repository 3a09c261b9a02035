PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test test-external lint

demo: .venv/installed  ## Train the default pair
	$(BIN)/hrg train

test: .venv/installed
	$(BIN)/pytest -n 2

test-external: .venv/installed  ## Also downloads Ray and the RL libraries, into further environments
	$(BIN)/python -m pip install --quiet --editable '.[dev,ray,slurm]'
	$(BIN)/pytest -m external

lint: .venv/installed
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/installed: pyproject.toml
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@
