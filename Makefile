PYTHON ?= python3
BIN := .venv/bin
READY := .venv/ready
DOCMUX := DOCMUX_CACHE_DIR="$(CURDIR)/.venv/cache" "$(CURDIR)/$(BIN)/docmux"
UV := "$(CURDIR)/$(BIN)/uv" --quiet
DEMO := .venv/weather

.PHONY: demo test lint bench

# The README's exchanges, in a copy of the example project. The last one finds a break, and so exits with 1.
# The `.git` keeps docmux from looking further up, at its own project.
demo: $(READY)
	rm -rf $(DEMO) && cp -r examples/weather $(DEMO) && mkdir $(DEMO)/.git
	cd $(DEMO) && $(UV) venv -p "$(CURDIR)/$(BIN)/python" && $(UV) pip install -p .venv -r requirements.txt
	cd $(DEMO) && $(DOCMUX) search "httpx Limits how long are idle connections kept" --limit 1
	@echo
	cd $(DEMO) && $(DOCMUX) search "RuntimeError: Cannot send a request, as the client has been closed."
	@echo
	cd $(DEMO) && { $(DOCMUX) changes httpx --new 0.28.1; test $$? = 1; }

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
