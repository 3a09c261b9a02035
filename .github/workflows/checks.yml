name: Checks

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  checks:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: python -m pip install --editable ".[dev]"
      # The commands of `make lint` and `make test`: Windows has no make.
      - run: ruff check
      - run: ruff format --check
      - run: mypy --platform linux
      - run: lint-imports
      - run: pytest -n 2
      - if: runner.os == 'Linux'
        run: make docs test-floors
