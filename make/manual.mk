.PHONY: manual test-manual

test: test-manual

manual/node_modules/.package-lock.json: manual/package-lock.json
	cd manual && npm ci --ignore-scripts --no-audit --no-fund
	touch $@

# An environment of its own, so that the site needs neither the wheel nor the tests' packages.
build/manual-tools/installed: pyproject.toml | .venv/builds
	$(PYTHON) -m venv --without-pip $(@D)
	$(PIP) --python $(@D)/bin/python install --no-compile --group manual
	touch $@

# The manual alone, in build/manual/site. `make site` puts it beside the playground.
manual: js manual/node_modules/.package-lock.json build/manual-tools/installed
	PATH="$(CURDIR)/build/manual-tools/bin:$$PATH" node manual/build.js

test-manual: site chromium
	node --test "tests/manual/*.test.js"
