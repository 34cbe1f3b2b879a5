# Every command sets up what it needs. The files in make/ add their parts to these as prerequisites.
SHELL := bash
.DELETE_ON_ERROR:
.PHONY: help demo test quick lint dist bench clean

TOOLCHAIN_PATH := $(shell bash scripts/toolchain.sh)
export PATH := $(or $(TOOLCHAIN_PATH),$(error the toolchain could not be set up))

CORE_SOURCES := Cargo.toml $(wildcard Cargo.lock) core/Cargo.toml core/schema.json $(shell find core/src core/sql core/locales -type f)

help:
	@echo "make demo   print the same next runs from the npm package and the wheel"
	@echo "make test   run the linters, the type checks and every test"
	@echo "make quick  run the tests of schedules, calendars and the engine in all three languages, unoptimised"
	@echo "make lint   run the linters and the type checks alone"
	@echo "make dist   write the npm tarball and the wheel to dist/"
	@echo "make bench  compare speed with other libraries, and report sizes"
	@echo "make fuzz   fuzz the parsers and the engine, five minutes a target"
	@echo "make clean  remove everything that was built"
	@echo "make playground  serve the playground and the manual on loopback (make site only builds them)"

demo: build/demo/js.txt build/demo/python.txt
	@printf '\n== From JavaScript (the wasm package)\n'; cat build/demo/js.txt
	@printf '\n== From Python (the wheel)\n'; cat build/demo/python.txt
	@diff $^ && printf '\nBoth packages give the same runs.\n'

test: lint demo

# For daily work: no release builds, browsers, databases or hosts.
quick: js-dev python-dev
	cargo test -p kalends --all-features --lib --test schedules
	node --test tests/js/*.test.js
	$(VENV)/bin/pytest --quiet tests/python --ignore tests/python/hosts --ignore tests/python/test_docs.py

clean:
	rm -rf build dist target fuzz/target npm/dist

include make/rust.mk
include $(filter-out make/rust.mk,$(sort $(wildcard make/*.mk)))
