.PHONY: playground site playground-modules lint-playground test-playground

lint: lint-playground
test: test-playground

PLAYGROUND := examples/playground

$(PLAYGROUND)/node_modules/.package-lock.json: $(PLAYGROUND)/package-lock.json
	cd $(PLAYGROUND) && npm ci --ignore-scripts
	touch $@

# The playground sees Kalends only as users do, through the packed tarball, which a lock file cannot pin.
playground-modules: $(PLAYGROUND)/node_modules/.package-lock.json dist-js
	rm -rf $(PLAYGROUND)/node_modules/kalends
	cd $(PLAYGROUND) && npm install --no-save --ignore-scripts --no-audit --no-fund $(CURDIR)/build/kalends.tgz

# The playground and the manual, in build/site.
site: playground-modules manual
	cd $(PLAYGROUND) && npm run build
	cp -R build/manual/site build/site/docs

playground: site
	cd $(PLAYGROUND) && npm run serve

lint-playground: playground-modules
	cd $(PLAYGROUND) && npm run typecheck

# The wheel is there to run the Python snippets. In one process, the files share one browser.
test-playground: site chromium python-wheel
	KALENDS_PYTHON=$(VENV)/bin/python node --test --experimental-test-isolation=none "tests/playground/*.test.js"
