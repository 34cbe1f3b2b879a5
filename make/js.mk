.PHONY: js js-dev lint-js test-js test-packaging test-runtimes dist-js bench-js chromium

lint: lint-js
test: test-js test-packaging
dist: dist-js
bench: bench-js

# Scripts are off because this package's own `prepare` would build it.
NODE_MODULES := node_modules/.package-lock.json
$(NODE_MODULES): package-lock.json
	npm ci --ignore-scripts
	touch $@

# The package, in npm/dist. The build skips what is up to date.
js: $(NODE_MODULES)
	node npm/build/main.js

js-dev: $(NODE_MODULES)
	KALENDS_BUILD=dev node npm/build/main.js

# build/kalends.tgz is the same tarball under a name with no version, for tests and examples to install.
dist-js: js
	mkdir -p dist
	rm -f dist/kalends-*.tgz
	npm pack --ignore-scripts --loglevel=error --pack-destination dist
	cp dist/kalends-*.tgz build/kalends.tgz

chromium:
	bash scripts/install-chromium.sh

# Building runs tsc, which needs the types of the wasm's glue.
lint-js: js
	node_modules/.bin/biome ci --error-on-warnings

test-js: js postgres
	node --test "tests/js/**/*.test.js"

test-packaging: dist-js chromium
	node --test --test-concurrency=1 "tests/packaging/**/*.test.js"

# Deno, Bun, webpack and Next.js are a large download, so `make test` leaves them out.
test-runtimes: dist-js chromium
	cd tests/runtimes && npm ci
	node --test tests/runtimes/runtimes.test.js

bench-js: js chromium
	node benches/js/speed.js
	node benches/js/browser.js
	node benches/js/series.js
	node benches/js/descriptions.js
	node benches/js/footprint.js
	node benches/js/scale.js
	node benches/js/durable.js
	node benches/js/durable-billing.js
	node benches/js/sqlite.js
	node benches/js/size.js

build/demo/js.txt: js
	mkdir -p $(@D)
	node examples/demo/next-runs.js > $@
