name: Test

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    # The tests install their oracles and browsers from Debian's packages.
    container:
      image: node:20-bookworm
      options: --shm-size=2g
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - name: Let Firefox and git use the runner's folders, and install pip
        run: |
          chown root "$HOME"
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
          apt-get update && apt-get install --yes python3-pip
      - uses: dtolnay/rust-toolchain@master
        with:
          toolchain: 1.96.0
          targets: wasm32-unknown-unknown
          components: clippy, rustfmt
      - uses: actions/cache@v4
        with:
          path: ~/.cache/clscope
          key: tools-${{ hashFiles('scripts/bindgen/Cargo.lock', 'tests/fixtures/corpus/manifest.json') }}
      - run: .ci/run
