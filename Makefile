PYTHON ?= python3
BIN := .venv/bin
READY := .venv/ready
EXAMPLE := DOCMUX_CACHE_DIR="$(CURDIR)/.venv/cache" DOCMUX_CONFIG=config.example.yaml $(BIN)/docmux

.PHONY: demo test lint bench

demo: $(READY)
	$(EXAMPLE) search "retry backoff"
	@echo
	$(EXAMPLE) read "kettle://jobs#retries"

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
	$(BIN)/python -m benchmarks "$(CORPORA)" "$(QUERIES)" $(if $(PEERS),--peers "$(PEERS)") $(addprefix --only ,$(ONLY))

$(READY): pyproject.toml requirements-dev.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check -r requirements-dev.txt -e ".[all,semantic]"
	touch $@
