# Builds what a release is made of, and keeps it as the run's artifacts. It publishes nothing.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  wheels:
    name: wheel (${{ matrix.runner }}, Python ${{ matrix.python }})
    runs-on: ${{ matrix.runner }}
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel, windows-2025]
        # One wheel for each version: the stable ABI makes datetimes several times slower.
        python: ["3.10", "3.11", "3.12", "3.13", "3.14", "3.14t", "3.15", "3.15t"]
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - uses: PyO3/maturin-action@v1
        with:
          args: >-
            --release --strip --locked --out dist
            --interpreter ${{ runner.os == 'Linux' && format('python{0}', matrix.python) || 'python' }}
          manylinux: auto
      - name: Run the case tables on the wheel
        run: |
          python -m pip install dist/*.whl pytest
          python -m pytest tests/python/test_cases.py
      - uses: actions/upload-artifact@v4
        with:
          name: wheel-${{ matrix.runner }}-${{ matrix.python }}
          path: dist/*.whl
          if-no-files-found: error

  musllinux:
    name: wheel (musllinux, ${{ matrix.runner }})
    runs-on: ${{ matrix.runner }}
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    steps:
      - uses: actions/checkout@v5
      - uses: PyO3/maturin-action@v1
        with:
          args: >-
            --release --strip --locked --out dist
            --interpreter 3.10 3.11 3.12 3.13 3.14 3.14t 3.15 3.15t
          manylinux: musllinux_1_2
      - name: Run the case tables on one of them, in Alpine
        run: >-
          docker run --rm --volume "$PWD:/kalends" --workdir /kalends python:3.13-alpine sh -c
          "pip install pytest && pip install --no-index --find-links dist kalends && pytest tests/python/test_cases.py"
      - uses: actions/upload-artifact@v4
        with:
          name: wheel-musllinux-${{ matrix.runner }}
          path: dist/*.whl
          if-no-files-found: error

  sdist:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - uses: PyO3/maturin-action@v1
        with:
          command: sdist
          args: --out dist
      - uses: actions/upload-artifact@v4
        with:
          name: sdist
          path: dist/*.tar.gz
          if-no-files-found: error

  npm:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - uses: dtolnay/rust-toolchain@master
        with:
          toolchain: 1.96.0
          targets: wasm32-unknown-unknown
          components: rust-src
      - run: make dist-js test-js
      - uses: actions/upload-artifact@v4
        with:
          name: npm
          path: dist/*.tgz
          if-no-files-found: error
