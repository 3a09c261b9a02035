PYTHON ?= python3
BIN := .venv/bin
# Between them, these use every dependency.
TESTS ?= tests/env tests/evaluation tests/benchmark/test_slurm.py tests/training/test_locks.py \
	tests/training/test_run_folder.py tests/benchmark/test_command.py tests/report/test_report.py

.PHONY: demo test test-floors test-external lint

demo: .venv/package  ## Train the default pair
	$(BIN)/hrg train

test: .venv/tools
	$(BIN)/pytest -n 2

# The oldest versions go into a folder of their own, which comes first on the path.
test-floors: .venv/tools  ## With each dependency but torch at its floor; TESTS=tests runs them all
	rm -rf .venv/floors
	$(BIN)/python -m pip install --quiet --target .venv/floors $$($(BIN)/python tests/floors.py)
	PYTHONPATH=$(CURDIR)/.venv/floors $(BIN)/python tests/floors.py --check
	PYTHONPATH=$(CURDIR)/.venv/floors $(BIN)/pytest -n 2 $(TESTS)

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
