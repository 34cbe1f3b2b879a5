.PHONY: postgres test-airflow crash-python

# The crash tests run Node workers beside their own on PostgreSQL, and the two command lines are compared.
test-python crash-python: postgres js

postgres:
	bash scripts/postgres.sh
	bash scripts/pgbouncer.sh

# Airflow pins over a hundred packages, so it has an environment of its own. pip takes minutes to resolve them.
build/airflow/installed: pyproject.toml | .venv/installed
	$(PIP) install --group uv
	$(VENV)/bin/uv venv --quiet --clear --python $(VENV)/bin/python $(@D)
	$(VENV)/bin/uv pip install --quiet --python $(@D) --group airflow
	touch $@

test-airflow: build/airflow/installed build/python/wheel
	$(VENV)/bin/uv pip install --quiet --python build/airflow --reinstall --no-deps dist/*.whl
	build/airflow/bin/pytest tests/airflow -W default

KILLS ?= 50

# The long form of the kill -9 tests, whose figures are in docs/contributing.md.
crash-python: python-wheel .venv/installed
	$(VENV)/bin/python tests/python/hosts/crashes.py $(KILLS)
