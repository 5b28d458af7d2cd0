name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  everything:
    runs-on: ubuntu-latest
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0  # tests/release runs the release from the history
      - uses: astral-sh/setup-uv@v7
        with:
          python-version: "3.11"
      - run: .ci/wheels
      - run: .ci/run

  readme:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.11", "3.14"]
        include:
          - {os: macos-15-intel, python: "3.13"}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0
      - uses: astral-sh/setup-uv@v7
        with:
          python-version: ${{ matrix.python }}
      - run: uv run ise demo
      - run: uv run ise server stop
      - run: uv run pytest
        if: runner.os != 'Windows'  # the tests use POSIX signals and permissions
        env:
          CI: ""  # a default install skips the tests of the extras
