PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint benchmarks schema lock

demo: .venv/installed
	$(BIN)/fairline demo

test: .venv/installed-dev
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 MKL_NUM_THREADS=1 $(BIN)/pytest -n 2 --dist loadfile

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Rewrites docs/benchmarks.md: make benchmarks DATA=folder [ONLY="replay soak"]
benchmarks: .venv/installed-dev .peers/flumine/installed .peers/penaltyblog/installed
	$(BIN)/python benchmarks/page.py "$(DATA)" --peers .peers $(ONLY)

.peers/flumine/installed: PEER := flumine[speed]
.peers/penaltyblog/installed: PEER := penaltyblog
.peers/%/installed:
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/pip install --quiet "$(PEER)"
	touch $@

schema: .venv/installed
	$(BIN)/python -c 'from bot.feeds.mqtt.messages import schema; print(schema(), end="")' > docs/mqtt/schema.json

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
