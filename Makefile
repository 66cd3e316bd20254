PYTHON ?= python3.15
PORT ?= 8000
BIN := .venv/bin
INSTALLED := .venv/.installed
NPM := $(shell command -v npm)
NPM_INSTALLED := node_modules/.installed
# `npm ci` empties node_modules, so the wheels cannot outlive the Pyodide that they are for.
WHEEL_DOWNLOADED := node_modules/.lab/.downloaded
CHAPTERS ?= $(basename $(notdir $(wildcard notebooks/*.py)))
SCRIPTS := $(CHAPTERS:%=notebooks/%.py)

.PHONY: book serve lint check test refresh results calibration data lab bench

# If npm is missing or a download fails, the build omits the lab and the league page.
# REQUIRE_LAB=1 makes that an error.
book: $(INSTALLED)
ifdef NPM
	-@$(MAKE) --silent $(WHEEL_DOWNLOADED)
endif
	$(BIN)/jupyter-book build . --all --warningiserror --keep-going --nitpick

# A book opened from disk cannot download a notebook or start Python.
serve: $(INSTALLED)
	test -f _build/html/index.html || $(MAKE) book
	$(BIN)/python -m http.server --bind 127.0.0.1 --directory _build/html $(PORT)

lint: $(INSTALLED) $(if $(NPM),$(NPM_INSTALLED))
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
ifdef NPM
	node_modules/.bin/biome check --error-on-warnings
	node_modules/.bin/tsc
else
	@echo "Biome and tsc were skipped: npm was not found. Install Node.js 26 or later."
endif

check: lint
	$(BIN)/pytest --numprocesses auto --dist worksteal -m "not slow"

test: lint
	$(BIN)/pytest --numprocesses auto --dist worksteal

refresh: $(INSTALLED)
	$(BIN)/ruff format $(SCRIPTS)
	$(BIN)/python book/tools/refresh.py $(SCRIPTS)

results: $(INSTALLED)
	$(BIN)/python book/tools/results.py data --college $(COLLEGE)

calibration: $(INSTALLED)
	$(BIN)/python book/tools/calibration.py data

data: $(INSTALLED)
	$(BIN)/python book/tools/game_logs.py data $(DATA_OPTIONS)

lab: $(INSTALLED)
	$(BIN)/jupyter-lab --ServerApp.root_dir=. --FileContentsManager.preferred_dir=notebooks $(LAB_OPTIONS)

bench: $(INSTALLED)
	$(BIN)/python tests/benchmarks/run.py $(PARTS)

# pip compiles the byte-code as it installs, so the first run is not slow.
$(INSTALLED): requirements.txt
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --no-deps -r requirements.txt
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --no-deps --no-build-isolation -e .
	touch $@

$(NPM_INSTALLED): package-lock.json
	npm ci --ignore-scripts --no-audit --no-fund
	touch $@

$(WHEEL_DOWNLOADED): book/lab/requirements.txt $(NPM_INSTALLED) | $(INSTALLED)
	rm -rf $(@D)
	$(BIN)/python -m pip download --quiet --disable-pip-version-check --only-binary=:all: \
		--platform=pyemscripten_2026_0_wasm32 --python-version=3.14 --dest=$(@D) -r $<
	touch $@
