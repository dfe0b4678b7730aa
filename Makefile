PYTHON ?= python3
BIN := .venv/bin
READY := .venv/ready
DOCMUX := DOCMUX_CACHE_DIR="$(CURDIR)/.venv/cache" $(BIN)/docmux

.PHONY: demo test lint bench

# With no config, it serves this project's own dependencies.
demo: $(READY)
	$(DOCMUX) search "click.Group.command" --source click --limit 1
	@echo
	$(DOCMUX) search "stop watching for changes" --source watchfiles --limit 2

test: $(READY)
	$(BIN)/pytest -n auto

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# docs/benchmarks.md says what CORPORA, QUERIES and PEERS hold.
bench: $(READY)
	$(if $(and $(CORPORA),$(QUERIES)),,$(error usage: make bench CORPORA=DIR QUERIES=DIR [PEERS=DIR] [ONLY="ranking speed load"]))
	$(BIN)/python -m benchmarks "$(CORPORA)" "$(QUERIES)" $(if $(PEERS),--peers "$(PEERS)") $(addprefix --only ,$(ONLY)) \
		$(addprefix --project ,$(PROJECTS)) $(addprefix --questions ,$(QUESTIONS)) \
		$(if $(CLONES),--clones "$(CLONES)") $(if $(BEFORE),--before "$(BEFORE)")

$(READY): pyproject.toml requirements-dev.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check -r requirements-dev.txt -e ".[all,semantic]"
	touch $@
