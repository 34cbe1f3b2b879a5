.PHONY: fuzz fuzz-build lint-fuzz

lint: lint-fuzz

FUZZ_TARGETS ?= $(basename $(notdir $(wildcard fuzz/fuzz_targets/*.rs)))
FUZZ_SECONDS ?= 300
FUZZ_HOST = $(shell rustc --print host-tuple)
CARGO_FUZZ := build/tools/bin/cargo-fuzz

$(CARGO_FUZZ):
	cargo install --locked --debug --root build/tools cargo-fuzz@0.13.2

# The core has no unsafe code, so overflow checks and assertions find more than a sanitizer would.
fuzz-build: $(CARGO_FUZZ)
	PATH="$(CURDIR)/build/tools/bin:$$PATH" cargo fuzz build --sanitizer none --debug-assertions --codegen-units 256 --target $(FUZZ_HOST)
	python3 fuzz/seed.py

fuzz: fuzz-build
	for target in $(FUZZ_TARGETS); do \
		mkdir -p fuzz/corpus/$$target fuzz/artifacts/$$target && \
		fuzz/target/$(FUZZ_HOST)/release/$$target fuzz/corpus/$$target -artifact_prefix=fuzz/artifacts/$$target/ \
			-max_total_time=$(FUZZ_SECONDS) -max_len=4096 -len_control=0 -timeout=60 -rss_limit_mb=1024 || exit; \
	done

lint-fuzz:
	cargo fmt --manifest-path fuzz/Cargo.toml --check
