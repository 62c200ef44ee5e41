PYTHON ?= python3
BIN := .venv/bin
# Checks load Django's settings, which must not open anyone's real data folder.
SCRATCH := REVIEWAPP_HOME=.venv/scratch

.PHONY: install demo test lint benchmark

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit("reviewapp needs Python 3.11 or later: try make PYTHON=python3.11" if sys.version_info < (3, 11) else 0)'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable .
	@touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	@touch $@

demo: install
	$(BIN)/reviewapp demo $(if $(PORT),--port $(PORT))

test: .venv/installed-dev
	$(BIN)/pytest --numprocesses 2 --dist loadscope $(ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(SCRATCH) $(BIN)/mypy
	$(BIN)/lint-imports
	$(SCRATCH) $(BIN)/python manage.py makemigrations --check --dry-run

benchmark: .venv/installed-dev
	$(BIN)/python -m benchmarks $(ARGS)
