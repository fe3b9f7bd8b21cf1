PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
# pip would compile every module on one core, the libraries' own tests included.
INSTALL := $(BIN)/pip install -q --no-compile -e
COMPILE := $(BIN)/python -m compileall -qq -j 0 -x '/tests/' $(VENV)/lib src || true

.PHONY: demo test test-long lint docs test-engines test-browser test-package test-lowest bench

demo: $(VENV)/.has-pacwise
	$(BIN)/pacwise certify examples/predictions.csv

test: $(VENV)/.has-test
	$(BIN)/pytest -q -n auto --maxprocesses 4 --dist worksteal

# The sweeps and simulations that take about a second or more, with all their cases, and the examples in the manual.
test-long: $(VENV)/.has-test
	$(BIN)/pytest -q -n auto --maxprocesses 4 --dist worksteal -m long

lint: $(VENV)/.has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The manual as a site in build/site. A broken link or anchor fails it.
docs: $(VENV)/.has-docs
	$(BIN)/sphinx-build -q --fail-on-warning --jobs auto docs build/site

# DuckDB, Spark and Dask, all local. Spark needs Java 17 or later.
test-engines: $(VENV)/.has-test $(VENV)/.has-engines
	$(BIN)/pytest -q -m engines

# Needs `chromium` on the PATH, or CHROMIUM set to a browser's path.
test-browser: $(VENV)/.has-test $(VENV)/.has-browser
	$(BIN)/pytest -q -m browser

# Builds the wheel and the sdist, and runs every command from clean, read-only installs.
test-package: $(VENV)/.has-test $(VENV)/.has-package
	$(BIN)/pytest -q -m package

# The quick and the long tests again, with every dependency at the lowest version that pyproject.toml allows.
test-lowest:
	$(PYTHON) -m venv --clear .venv-lowest
	$(PYTHON) .ci/lowest_versions.py > .venv-lowest/constraints.txt
	.venv-lowest/bin/pip install -q -c .venv-lowest/constraints.txt -e ".[test]"
	.venv-lowest/bin/pytest -q -n auto --maxprocesses 4 --dist worksteal -m 'not engines and not browser and not package'

bench: $(VENV)/.has-bench
	$(BIN)/python benchmarks/run.py $(TOPICS)

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.has-pacwise: pyproject.toml | $(BIN)/python
	$(INSTALL) .
	$(COMPILE)
	touch $@

$(VENV)/.has-%: pyproject.toml | $(BIN)/python
	$(INSTALL) ".[$*]"
	$(COMPILE)
	touch $@
