PYTHON ?= python3
BIN := .venv/bin
# Between them, these use every dependency.
TESTS ?= tests/env tests/training/runs/test_locks.py tests/training/runs/test_run_folder.py \
	tests/training/benchmark/test_slurm.py tests/training/benchmark/test_command.py \
	tests/training/report/test_report.py tests/training/matches/test_server_model.py

.PHONY: demo docs test test-floors test-external lint

demo: .venv/package  ## Train the default pair
	$(BIN)/hrg train

docs: .venv/docs  ## Build the manual into site/; a broken link is an error
	$(BIN)/mkdocs build

test: .venv/tools
	$(BIN)/pytest -n 2

# The oldest versions go into a folder of their own, which comes first on the path.
# The oldest matplotlib calls names that pyparsing 3.3 warns of, and many tests allow no warning.
test-floors: .venv/tools  ## With each dependency but torch at its floor; TESTS=tests runs them all
	rm -rf .venv/floors
	$(BIN)/python -m pip install --quiet --target .venv/floors 'pyparsing<3.3' $$($(BIN)/python tests/floors.py)
	PYTHONPATH=$(CURDIR)/.venv/floors $(BIN)/python tests/floors.py --check
	PYTHONPATH=$(CURDIR)/.venv/floors $(BIN)/pytest -n 2 $(TESTS)

test-external: .venv/tools  ## Also downloads two small models, Ray and the RL libraries, into further environments
	$(BIN)/python -m pip install --quiet --editable '.[dev,ray,slurm]' 'transformers[serving]'
	$(BIN)/pytest -m external

lint: .venv/tools
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# On Linux, pip's PyTorch brings several GB of CUDA libraries. uv can ask for the CPU build.
.venv/package: pyproject.toml
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	@if [ "$$(uname)" = Linux ] && ! command -v nvidia-smi >/dev/null && ! test -x $(BIN)/torchrun; then \
		echo "There is no NVIDIA GPU: installing the CPU build of PyTorch."; \
		{ $(BIN)/python -m pip install 'uv>=0.8' \
		&& $(BIN)/uv pip install --python $(BIN)/python --torch-backend cpu torch; } >.venv/cpu-build.log 2>&1 \
		|| echo "The CPU build cannot be had (see .venv/cpu-build.log), so pip takes its usual one, of several GB."; \
	fi
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/tools: .venv/package
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@

.venv/docs: .venv/package
	$(BIN)/python -m pip install --quiet --editable '.[docs]'
	touch $@
