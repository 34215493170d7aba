PYTHON ?= python3
WORKERS ?= 3
IN_PARALLEL = --numprocesses=$(WORKERS) --dist=loadfile --no-loadscope-reorder
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check
IN_CLUSTER := PYTHONPATH=tests:benchmarks $(BIN)/python -m support.cluster
EXAMPLES := $(dir $(wildcard capabilities/*/manifest.yaml))
# Both runs of `make test-stacks` have these folders, and each adds what its own parts bear on.
ON_EVERY_STACK := accounts auth calls configuration hosting ledger lifecycle oauth rest sidecar
# These are long, and test the sidecar more than the site.
ON_NO_STACK := calls/test_environments.py sidecar/test_contracts.py sidecar/test_remote_sidecar.py
on_stack = $(MAKE) test ARGS="--stack=$1 $(addprefix --ignore=tests/wordpress/,$(ON_NO_STACK)) \
	$(addprefix tests/wordpress/,$(ON_EVERY_STACK) $2) $(ARGS)"

.PHONY: help install demo stand-ins test test-fast test-stacks test-faults test-clients test-cluster lint format bench bench-cluster proto

help:
	@echo "make demo       start a WordPress site and watch an agent book (ARGS=--keep stays up)"
	@echo "make stand-ins  make images for docker compose, where no registry answers"
	@echo "make test-fast  run the tests that need no WordPress, sidecar or Docker"
	@echo "make test       run all but the slow tests (ARGS goes to pytest; --slow adds them)"
	@echo "make test-stacks  run the plugin's main tests on MySQL, Redis and other versions"
	@echo "make test-faults  make 5,000 writing calls while one part after another breaks"
	@echo "make test-clients  sign in with the real Claude Code and Codex (installs 700 MB)"
	@echo "make test-cluster  start a Kubernetes cluster, and run its tests (as root)"
	@echo "make lint       run the linters and type checkers"
	@echo "make bench      measure each kind of work against its baseline"
	@echo "make install    create .venv with the selu-bridge command"

install: .venv/.installed

demo: .venv/.installed
	@$(BIN)/selu-bridge demo $(ARGS)

stand-ins: .venv/.installed
	@PYTHONPATH=tools $(BIN)/python -m offline.stand_ins

test: .venv/.installed-dev
	$(BIN)/pytest $(IN_PARALLEL) $(ARGS)

test-fast: .venv/.installed-dev
	$(BIN)/pytest $(IN_PARALLEL) --fast --quiet $(ARGS)

test-stacks: .venv/.installed-dev
	$(call on_stack,mysql+newest-php,approvals assistant/test_cards.py admin/test_activity_screen.py admin/test_every_screen.py)
	$(call on_stack,redis+wordpress-6.9+prefixed-adapter,abilities/test_registration.py assistant/test_assistant_setup.py credentials mcp)

test-faults: .venv/.installed-dev
	$(BIN)/pytest tests/faults --slow -m slow --require-docker --long-faults --capture=no $(ARGS)

test-clients: .venv/.installed-dev
	$(PIP) --no-deps claude-agent-sdk==0.2.205 openai-codex-cli-bin==0.169.0
	$(BIN)/pytest tests/clients $(ARGS)

test-cluster: .venv/.installed-dev
	$(IN_CLUSTER) $(BIN)/pytest $(ARGS)

lint: .venv/.installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/lint-imports --no-logo
	$(BIN)/mypy
	for example in $(EXAMPLES); do $(BIN)/mypy $$example || exit 1; done
	scripts/mago lint
	scripts/mago analyze
	scripts/mago guard --perimeter

format: .venv/.installed-dev
	$(BIN)/ruff check --fix-only
	$(BIN)/ruff format

bench: .venv/.installed
	@$(BIN)/python benchmarks/speed.py $(ARGS)

bench-cluster: .venv/.installed-dev
	@$(IN_CLUSTER) $(BIN)/python tests/cluster/speed.py

proto: .venv/.installed-dev
	$(BIN)/python -m grpc_tools.protoc -Iselu_kit=proto --python_out=capabilities/kit \
		--pyi_out=capabilities/kit proto/capability.proto
	$(BIN)/python -m grpc_tools.protoc -Iselu_bridge/protocols/grpc=proto --python_out=sidecar \
		--pyi_out=sidecar proto/variants.proto

.venv/.installed: pyproject.toml
	@echo "Installing the Python packages into .venv"
	@test -x $(BIN)/pip || PYTHON=$(PYTHON) scripts/make-venv
	@$(PIP) --editable .
	@touch $@

.venv/.installed-dev: .venv/.installed
	@echo "Installing the test and lint tools into .venv"
	@$(PIP) --editable '.[dev]'
	@touch $@
