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
          # A binary needs the glibc that it was linked against, or a newer one. The container
          # keeps that at 2.28, whichever Ubuntu the runner has.
          - name: linux
            os: ubuntu-latest
            container: quay.io/pypa/manylinux_2_28_x86_64
            flags: ""
          - name: linux-server
            os: ubuntu-latest
            container: quay.io/pypa/manylinux_2_28_x86_64
            flags: --server
          - { name: macos, os: macos-latest, flags: "" }
          - { name: windows, os: windows-latest, flags: "" }
    runs-on: ${{ matrix.os }}
    container: ${{ matrix.container }}
    timeout-minutes: 90
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - if: ${{ !matrix.container }}
        uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - if: matrix.container
        name: Put the container's Python and rustup on the PATH
        run: |
          curl --proto '=https' --tlsv1.2 -sSf https://sh.rustup.rs |
            sh -s -- -y --no-modify-path --default-toolchain none
          printf '%s\n' /opt/python/cp311-cp311/bin "$HOME/.cargo/bin" >>"$GITHUB_PATH"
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
