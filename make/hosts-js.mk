.PHONY: crash-js

# `make test` runs the same test with five kills.
crash-js: js
	KALENDS_KILLS=50 node --test tests/js/host/kill.test.js
