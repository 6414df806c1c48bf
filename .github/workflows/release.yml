# Pushing a tag such as v0.1.0 publishes a release with a binary for each platform.
name: release
on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        # The oldest Linux images, so that the binaries need no recent glibc.
        os: [ubuntu-22.04, ubuntu-22.04-arm, macos-15, macos-15-intel]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v5
      - run: cargo build --locked --release --package mutate-cli
      - name: Check that the tag is the version
        run: test "$(target/release/mutate --version)" = "mutate ${GITHUB_REF_NAME#v}"
      - id: pack
        name: Pack it under the name that the action downloads
        run: |
          archive=mutate-$(uname -s)-$(uname -m).tar.gz
          mkdir dist
          cp LICENSE target/release
          tar -czf "dist/$archive" -C target/release mutate LICENSE
          cd dist
          shasum -a 256 "$archive" >"$archive.sha256"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.os }}
          path: dist

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          path: dist
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --verify-tag --generate-notes dist/*
        env:
          GH_TOKEN: ${{ github.token }}
