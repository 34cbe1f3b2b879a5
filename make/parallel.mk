# `make test` runs its stages side by side, as most use one core: links, wasm-opt, installs, tests that wait.
# Every other goal takes one step at a time, and so does a make too old to keep each stage's output together.
ifneq ($(MAKECMDGOALS) $(filter output-sync,$(.FEATURES)),test output-sync)
.NOTPARALLEL:
else
MAKEFLAGS += --jobs --output-sync=target
# Cargo would look in these for a job server that it has not been given.
unexport MAKEFLAGS MFLAGS

WASMS := wasm-full wasm-fast wasm-preview wasm-cli wasm-cron wasm-text
.PHONY: $(WASMS) prepared

# Cargo locks each profile apart. `js` then finds them all up to date.
$(WASMS): $(NODE_MODULES)
	node npm/build/one-wasm.js $@

wasm-cron wasm-text: | wasm-preview

ifeq ($(KALENDS_WASM)$(KALENDS_BUILD),)
js: $(WASMS)
endif

# Each pair would contend for one thing: apt's lock, the packages in .venv, and target/debug.
chromium: | postgres
python-wheel: | lint-python
test-rust: | lint-rust

# Tests that wait on real time start once the builds have ended, and only two suites run at once.
prepared: lint demo site chromium postgres
test-python test-js: | prepared
test-packaging: | test-js
test-playground: | test-python
test-manual: | test-playground
endif
