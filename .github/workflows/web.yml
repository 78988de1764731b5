# Builds the site, drives it in Chromium, and leaves it as the artifact `site`.
name: Web

on:
  workflow_call:

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-latest
    container: rust:1-bookworm
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - run: rustup target add wasm32-wasip1
      - run: tests/platforms/web site
      - uses: actions/upload-artifact@v7
        with:
          name: site
          path: site/plain
