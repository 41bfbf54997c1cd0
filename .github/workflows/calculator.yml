# Publishes the calculator on GitHub Pages, with the manual beside it in manual/.
# This workflow has not been run on GitHub.
# First choose "GitHub Actions" as the source, under the repository's Settings, Pages.
name: Calculator

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: pages

jobs:
  build:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - uses: actions/setup-node@v6
        with:
          node-version: 22
      # The calculator is built first, because its build needs a new or empty folder.
      - run: python calculator/build.py build/site
      - run: python -m pip install ".[docs]"
      - run: sphinx-build -W --keep-going -d build/doctrees docs build/site/manual
      - uses: actions/upload-pages-artifact@v5
        with:
          path: build/site

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v5
