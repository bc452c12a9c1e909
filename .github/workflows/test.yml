name: Test

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  lint:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version-file: .python-version
      - run: pip install -e '.[dev]'
      - run: ruff check . && ruff format --check . && mypy && lint-imports
      - name: Check that the core installs without a compiler
        run: python scripts/check_wheels.py

  build:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version-file: .python-version
      - run: pip install build && python -m build
      - name: Check the tag against the version
        if: github.ref_type == 'tag'
        run: ls "dist/sourcefold-${GITHUB_REF_NAME#v}-py3-none-any.whl"
      - uses: actions/upload-artifact@v7
        with:
          name: dist
          path: dist/
          if-no-files-found: error

  image:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    env:
      COMPOSE_FILE: examples/compose/compose.yaml
      SOURCEFOLD_TOKEN: made-up-token
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - name: Build the image, and start it beside Redis
        run: docker compose up --build --wait sourcefold
      - name: Check that it serves the page, and only with the token
        run: |
          curl --fail -sS -H "X-API-Key: $SOURCEFOLD_TOKEN" http://127.0.0.1:8888/ | grep sourcefold
          test "$(curl -s -o /dev/null -w '%{http_code}' http://127.0.0.1:8888/config)" = 401
      - if: failure()
        run: docker compose logs

  test:
    needs: build
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.14", "3.15"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - uses: actions/download-artifact@v8
        with:
          name: dist
          path: dist/
      - name: Install Redis, and let Chromium make its sandbox
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update -q && sudo apt-get install -y -q redis-server
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: python scripts/check_install.py dist
      - name: Test the wheel, not the checkout
        run: |
          python -m venv .venv
          programs=.venv/bin
          [ "$RUNNER_OS" != Windows ] || programs=.venv/Scripts
          wheels=(dist/*.whl)
          "$programs/python" -m pip install "${wheels[0]}[dev]"
          "$programs/python" -m pytest -n auto -rfEs
        env:
          # The tests write their files in the default encoding. The step above runs without this.
          PYTHONUTF8: "1"
