# Every target makes .venv and installs what it needs there. Python 3.11 or later is enough.
PYTHON ?= python3
BIN := .venv/bin
NODE_BIN := .venv/node/node_modules/.bin
export PATH := $(CURDIR)/$(BIN):$(PATH)
export OPENBLAS_NUM_THREADS := 1

.PHONY: lab lint check test script notebooks programs docs bench
.PRECIOUS: .venv/installed-%

lab: .venv/installed
	$(BIN)/likelihood-lab start $(ARGS)

QUICK := tests/test_layout.py tests/numerics tests/symbolic/test_rewrite.py \
  $(patsubst %,tests/inference/test_%.py,reference_fits reference_models regression)

lint: .venv/installed-test
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

check: lint
	$(BIN)/pytest -q -n 2 $(QUICK) tests/conformance/test_conformance.py::test_estimate_and_errors

test: lint script
	$(BIN)/pytest -n 2 --dist loadfile -rs
	$(BIN)/pytest -n 2 --dist loadfile --nbval notebooks instructor/homework

# Lint and type-check the JavaScript. This needs npm.
script: .venv/installed-script
	$(NODE_BIN)/biome check --error-on-warnings
	$(NODE_BIN)/tsc --project jsconfig.json

notebooks: .venv/installed-test
	$(BIN)/python tools/refresh_notebooks.py

# Derive the built-in families again, after a change to their formulas or to symbolic/.
programs: .venv/installed
	$(BIN)/python tools/derive_programs.py

docs: .venv/installed-docs
	$(BIN)/sphinx-build -W --keep-going --fresh-env -c docs -d build/doctrees . build/html
	$(BIN)/python docs/run_examples.py

bench: .venv/installed-bench
	$(BIN)/python -m benchmarks $(ARGS)

.venv/installed: pyproject.toml | $(BIN)/pip
	$(BIN)/python -m pip install --editable .
	touch $@

.venv/installed-script: Makefile | $(BIN)/pip
	npm install --prefix .venv/node --no-package-lock --no-audit --no-fund @biomejs/biome@2.6.9 typescript@7.0.2
	touch $@

.venv/installed-%: pyproject.toml | $(BIN)/pip
	$(BIN)/python -m pip install --editable ".[$*]"
	touch $@

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || \
	  { echo "Python 3.11 or later is needed. Name one, as in: make lab PYTHON=python3.12"; exit 1; }
	$(PYTHON) -m venv .venv
