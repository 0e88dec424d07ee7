PYTHON ?= python3
VENV ?= .venv
BIN := $(abspath $(VENV))/bin
READY := $(VENV)/.installed

.PHONY: demo test sweeps lint env generated mutants benchmark

demo: $(READY)
	$(BIN)/course demo --assignment 02-knn

test: $(READY)
	$(BIN)/pytest -n 2 -m 'not sweep'

# The slow tests, of the real lessons and of whole terms. `make test` takes only one lesson end to end.
sweeps: $(READY)
	$(BIN)/pytest -n 2 -m sweep

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

env: $(READY)

# Everything that is committed but made from source/.
generated: $(READY)
	$(BIN)/course build
	$(BIN)/python -m triagestaff.commands.simulated
	$(BIN)/nbgrader autograde '*' --student 'sample-*' --force

mutants: $(READY)
	$(BIN)/python tests/support/mutants.py

benchmark: $(READY)
	$(BIN)/python benchmarks/grading.py
	$(BIN)/python benchmarks/review.py
	$(BIN)/python benchmarks/status.py
	$(BIN)/python benchmarks/watch.py

# pip does not compile an editable package, which then starts slowly wherever Python writes no bytecode.
$(READY): pyproject.toml constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[test]'
	$(BIN)/python -m compileall -q src
	touch $@
