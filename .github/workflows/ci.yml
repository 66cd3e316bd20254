name: Test and publish

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-latest
    env:
      REQUIRE_BROWSER: "1"
      REQUIRE_LAB: "1"
      CHROMIUM: /usr/bin/google-chrome
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version-file: .python-version
          cache: pip
      # npm installs the lab's assets, Biome and tsc.
      - uses: actions/setup-node@v7
        with:
          node-version: 26
      - run: make book
      - run: make test
      - uses: actions/upload-pages-artifact@v5
        with:
          path: _build/html

  # Installs without make, as on Windows. The book is not built, so the browser tests skip.
  other-platforms:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version-file: .python-version
          cache: pip
      - run: python -m pip install -r requirements.txt -e .
      - run: python -m pytest --numprocesses auto --dist worksteal

  publish:
    if: github.event_name == 'push'
    needs: linux
    runs-on: ubuntu-latest
    concurrency: pages
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - id: deploy
        uses: actions/deploy-pages@v5
