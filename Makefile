PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test test-slow lint check-model

demo: .venv/.has-base
	$(BIN)/misstep demo

test: .venv/.has-test
	$(BIN)/pytest -n auto --maxprocesses 8 -m "not slow"

test-slow: .venv/.has-test
	$(BIN)/pytest -n 2 -m slow

lint: .venv/.has-lint
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

check-model: .venv/.has-real-model
	$(BIN)/python checks/real_model.py

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Misstep needs Python 3.11 or later. Try: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

# .has-NAME marks that the extra of that name is installed.
.venv/.has-%: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.$(if $(filter base,$*),,[$*])'
	@touch $@
