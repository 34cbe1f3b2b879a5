.PHONY: crash-js

KILLS ?= 50

# `make test` runs the same test with five kills.
crash-js: js postgres
	KALENDS_KILLS=$(KILLS) node --test tests/js/host/kill.test.js
