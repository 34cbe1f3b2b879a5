.PHONY: python-dev python-wheel lint-python test-python test-python-packaging bench-python

PYTHON ?= python3
VENV := $(CURDIR)/.venv
PIP := $(VENV)/bin/python -m pip --quiet --disable-pip-version-check
MATURIN := VIRTUAL_ENV=$(VENV) $(VENV)/bin/maturin
PYTHON_SOURCES := $(CORE_SOURCES) pyproject.toml \
	$(shell find bindings-python python -type f -not -name '*.so' -not -name '*.pyc')

lint: lint-python
test: test-python test-python-packaging
dist: build/python/wheel
bench: bench-python

# Enough to build the wheel and run the demo.
.venv/builds: pyproject.toml
	$(PYTHON) -m venv .venv
	$(PIP) install 'pip>=25.1'
	$(PIP) install --group build
	touch $@

.venv/installed: .venv/builds
	$(PIP) install --group dev
	touch $@

# An unoptimised build, installed so that edits to python/ take effect at once.
python-dev: .venv/installed
	$(MATURIN) develop --quiet

build/python/wheel: $(PYTHON_SOURCES) | .venv/builds
	rm -f dist/*.whl
	$(MATURIN) build --release --strip --interpreter $(VENV)/bin/python --out dist
	mkdir -p $(@D) && touch $@

# Puts the wheel in .venv, in place of any development build.
python-wheel: build/python/wheel .venv/builds
	$(PIP) install --force-reinstall --no-deps dist/*.whl

build/demo/python.txt: python-wheel
	mkdir -p $(@D)
	$(VENV)/bin/python examples/demo/next_runs.py > $@

lint-python: .venv/installed
	$(VENV)/bin/ruff format --check
	$(VENV)/bin/ruff check
	$(VENV)/bin/mypy

test-python: python-wheel .venv/installed
	$(VENV)/bin/pytest tests/python

# It compiles Rust and has no deadlines, so it gives way to the tests that do.
test-python-packaging: python-wheel .venv/installed js
	nice $(VENV)/bin/pytest tests/packaging

bench-python: python-wheel .venv/installed postgres js
	$(PIP) install --group bench
	@# The newest dateutil and python-dateutil-rs would each overwrite the one that the tests use.
	$(PIP) install --upgrade --no-warn-conflicts --target build/python/dateutil python-dateutil==4.0.0
	$(PIP) install --upgrade --no-warn-conflicts --target build/python/dateutil-rs python-dateutil-rs==0.1.7
	PYTHONPATH=build/python/dateutil $(VENV)/bin/python benches/python/run.py
	PYTHONPATH=build/python/dateutil-rs $(VENV)/bin/python benches/python/rules.py
	$(VENV)/bin/python benches/python/columns.py
	$(VENV)/bin/python benches/python/scaling.py
	$(VENV)/bin/python benches/python/check.py
	$(VENV)/bin/python benches/python/exports.py
	$(VENV)/bin/python benches/python/engine.py
	$(VENV)/bin/python benches/python/stores.py
	$(VENV)/bin/python benches/python/history.py
