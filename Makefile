PYTHON ?= python3
BIN := .venv/bin
LOWEST := .venv/lowest
INSTALL := $(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python --constraint constraints.txt

.PHONY: demo test test-integration test-cluster test-airflow test-lowest lint messages bench bench-quick lock

demo: .venv/.installed
	$(BIN)/thresher demo

test: .venv/.installed-test
	tests/install-programs chromium postgresql
	$(BIN)/thresher setup
	$(BIN)/pytest --numprocesses 2 --dist loadfile

lint: .venv/.installed-test
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

messages: .venv/.installed
	$(BIN)/python -m tools.messages

test-integration: .venv/.installed-test
	tests/install-programs chromium postgresql mariadb wordpress nginx libreoffice
	$(BIN)/thresher setup
	$(BIN)/pytest -m integration

test-cluster: .venv/.installed-test
	tests/install-programs iproute2 util-linux
	$(BIN)/pytest -m cluster

test-airflow: .venv/.installed-test
	$(BIN)/pytest -m airflow

# The tests, with each library at the lowest version that pyproject.toml allows. TESTS=tests/page runs only those.
test-lowest: .venv/.installed-test
	tests/install-programs chromium postgresql
	$(BIN)/thresher setup
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python $(LOWEST)
	$(BIN)/uv pip compile --quiet --resolution lowest-direct --extra mysql --extra render --extra postgresql pyproject.toml -o $(LOWEST)/pins.txt
	$(BIN)/uv pip install --quiet --python $(LOWEST)/bin/python --constraint $(LOWEST)/pins.txt --editable '.[test]' uv
	$(LOWEST)/bin/pytest $(TESTS)

# The daily runs start from the workspace that has crawled the plain web.
bench bench-quick: .venv/.installed-bench
	kept=$$(mktemp -d) && trap 'rm -rf "$$kept"' EXIT && \
	$(BIN)/python -m benchmarks.speed --keep "$$kept" $(SPEED) && $(BIN)/python -m benchmarks.daily "$$kept/plain" $(DAILY)
	$(BIN)/python -m benchmarks.shapes
	$(BIN)/python -m benchmarks.scale $(SCALE)

bench-quick: SPEED := --plain-pages 10000 --dressed-pages 3000
bench-quick: DAILY := --articles 20000 --seconds 60
bench-quick: SCALE := --urls 100000 --urls 1000000 --articles 10000 --articles 100000 --links 1000000

# Pin what pyproject.toml needs. Existing pins stay, unless UPGRADE=1 asks for the newest versions.
lock: $(BIN)/uv
	$(BIN)/uv pip compile --quiet $(if $(UPGRADE),--upgrade) --universal --all-extras --no-header --no-annotate pyproject.toml -o constraints.txt

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet uv

.venv/.installed: pyproject.toml constraints.txt | $(BIN)/uv
	$(INSTALL) --editable .
	touch $@

.venv/.installed-%: pyproject.toml constraints.txt | $(BIN)/uv
	$(INSTALL) --editable '.[$*]'
	touch $@
