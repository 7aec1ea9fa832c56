PYTHON ?= python3
HARBOR_PYTHON ?= python3.12
BIN := .venv/bin

.PHONY: demo test test-slow test-tools lint check-model check-helm check-c-pack benchmark

demo: .venv/.has-base
	$(BIN)/misstep demo

test: .venv/.has-test
	$(BIN)/pytest -n auto --maxprocesses 8 -m "not slow"

test-slow: .venv/.has-test
	$(BIN)/pytest -n 2 -m slow

# What the slow tests of Claude Code, Codex, Harbor, Inspect, the encoder and installing need. Without it they are skipped.
test-tools: build/agents/.ready build/conda/.ready build/harbor/.ready .venv/.has-inspect,codebert

lint: .venv/.has-lint
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

check-model: .venv/.has-real-model
	$(BIN)/python checks/real_model.py $(COURSE)

check-helm: .venv/.has-helm build/helm/.ready
	$(BIN)/python checks/helm_parity.py build/helm/bin/python

check-c-pack: .venv/.has-base
	$(BIN)/python checks/c_pack.py $(COURSE)

benchmark: .venv/.has-inspect build/helm/.ready
	$(BIN)/python benchmarks/commands.py
	$(BIN)/python benchmarks/subtraction.py
	$(BIN)/python benchmarks/chat.py
	$(BIN)/python benchmarks/report.py
	$(BIN)/python benchmarks/courses.py
	$(BIN)/python benchmarks/judge.py --helm-python build/helm/bin/python $(if $(COURSE),--course $(COURSE))

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Misstep needs Python 3.11 or later. Try: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

# .has-NAME marks that the extra of that name is installed.
.venv/.has-%: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.$(if $(filter base,$*),,[$*])'
	@touch $@

# HELM is installed for the benchmark and the parity check alone, without the many packages that they do not use.
build/helm/.ready:
	$(PYTHON) -m venv build/helm
	build/helm/bin/pip install --quiet 'cattrs~=22.2' colorlog dacite filelock mako numpy pyhocon pyyaml retrying sqlitedict tqdm zstandard \
		'Levenshtein~=0.27' libclang 'pandas~=2.0' requests
	build/helm/bin/pip install --quiet --no-deps crfm-helm==0.5.16
	@touch $@

build/agents/.ready: src/misstep/predictors/agents/harnesses.py
	npm install --prefix build/agents --ignore-scripts --no-audit --no-fund $$(sed -n 's/^ *package = "\(.*\)"/\1/p' $<)
	@touch $@

build/conda/.ready:
	micromamba create --yes --quiet --prefix $(CURDIR)/build/conda --channel conda-forge python=3.14
	@touch $@

build/harbor/.ready:
	$(HARBOR_PYTHON) -m venv build/harbor
	build/harbor/bin/pip install --quiet --no-compile harbor==0.26.0
	@touch $@
