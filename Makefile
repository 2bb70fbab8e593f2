PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint benchmarks lock

demo: .venv/installed
	$(BIN)/fairline demo

test: .venv/installed-dev
	$(BIN)/pytest

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# make benchmarks DATA=folder/of/tennis/files
benchmarks: .venv/installed-dev
	$(BIN)/python benchmarks/run.py "$(DATA)"

# Pins what is installed. To upgrade, empty requirements.lock and delete .venv first.
lock: .venv/installed-dev
	$(BIN)/pip freeze --exclude-editable | sed 's/+cpu$$//' | grep -Ev '^(nvidia-|cuda-|triton)' > requirements.lock

.venv/installed: pyproject.toml requirements.lock | $(BIN)/pip
	$(BIN)/pip install --quiet --constraint requirements.lock --editable .
	touch $@

.venv/installed-dev: pyproject.toml requirements.lock | $(BIN)/pip
	$(BIN)/pip install --quiet --constraint requirements.lock --editable ".[dev]"
	touch $@ .venv/installed

$(BIN)/pip:
	$(PYTHON) -m venv .venv
