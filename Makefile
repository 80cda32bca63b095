# Every target makes .venv and installs what it needs there. Python 3.11 or later is enough.
PYTHON ?= python3
BIN := .venv/bin
export PATH := $(CURDIR)/$(BIN):$(PATH)
export OPENBLAS_NUM_THREADS := 1

.PHONY: lab test notebooks docs bench
.PRECIOUS: .venv/installed-%

lab: .venv/installed
	$(BIN)/likelihood-lab start $(ARGS)

test: .venv/installed-test
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/pytest -n 2 --dist loadfile -rs
	$(BIN)/pytest -n 2 --dist loadfile --nbval notebooks instructor/homework

notebooks: .venv/installed-test
	$(BIN)/python tools/refresh_notebooks.py

docs: .venv/installed-docs
	$(BIN)/sphinx-build -W --keep-going --fresh-env -c docs -d build/doctrees . build/html
	$(BIN)/python docs/run_examples.py

bench: .venv/installed-bench
	$(BIN)/python -m benchmarks $(ARGS)

.venv/installed: pyproject.toml | $(BIN)/pip
	$(BIN)/python -m pip install --editable .
	touch $@

.venv/installed-%: pyproject.toml | $(BIN)/pip
	$(BIN)/python -m pip install --editable ".[$*]"
	touch $@

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || \
	  { echo "Python 3.11 or later is needed. Name one, as in: make lab PYTHON=python3.12"; exit 1; }
	$(PYTHON) -m venv .venv
