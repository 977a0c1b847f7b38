name: Release

# A tag drafts a release with the archives. Run by hand, it only builds them.
on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

env:
  RUSTUP_TOOLCHAIN: "1.95.0"
  # So that it starts on a Windows that has no Visual C++ runtime.
  CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static

jobs:
  archive:
    strategy:
      fail-fast: false
      matrix:
        include:
          # The oldest Linux, so that its binaries run on the most.
          - { name: linux, os: ubuntu-22.04, flags: "" }
          - { name: linux-server, os: ubuntu-22.04, flags: --server }
          - { name: macos, os: macos-latest, flags: "" }
          - { name: windows, os: windows-latest, flags: "" }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: python tools/release/archive.py ${{ matrix.flags }} --tag "$TAG"
        env:
          TAG: ${{ github.ref_type == 'tag' && github.ref_name || '' }}
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.name }}
          path: dist/*

  install:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: cargo install --locked --git "file://$PWD" --rev "$GITHUB_SHA" phalanx-cli
      - run: cd "$RUNNER_TEMP" && phalanx demo

  draft:
    if: github.ref_type == 'tag'
    needs: [archive, install]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: dist
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes dist/*
        env:
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}
