name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

env:
  DVC_NO_ANALYTICS: "1"

jobs:
  test:
    runs-on: ubuntu-latest
    strategy:
      matrix:
        python: ["3.11", "3.13"]
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
          cache: pip
      - run: bash .ci/run
        env:
          PYTHON: python
      - name: Metrics against the base commit
        if: matrix.python == '3.11' && !cancelled()
        env:
          BASE: ${{ github.event.pull_request.base.sha || github.event.before }}
        run: |
          git cat-file -e "$BASE^{commit}" || BASE=HEAD
          {
            echo "## Metrics against ${BASE:0:7}"
            .venv/bin/dvc metrics diff --md "$BASE" HEAD
          } >> "$GITHUB_STEP_SUMMARY"
