PYTHON ?= python3
BIN := .venv/bin
# A process for each core. Each loads the models and has a Postgres of its own.
PYTEST := $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadgroup --no-loadscope-reorder

.PHONY: run test slow lint e2e bench

run: .venv/.installed
	@exec $(BIN)/python manage.py serve $(ARGS)

test: .venv/.installed-dev .cache/provider/.installed
	$(PYTEST) $(ARGS)

slow: .venv/.installed-dev
	$(PYTEST) -m slow $(ARGS)

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

e2e: .venv/.installed-dev .cache/openwebui/.installed .cache/provider/.installed
	$(PYTEST) -m e2e $(ARGS)

bench: .venv/.installed-dev .cache/mem0/.installed
	$(BIN)/python -m tests.benchmarks $(if $(LOCOMO),--locomo "$(LOCOMO)") $(ARGS)

.venv/.installed: requirements.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -r requirements.txt
	touch $@

.venv/.installed-dev: .venv/.installed pyproject.toml
	$(BIN)/pip install --quiet 'pip>=25.1'
	$(BIN)/pip install --quiet --group dev
	touch $@

# Open WebUI and Mem0 pin their own dependencies, so each gets a venv.
.cache/openwebui/.installed: PACKAGES = open-webui==0.12.4
.cache/mem0/.installed: PACKAGES = mem0ai==2.2.1 sentence-transformers 'psycopg[binary,pool]'
.cache/%/.installed:
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/pip install --quiet torch==2.13.0
	$(@D)/bin/pip install --quiet $(PACKAGES)
	touch $@

# The tests' sign-in provider needs an older Authlib than MemoryHub's.
.cache/provider/.installed:
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/pip install --quiet oidc-provider-mock==0.3.4 'Authlib~=1.6.5'
	touch $@
